import { api } from '../../../core/api.js';
import { counted, t } from '../../../core/i18n.js';
import { link, navigate } from '../../../core/router.js';
import { html } from '../../../core/ui.js';
import { Badge } from '../../../parts/badge.js';
import { Button } from '../../../parts/button.js';
import { Code } from '../../../parts/code.js';
import { confirm } from '../../../parts/dialog.js';
import { Icon } from '../../../parts/icon.js';
import { Menu } from '../../../parts/menu.js';
import { Empty, Loaded, Notice } from '../../../parts/states.js';
import { Segmented } from '../../../parts/tabs.js';
import { toast } from '../../../parts/toast.js';
import { ago, usePages } from '../shared.js';

/**
 * @typedef {object} Item
 * @property {number} id
 * @property {string} status
 * @property {string} author
 * @property {string} proposed_at
 * @property {{kind: string, words?: string, meant?: string, question?: string, solution?: string, is_sql?: boolean, text?: string}} lesson
 * @property {string | null} run_id
 * @property {string | null} asked
 * @property {string} [caution]
 * @property {string[]} [changed]
 */

/** @param {{query: URLSearchParams}} props */
export function Review({ query }) {
  const statuses = [['pending', t('Waiting', '待审核')], ['approved', t('Approved', '已批准')], ['stale', t('Stale', '已失效')],
    ['rejected', t('Rejected', '已驳回')], ['rolled_back', t('Withdrawn', '已撤回')]].map(([id, label]) => ({ id, label }));
  const status = (statuses.find(({ id }) => id === query.get('status')) ?? statuses[0]).id;
  const queue = usePages('review', { status, limit: 50 });
  const run = (/** @type {string} */ verb, /** @type {(count: number) => string} */ said) => async () => {
    toast(said((await api.post(`/api/review/${verb}`)).items.length));
    queue.reload();
  };
  const tools = [
    { icon: 'refresh-cw', label: t('Recheck approved items', '复查已批准的条目'), onSelect: run('recheck', (count) => t(`${counted(count, 'item', '')} became stale.`, `${count} 条已失效。`)) },
    { icon: 'search', label: t('Propose rules from ETL scripts', '从 ETL 脚本提取规则'), onSelect: run('scan', (count) => t(`${counted(count, 'rule', '')} proposed.`, `提出了 ${count} 条规则。`)) },
  ];
  const show = (/** @type {{pages: {items: Item[]}[]}} */ { pages }) => {
    const items = pages.flatMap((page) => page.items.toReversed());
    return items.length ? html`<ul class="plain-list stack">${items.map((item) => html`<${Card} key=${item.id} item=${item} onDecided=${queue.reload} />`)}</ul>${queue.more}`
      : html`<${Empty} icon="list-checks" title=${status === 'pending' ? t('Nothing waits for review', '没有待审核的内容') : t('There are none', '没有此类条目')}>
          ${status === 'pending' && t('When someone corrects an answer, the correction shows here.', '有人纠正回答后，纠正内容会出现在这里。')}
        <//>`;
  };
  return html`<div class="row">
      <div class="grow admin-scroll"><${Segmented} label=${t('Status', '状态')} items=${statuses} value=${status}
        onChange=${(/** @type {string} */ to) => navigate(link(['admin', 'review'], { status: to }), { replace: true })} /></div>
      <${Menu} label=${t('More actions', '更多操作')} items=${tools} />
    </div>
    <${Loaded} of=${queue}>${show}<//>`;
}

/** @param {{item: Item, onDecided: () => void}} props */
function Card({ item: { id, status, author, proposed_at: proposed, lesson, run_id: run, asked, caution, changed }, onDecided }) {
  /** @type {(verb: string, label: string, done: string, warning?: string) => unknown} */
  const decision = (verb, label, done, warning) => html`<${Button} kind=${warning ? 'plain' : 'primary'} onClick=${async () => {
    if (warning && !(await confirm({ title: t(`${label} item ${id}?`, `${label}第 ${id} 条？`), text: warning, action: label, danger: true }))) return;
    await api.post(`/api/review/${id}/${verb}`).finally(onDecided);
    toast(done);
  }}>${label}<//>`;
  const kind = { synonym: t('Synonym', '同义词'), example: t('Example', '示例'), rule: t('Rule', '规则') }[lesson.kind];
  return html`<li class="card stack tight">
    <div class="row wrap text-sm"><${Badge} tone="accent">${kind}<//><span class="muted">#${id} · ${author} ·</span>${ago(proposed)}</div>
    <p class="admin-lesson">${lesson.text ?? html`<b>${lesson.words ?? lesson.question}</b>
      ${!lesson.is_sql && html`<${Icon} name="arrow-right" class="faint" /><span class="visually-hidden">${t('means', '是指')}</span><b>${lesson.meant ?? lesson.solution}</b>`}`}</p>
    ${lesson.is_sql && html`<${Code} text=${lesson.solution} language="sql" />`}
    ${caution && html`<${Notice} tone="warn">${caution}<//>`}
    ${changed && html`<${Notice} tone="warn">${t('Changed since: ', '此后发生变化：')}${changed.join(', ')}<//>`}
    <div class="row wrap">
      <p class="grow muted text-sm admin-from">${run && html`${t('From ', '来自 ')}<a href=${link(['runs', run])}>${asked ?? t('a run', '一次运行')}</a>`}</p>
      ${status === 'pending' && html`
        ${decision('reject', t('Reject', '驳回'), t('Rejected.', '已驳回。'), t('It stops applying to its author too.', '对提出者本人也将不再生效。'))}
        ${decision('approve', t('Approve', '批准'), t('Approved. It applies from the next question.', '已批准，从下一个问题起生效。'))}`}
      ${['approved', 'stale'].includes(status) && decision('rollback', t('Withdraw', '撤回'), t('Withdrawn.', '已撤回。'), t('Questions are read without it from now on.', '此后理解问题时不再使用它。'))}
    </div>
  </li>`;
}
