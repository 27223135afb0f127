import { api } from '../../../core/api.js';
import { t } from '../../../core/i18n.js';
import { html } from '../../../core/ui.js';
import { Badge } from '../../../parts/badge.js';
import { Button } from '../../../parts/button.js';
import { confirm } from '../../../parts/dialog.js';
import { Empty, Loaded } from '../../../parts/states.js';
import { Table, minor } from '../../../parts/table.js';
import { LIST_HEIGHT, textColumn } from '../../catalogue/shared.js';
import { Toolbar, actionsColumn, useApi } from '../shared.js';

/** @typedef {{id: number, user: string, text: string, origin: string, status: string, confidence: number}} Rule */

const isLive = (/** @type {Rule} */ { status }) => status === 'active' || status === 'dormant';

export function Rules() {
  const rules = useApi('rules');
  /** @type {(path: string, title: string, text: string) => Promise<void>} */
  const withdraw = async (path, title, text) => {
    if (await confirm({ title, text, action: t('Withdraw', '撤回'), danger: true })) await api.post(`/api/rules/${path}`).then(rules.reload);
  };
  const statusOf = (/** @type {Rule} */ { status }) =>
    ({ active: t('In use', '生效中'), dormant: t('Dormant', '休眠'), refuted: t('Refuted', '已否决') })[status] ?? t('Withdrawn', '已撤回');
  /** @type {import('../shared.js').TableColumn[]} */
  const columns = [
    textColumn(t('Rule', '规则'), (it) => it.text, 340, ''),
    minor(textColumn(t('User', '用户'), (it) => it.user, 120)),
    minor(textColumn(t('Learnt from', '来源'), (it) => (it.origin === 'correction' ? t('A correction', '纠正') : t('Failures', '多次失败')), 120)),
    { title: t('Confidence', '置信度'), width: 116, minor: true, format: { type: 'percent', decimals: 0 }, value: (it) => it.confidence },
    { title: t('Status', '状态'), width: 110, minor: true, value: statusOf, render: (it) => html`<${Badge} tone=${it.status === 'active' ? 'good' : 'neutral'}>${statusOf(it)}<//>` },
    actionsColumn((it) => isLive(it) && html`<${Button} kind="quiet" small onClick=${() => withdraw(`${it.id}/refute`, t('Withdraw this rule?', '撤回这条规则？'), it.text)}>${t('Withdraw', '撤回')}<//>`, 110),
  ];
  const note = t('A rule is advice in one user’s prompts. It fades unless answers bear it out.', '规则是写入某位用户提示词的建议，得不到印证就会逐渐淡出。');
  const withdrawDrawn = () => withdraw('rollback', t('Withdraw every rule from failures?', '撤回所有来自失败的规则？'), t('They are not drawn again. Rules from corrections stay.', '这些规则不会再次生成，来自纠正的规则保留。'));
  const show = (/** @type {{rules: Rule[]}} */ { rules: rows }) => (rows.length
    ? html`<${Toolbar} note=${note}>
        ${rows.some((it) => it.origin === 'failures' && isLive(it)) && html`<${Button} onClick=${withdrawDrawn}>${t('Withdraw those from failures', '撤回来自失败的规则')}<//>`}
      <//><${Table} label=${t('Rules', '规则')} columns=${columns} rows=${rows} maxHeight=${LIST_HEIGHT} />`
    : html`<${Empty} icon="lightbulb" title=${t('No rules have been learnt', '还没有学到规则')}>${note}<//>`);
  return html`<${Loaded} of=${rules}>${show}<//>`;
}
