import { api } from '../../../core/api.js';
import { t } from '../../../core/i18n.js';
import { link, navigate } from '../../../core/router.js';
import { html } from '../../../core/ui.js';
import { Button } from '../../../parts/button.js';
import { Form, TextField } from '../../../parts/field.js';
import { Icon } from '../../../parts/icon.js';
import { change, entryPath, withoutLines } from '../editing/change.js';
import { Choice, Group } from '../editing/controls.js';
import { idFor } from '../editing/definition.js';
import { formOver } from '../editing/form.js';
import { useKept } from '../editing/kept.js';
import { Trial } from '../editing/trial.js';
import { servesMetrics } from './sources.js';
import { Steps } from './steps.js';

/** @typedef {import('../editing/change.js').Definition} Typed */
/** @typedef {{id: string, name: string, icon: import('../../../parts/icon.js').IconName, port?: string, example?: string}} Kind A server's id is its scheme. */

/** @returns {Kind[]} */
const kinds = () => [
  { id: 'postgres', name: 'PostgreSQL', icon: 'database', port: '5432' },
  { id: 'mysql', name: 'MySQL, MariaDB', icon: 'database', port: '3306' },
  { id: 'doris', name: 'Doris, StarRocks', icon: 'database', port: '9030' },
  { id: 'sqlite', name: 'SQLite', icon: 'file-text', example: '/data/shop.sqlite' },
  { id: 'files', name: 'Excel, CSV, Parquet', icon: 'file-spreadsheet', example: '/data/sales.xlsx' },
  { id: 'address', name: t('Any address', '其他地址'), icon: 'link', example: 'supersonic:https://bi.example.com' },
];

/**
 * @param {Kind} kind
 * @param {Typed} typed
 */
function definitionOf(kind, { host = '', port, database = '', user, password, tls, path = '' }) {
  if (!kind.port) return { address: (kind.id === 'sqlite' ? 'sqlite:' : '') + path.trim() };
  const login = user ? `${encodeURIComponent(user)}@` : '';
  const server = host.trim().includes(':') && !port ? host.trim() : `${host.trim()}:${port ?? kind.port}`;
  return { address: `${kind.id}://${login}${server}/${encodeURIComponent(database.trim())}${tls ? `?sslmode=${tls}` : ''}`, password };
}

export function Connect() {
  const [, keep, kept] = /** @type {typeof useKept<Typed>} */ (useKept)('connect');
  const form = formOver(() => kept() ?? {}, keep);
  const { draft } = form;
  const kind = kinds().find(({ id }) => id === draft.kind) ?? kinds()[0];
  const definition = definitionOf(kind, draft);
  // An address may hold a password, so only a path or a database gives the name.
  const origin = kind.port ? draft.database : kind.id !== 'address' && draft.path?.split('?')[0].split(/[/\\]/).findLast(Boolean)?.replace(/\.\w+$/, '');
  const usualId = idFor(origin || '') || 'source';
  const id = draft.id?.trim() || usualId;
  const connect = async () => {
    try {
      const tested = await api.post(`${entryPath('data-sources', id)}/test`, { definition });
      if (!tested.ok) throw new Error(tested.message);
      await change('POST', '/api/data-sources', { body: { id, definition } });
    } catch (cause) {
      throw new Error(withoutLines(/** @type {Error} */ (cause)), { cause });
    }
    keep(undefined);
    navigate(link(servesMetrics(definition.address) ? ['catalogue'] : ['admin', 'sources', 'tables', id]), { replace: true });
  };
  const actions = (/** @type {boolean} */ busy) => html`<${Button} kind="primary" type="submit" busy=${busy}>${t('Connect', '连接')}<//>`;
  const pathHint = kind.id === 'address' ? t('As in the project file. A password in it is moved to the secrets.', '写法与项目文件相同，其中的密码会转存为密钥。')
    : t('On the machine where askgraph runs. To try a file from this computer, drop it on the Ask page.', '指 askgraph 所在机器上的路径。如需试用本机文件，可直接拖到问数页面。');
  const pathLabel = { sqlite: t('File', '文件'), files: t('File or folder', '文件或文件夹') }[kind.id] ?? t('Address', '地址');
  return html`<${Steps} title=${t('Connect a source', '连接数据源')} step=${0}><${Form} onSubmit=${connect} actions=${actions}>
    <div class="admin-kinds" role="radiogroup" aria-label=${t('Kind of source', '数据源类型')}>
      ${kinds().map((it) => html`<label class="card row">
        <input type="radio" name="kind" checked=${it.id === kind.id} onChange=${() => form.set('kind', it.id)} /><${Icon} name=${it.icon} />${it.name}
      </label>`)}
    </div>
    <${Group} title=${kind.name}>
      ${kind.port ? html`<${Server} form=${form} port=${kind.port} />`
        : html`<${TextField} label=${pathLabel} mono required placeholder=${kind.example} hint=${pathHint} ...${form.bind('path')} />`}
      <${TextField} label=${t('Name', '名称')} placeholder=${usualId} hint=${t('What this source is called here.', '该数据源在这里的名称。')} ...${form.bind('id')} />
      <${Trial} kind="data-sources" id=${id} body=${{ definition }} />
    <//>
  <//><//>`;
}

/** @param {{form: import('../editing/form.js').Form, port: string}} props */
const Server = ({ form, port }) => html`<div class="admin-grid">
  <${TextField} label=${t('Host', '主机')} required placeholder="db.example.com" ...${form.bind('host')} />
  <${TextField} label=${t('Port', '端口')} inputmode="numeric" pattern="[0-9]+" placeholder=${port} ...${form.bind('port')} />
  <${TextField} label=${t('User', '用户名')} hint=${t('One that may only read is enough.', '只读账号即可。')} ...${form.bind('user')} />
  <${TextField} label=${t('Password', '密码')} type="password" autocomplete="new-password" ...${form.bind('password')}
    hint=${t('Stored encrypted, and not in the project file.', '加密保存，不会写入项目文件。')} />
  <${TextField} label=${t('Database', '数据库')} required ...${form.bind('database')} />
  <${Choice} label=${t('Encryption', '加密')} none=${t('If the server offers it', '服务器支持时启用')} ...${form.bind('tls')} options=${[
    { value: 'verify-full', label: t('Required, with the certificate checked', '必须加密，并校验证书') },
    { value: 'require', label: t('Required', '必须加密') },
    { value: 'disable', label: t('Off', '不加密') },
  ]} />
</div>`;
