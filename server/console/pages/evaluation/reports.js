import { api } from '../../core/api.js';
import { showTime } from '../../core/format.js';
import { useLoad } from '../../core/hooks.js';
import { t } from '../../core/i18n.js';
import { navigate } from '../../core/router.js';
import { html, useState } from '../../core/ui.js';
import { Badge } from '../../parts/badge.js';
import { Button } from '../../parts/button.js';
import { Empty, Loaded } from '../../parts/states.js';
import { Table } from '../../parts/table.js';
import { OutcomeBar, reportLink, showScore, showShare, usePolling } from './shared.js';

/** @typedef {import('./types.js').ReportHead} ReportHead */

const [FIRST_SHOWN, MOST_SHOWN] = [50, 1000];

/** @param {{head: ReportHead}} props */
export function ReportBadge({ head: { status, done, total, bad } }) {
  const [tone, label] = {
    running: ['info', t(`Running ${done}/${total}`, `运行中 ${done}/${total}`)],
    finished: bad ? ['bad', t(`${bad} bad`, `${bad} 个未通过`)] : ['good', t('All good', '全部通过')],
    cancelled: ['neutral', t('Stopped', '已停止')],
    failed: ['bad', t('Failed', '运行失败')],
    interrupted: ['warn', t('Interrupted', '已中断')],
  }[status];
  return html`<${Badge} tone=${tone}>${label}<//>`;
}

/**
 * The newest reports, of one set or of all.
 * @param {{set?: string}} props
 */
export function Reports({ set }) {
  const [limit, setLimit] = useState(FIRST_SHOWN);
  const loading = useLoad((signal) => api.get('/api/eval/reports', { set_id: set, limit }, { signal }), [set, limit]);
  usePolling(loading, loading.data?.reports.some((/** @type {ReportHead} */ it) => it.status === 'running'), 1500);
  /** @type {import('../../parts/table.js').TableColumn[]} */
  const columns = [
    { title: t('Started', '开始时间'), width: 180, value: (it) => it.started_at, render: (it) => html`<a href=${reportLink(it.id)}>${showTime(it.started_at)}</a>` },
    { title: t('Result', '结果'), width: 140, value: (it) => it.bad, render: (it) => html`<${ReportBadge} head=${it} />` },
    ...(set ? [] : [{ title: t('Set', '评测集'), width: 180, minor: true, value: (/** @type {ReportHead} */ it) => it.set_name }]),
    { title: t('Outcomes', '结果分布'), width: 140, minor: true, sortable: false, value: () => '', render: (it) => it.summary && html`<${OutcomeBar} tally=${it.summary} />` },
    { title: t('Cases', '用例数'), width: 80, minor: true, numeric: true, value: (it) => it.done },
    { title: t('Accuracy', '准确率'), width: 100, minor: true, numeric: true, value: (it) => it.summary?.strict_accuracy, render: (it) => showShare(it.summary?.strict_accuracy) },
    { title: t('Score', '得分'), width: 80, minor: true, numeric: true, value: (it) => it.summary?.score, render: (it) => showScore(it.summary?.score) },
  ];
  return html`<${Loaded} of=${loading}>${(/** @type {{reports: ReportHead[], next_before: string | null}} */ { reports, next_before: more }) => (reports.length ? html`
    <${Table} label=${t('Reports', '评测报告')} rows=${reports} columns=${columns} onRowClick=${(/** @type {ReportHead} */ it) => navigate(reportLink(it.id))} />
    ${more && limit < MOST_SHOWN && html`<div><${Button} small onClick=${() => setLimit(MOST_SHOWN)}>${t('Load older reports', '加载更早的报告')}<//></div>`}`
  : html`<${Empty} icon="list-checks" title=${t('No reports yet', '还没有报告')}>${t('Run a set to make one.', '运行评测集后即可生成报告。')}<//>`)}<//>`;
}
