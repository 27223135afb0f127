import { api } from '../../core/api.js';
import { showTime } from '../../core/format.js';
import { useLoad } from '../../core/hooks.js';
import { counted, t } from '../../core/i18n.js';
import { link, navigate } from '../../core/router.js';
import { html } from '../../core/ui.js';
import { PageFrame } from '../../parts/layout.js';
import { Menu } from '../../parts/menu.js';
import { Empty, Loaded, Notice } from '../../parts/states.js';
import { Table } from '../../parts/table.js';
import { OutcomeBadge, checkpointLink, reportLink, reportPath, showScore, showShare } from './shared.js';
import { Summary } from './summary.js';

/** @typedef {import('./types.js').ReportHead} ReportHead */
/** @typedef {import('./types.js').KeptReport} KeptReport */
/** @typedef {import('./types.js').CaseReport} CaseReport */
/** @typedef {{before: import('./types.js').Tally, after: import('./types.js').Tally, added: string[], removed: string[]} & Record<'better' | 'worse' | 'moved', {id: string}[]>} Compared */

const MOST_OFFERED = 12;

/**
 * Offers the set's other reports.
 * @param {{head: ReportHead}} props
 */
export function CompareMenu({ head }) {
  const { data } = useLoad((signal) => api.get('/api/eval/reports', { set_id: head.set_id }, { signal }), [head.id]);
  /** @type {ReportHead[]} */
  const others = data?.reports.filter((/** @type {ReportHead} */ it) => it.id !== head.id && it.summary).slice(0, MOST_OFFERED) ?? [];
  const items = others.map(({ id, started_at: started, done, summary }) => {
    const [earlier, later] = [id, head.id].sort();
    return {
      label: `${showTime(started)} · ${counted(done, 'case', '个用例')} · ${showShare(summary?.strict_accuracy)}`,
      onSelect: () => navigate(link(['evaluation', 'reports', later, 'compare', earlier])),
    };
  });
  const label = t('Compare', '对比');
  return items.length > 0 && html`<${Menu} kind="plain" small=${false} icon="git-compare" label=${label} items=${items}>${label}<//>`;
}

/** @param {{id: string, earlier: string}} props */
export function ReportComparison({ id, earlier }) {
  const loading = useLoad((signal) => Promise.all([
    api.get(`${reportPath(id)}/compare`, { with: earlier }, { signal }),
    ...[earlier, id].map((one) => api.get(reportPath(one), {}, { signal })),
  ]), [id, earlier]);
  const sides = loading.data?.slice(1).map((/** @type {KeptReport} */ it) => html`<a class="eval-date" href=${reportLink(it.id)}>${showTime(it.started_at)}</a>`);
  return html`<${PageFrame} title=${t('Compare two reports', '对比两份报告')} back=${{ href: reportLink(id), label: t('The report', '返回报告') }}
    description=${sides && html`${loading.data?.[2].set_name}: ${sides[0]} → ${sides[1]}`}>
    <${Loaded} of=${loading}>${(/** @type {[Compared, KeptReport, KeptReport]} */ [compared, ...reports]) => html`<${Changes} compared=${compared} reports=${reports} />`}<//>
  <//>`;
}

/** @param {{compared: Compared, reports: KeptReport[]}} props */
function Changes({ compared, reports }) {
  const { before, after, added, removed, better, worse, moved } = compared;
  if (!after.cases) return html`<${Empty} icon="git-compare" title=${t('The two reports share no case', '两份报告没有共同的用例')} />`;
  const byId = reports.map(({ report }) => new Map(report?.cases.map((it) => [it.id, it])));
  /** @type {import('../../parts/table.js').TableColumn[]} */
  const columns = [
    { title: t('Question', '问题'), width: 300, value: ([, now]) => now.question },
    { title: 'ID', width: 120, minor: true, value: ([, now]) => now.id, render: ([, now]) => html`<span class="mono muted">${now.id}</span>` },
    ...[t('Before', '之前'), t('After', '之后')].map((title, at) => ({
      title, width: at ? 160 : 220, minor: !at, value: (/** @type {CaseReport[]} */ pair) => pair[at].outcome, render: (/** @type {CaseReport[]} */ pair) => standing(pair[at]),
    })),
  ];
  /** @type {(title: string, changes: {id: string}[]) => unknown} */
  const list = (title, changes) => changes.length > 0 && html`<section class="stack tight" aria-label=${title}>
    <h2>${title} <span class="count">${changes.length}</span></h2>
    <${Table} label=${title} rows=${changes.map(({ id }) => byId.map((cases) => cases.get(id)))} columns=${columns} />
  </section>`;
  return html`
    <${Summary} tally=${after} before=${before} />
    ${added.length + removed.length > 0 && html`<${Notice} tone="neutral">${t(
      `The figures cover the ${counted(after.cases, 'case', '个用例')} in both reports. ${added.length} are only in the later one, and ${removed.length} only in the earlier.`,
      `以上数字只统计两份报告共有的 ${after.cases} 个用例。另有 ${added.length} 个只在较新的报告中，${removed.length} 个只在较早的报告中。`)}<//>`}
    ${list(t('Worse', '变差'), worse)}${list(t('Better', '变好'), better)}${list(t('Moved to another node', '归因节点变化'), moved)}
    ${better.length + worse.length + moved.length === 0 && html`<${Empty} icon="circle-check" title=${t('No case has changed', '没有用例发生变化')} />`}`;
}

/** @param {CaseReport} it */
const standing = (it) => html`<a class="row" href=${checkpointLink(it)}>
  <${OutcomeBadge} outcome=${it.outcome} /><span class="ellipsis">${it.blamed_node}</span><span class="faint">${showScore(it.score)}</span>
</a>`;
