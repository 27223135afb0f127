import { api, save } from '../../core/api.js';
import { showTime } from '../../core/format.js';
import { useLoad } from '../../core/hooks.js';
import { t } from '../../core/i18n.js';
import { link, navigate } from '../../core/router.js';
import { html } from '../../core/ui.js';
import { Button } from '../../parts/button.js';
import { confirm } from '../../parts/dialog.js';
import { PageFrame } from '../../parts/layout.js';
import { Menu } from '../../parts/menu.js';
import { Loaded, Notice } from '../../parts/states.js';
import { Tabs } from '../../parts/tabs.js';
import { CompareMenu } from './compare.js';
import { Failures } from './failures.js';
import { backHome, evaluate, reportLink, reportPath, setLink, usePolling } from './shared.js';
import { Breakdown, CaseResults, Summary } from './summary.js';

/** @typedef {import('./types.js').KeptReport} KeptReport */

/** @param {{id: string, query: URLSearchParams}} props */
export function ReportPage({ id, query }) {
  const loading = useLoad((signal) => api.get(reportPath(id), {}, { signal }), [id]);
  usePolling(loading, loading.data?.status === 'running');
  const stop = () => api.post(`${reportPath(id)}/cancel`).then(loading.reload);
  return html`<${Loaded} of=${loading}>${(/** @type {KeptReport} */ kept) => html`
    <${PageFrame} title=${kept.set_name} back=${backHome()} description=${t(`Report of ${showTime(kept.started_at)}`, `${showTime(kept.started_at)} 的报告`)}
      actions=${kept.status === 'running' ? html`<${Button} icon="ban" onClick=${stop}>${t('Stop', '停止')}<//>` : html`<${Actions} kept=${kept} />`}>
      <${Progress} ...${kept} />
      ${kept.report && html`<${Findings} kept=${kept} report=${kept.report} query=${query} />`}
    <//>`}
  <//>`;
}

/** @param {{kept: KeptReport}} props */
function Actions({ kept }) {
  const remove = async () => {
    if (!(await confirm({ title: t('Delete this report?', '删除这份报告？'), action: t('Delete', '删除'), danger: true }))) return;
    await api.delete(reportPath(kept.id));
    navigate(link(['evaluation']));
  };
  const ids = kept.failures.map((failure) => failure.id);
  return html`
    ${kept.report && html`<${CompareMenu} head=${kept} />`}
    <${Button} icon="play" onClick=${() => evaluate(kept.set_id)}>${t('Run the set again', '重新运行评测集')}<//>
    <${Menu} small=${false} label=${t('More', '更多')} items=${[
      { icon: 'flask-conical', label: t('Open the set', '打开评测集'), onSelect: () => navigate(setLink(kept.set_id)) },
      ids.length > 0 && { icon: 'play', label: t('Run the bad cases again', '重新运行未通过的用例'), onSelect: () => evaluate(kept.set_id, { ids }) },
      kept.report && { icon: 'download', label: t('Export as JSON', '导出为 JSON'), onSelect: () => save(new Blob([JSON.stringify(kept.report)]), `report-${kept.id}.json`) },
      { icon: 'trash', label: t('Delete', '删除'), danger: true, onSelect: remove },
    ]} />`;
}

/** @param {import('./types.js').ReportHead} props */
function Progress({ status, done, total, bad, error }) {
  if (status === 'finished') return null;
  if (status === 'failed') return html`<${Notice} tone="bad">${error}<//>`;
  if (status === 'interrupted') return html`<${Notice} tone="warn">${t('Its server stopped before it ended, so there is no report.', '服务器在评测结束前停止了，因此没有生成报告。')}<//>`;
  if (status === 'cancelled') return html`<${Notice} tone="warn">${t(`It was stopped, and has only ${done} of ${total} cases.`, `评测已停止，只包含 ${total} 个用例中的 ${done} 个。`)}<//>`;
  return html`<div class="card stack tight">
    <div class="row">
      <b class="grow">${t(`${done} of ${total} cases`, `已完成 ${done} / ${total}`)}</b>
      <span class="muted">${t(`${bad} bad so far`, `目前 ${bad} 个未通过`)}</span>
    </div>
    <progress class="eval-progress" max=${total} value=${done} aria-label=${t('Progress', '进度')}></progress>
    <p class="text-sm faint">${t('It goes on if you leave this page.', '离开此页面后评测仍会继续。')}</p>
  </div>`;
}

/** @param {{kept: KeptReport, report: import('./types.js').Report, query: URLSearchParams}} props */
function Findings({ kept, report, query }) {
  const tabs = [
    { id: 'failures', label: t('Failures by node', '按节点归因'), count: kept.failures.length },
    { id: 'cases', label: t('All cases', '全部用例'), count: report.cases.length },
    { id: 'breakdown', label: t('Breakdown', '分组统计') },
  ];
  const tab = tabs.find(({ id }) => id === query.get('tab'))?.id ?? 'failures';
  return html`
    <${Summary} tally=${report.summary} />
    <${Tabs} label=${t('Report', '报告')} items=${tabs} value=${tab} onChange=${(/** @type {string} */ to) => navigate(reportLink(kept.id, { tab: to }), { replace: true })}>
      ${tab === 'failures' && html`<${Failures} kept=${kept} cases=${report.cases} node=${query.get('node')} />`}
      ${tab === 'cases' && html`<${CaseResults} cases=${report.cases} />`}
      ${tab === 'breakdown' && html`<div class="stack">
        <${Breakdown} title=${t('Intent', '意图')} tallies=${report.by_intent} /><${Breakdown} title=${t('Tag', '标签')} tallies=${report.by_tag} />
      </div>`}
    <//>`;
}
