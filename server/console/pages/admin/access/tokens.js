import { showTime } from '../../../core/format.js';
import { t } from '../../../core/i18n.js';
import { link } from '../../../core/router.js';
import { html } from '../../../core/ui.js';
import { Button } from '../../../parts/button.js';
import { Empty, Loaded } from '../../../parts/states.js';
import { Table } from '../../../parts/table.js';
import { revoke } from '../../../shell/tokens.js';
import { LIST_HEIGHT, textColumn } from '../../catalogue/shared.js';
import { Toolbar, actionsColumn, ago, useApi } from '../shared.js';

export function Tokens() {
  const tokens = useApi('tokens');
  const never = (/** @type {string} */ text) => html`<span class="faint">${text}</span>`;
  /** @type {import('../shared.js').TableColumn[]} */
  const columns = [
    textColumn(t('User', '用户'), (it) => it.user, 160, ''),
    textColumn(t('What it is for', '用途'), (it) => it.name || it.id, 200),
    { title: t('Last used', '最近使用'), width: 140, minor: true, value: (it) => it.last_used_at, render: (it) => (it.last_used_at ? ago(it.last_used_at) : never(t('Never', '从未'))) },
    { title: t('Ends', '到期时间'), width: 190, minor: true, value: (it) => it.expires_at, render: (it) => (it.expires_at ? showTime(it.expires_at) : never(t('When revoked', '直到被撤销'))) },
    actionsColumn((it) => html`<${Button} kind="quiet" small onClick=${() => revoke(it, tokens.reload)}>${t('Revoke', '撤销')}<//>`, 100),
  ];
  const note = t('A user signs in with a token, and programs use one too. Make it from their line under Users.', '用户凭令牌登录，程序也凭令牌调用。请在“用户”列表中为其创建。');
  const show = (/** @type {{tokens: unknown[]}} */ { tokens: rows }) => (rows.length
    ? html`<${Toolbar} note=${note} /><${Table} label=${t('Tokens', '令牌')} columns=${columns} rows=${rows} maxHeight=${LIST_HEIGHT} />`
    : html`<${Empty} icon="key-round" title=${t('Nobody has a token', '还没有任何令牌')} action=${html`<${Button} href=${link(['admin', 'users'])}>${t('Go to Users', '前往用户列表')}<//>`}>${note}<//>`);
  return html`<${Loaded} of=${tokens}>${show}<//>`;
}
