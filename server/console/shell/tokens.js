import { ApiError, api } from '../core/api.js';
import { showAgo, showTime } from '../core/format.js';
import { useLoad } from '../core/hooks.js';
import { counted, t } from '../core/i18n.js';
import { session } from '../core/session.js';
import { html, useState } from '../core/ui.js';
import { Button } from '../parts/button.js';
import { Code } from '../parts/code.js';
import { Dialog, confirm } from '../parts/dialog.js';
import { Form, Select, TextField } from '../parts/field.js';
import { Empty, Loaded, Notice } from '../parts/states.js';

/** @typedef {{id: string, name: string, principal: string, expires_at: string | null, last_used_at: string | null}} Token */

/** @param {{user?: string, onClose: () => void}} props An administrator may name another user. */
export function Panel({ user, onClose }) {
  const tokens = useLoad(async (signal) => {
    // An administrator is given everyone's.
    const all = /** @type {Token[]} */ ((await api.get('/api/tokens', {}, { signal })).tokens);
    return all.filter(({ principal }) => principal === (user ? `user:${user}` : session.value.me?.principal));
  }, []);
  const [name, setName] = useState('');
  const [life, setLife] = useState('90d');
  const [secret, setSecret] = useState('');
  // Empty until the server asks who has a removed user's name now.
  const [former, setFormer] = useState('');
  const create = async () => {
    const request = { user, name, expires_in: life || undefined, former: ['keep', 'erase'].find((it) => it === former) };
    const made = await api.post('/api/tokens', request).catch((/** @type {unknown} */ error) => {
      if (error instanceof ApiError && error.body?.error === 'name_in_doubt') setFormer('unsaid');
      throw error;
    });
    setSecret(made.token);
    setFormer('');
    setName('');
    tokens.reload();
  };
  const lives = [7, 30, 90, 365].map((days) => ({ value: `${days}d`, label: counted(days, 'day', '天') }));
  const actions = (/** @type {boolean} */ busy) =>
    html`<${Button} kind="primary" type="submit" busy=${busy}>${t('Create a token', '创建令牌')}<//>`;
  const list = (/** @type {Token[]} */ own) => (own.length
    ? html`<ul class="plain-list">${own.map((token) => html`<${Listed} key=${token.id} token=${token} onRevoked=${tokens.reload} />`)}</ul>`
    : html`<${Empty} icon="key-round" title=${t(user ? 'They have no tokens' : 'You have no tokens', '还没有令牌')}>
        ${user ? t('They sign in with a token.', '用户凭令牌登录。') : t('A token lets a program ask with your rights.', '程序可以凭令牌以你的权限提问。')}
      <//>`);
  return html`<${Dialog} title=${user ? t(`Tokens of ${user}`, `${user} 的令牌`) : t('API tokens', 'API 令牌')} onClose=${onClose}><div class="stack">
    <${Loaded} of=${tokens}>${list}<//>
    ${secret && html`<div class="stack tight">
      <${Notice} tone="good">${t('Copy it now. It is not shown again.', '请立即复制，之后不会再显示。')}<//><${Code} text=${secret} />
    </div>`}
    <${Form} onSubmit=${create} actions=${actions}>
      <${TextField} label=${t('What it is for', '用途')} required autofocus value=${name} onChange=${setName} />
      <${Select} label=${t('Lasts', '有效期')} value=${life} onChange=${setLife}
        options=${[...lives, { value: '', label: t('Until it is revoked', '直到被撤销') }]} />
      ${former && html`<${Select} label=${t('The former user of this name', '此前的同名用户')} value=${former} onChange=${setFormer} options=${[
        { value: 'unsaid', label: t('Choose…', '请选择…') },
        { value: 'keep', label: t('Is the same person: keep everything', '是同一个人：全部保留') },
        { value: 'erase', label: t('Is someone else: erase their chats, uploads and memory', '不是同一个人：删除其对话、上传和记忆') },
      ]} />`}
    <//>
  </div><//>`;
}

/**
 * Asks first.
 * @param {Token} token
 * @param {() => void} onRevoked
 */
export async function revoke({ id, name }, onRevoked) {
  const title = t(`Revoke “${name || id}”?`, `撤销“${name || id}”？`);
  const text = t('Programs and browsers that use it are signed out.', '使用它的程序和浏览器都会失去访问权限。');
  if (await confirm({ title, text, action: t('Revoke', '撤销'), danger: true })) await api.delete(`/api/tokens/${id}`).then(onRevoked);
}

/** @param {{token: Token, onRevoked: () => void}} props */
function Listed({ token, onRevoked }) {
  const { id, name, expires_at: expires, last_used_at: used } = token;
  const facts = [
    used ? t(`Used ${showAgo(used)}`, `${showAgo(used)}使用过`) : t('Never used', '从未使用'),
    expires && t(`ends ${showTime(expires)}`, `${showTime(expires)} 到期`),
  ];
  return html`<li class="item">
    <span class="grow"><b class="ellipsis">${name || id}</b><small class="faint">${facts.filter(Boolean).join(' · ')}</small></span>
    <${Button} small onClick=${() => revoke(token, onRevoked)}>${t('Revoke', '撤销')}<//>
  </li>`;
}
