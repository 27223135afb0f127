import { t } from '../../core/i18n.js';
import { html } from '../../core/ui.js';
import { Code } from '../../parts/code.js';
import { Facts, PageFrame } from '../../parts/layout.js';
import { useCatalogue, useDatasetNames } from './reading.js';
import { Actions, Chips, Found, Lineage, Part, alsoCalled, askLink, backTo, formatName, linked } from './shared.js';

/** @typedef {import('./types.js').MetricDetail} MetricDetail */

/** @param {{id: string}} props */
export function MetricPage({ id }) {
  const metric = useCatalogue(`indicators/${encodeURIComponent(id)}/detail`);
  return html`<${Found} of=${metric}>${(/** @type {MetricDetail} */ it) => html`<${Metric} metric=${it} />`}<//>`;
}

/** @param {{metric: MetricDetail}} props */
function Metric({ metric }) {
  const { name, format, times, dimensions } = metric;
  const datasetOf = useDatasetNames();
  const question = times.length ? t(`${name} by month`, `每月的${name}`) : name;
  const facts = [
    [t('Also called', '别名'), alsoCalled(metric)],
    [t('Shown as', '显示为'), [formatName(format.type), format.unit].filter(Boolean).join(' · ')],
    [t('Over time', '跨期'), metric.balance && t('A balance: each period takes its last day', '时点值：每个期间取最后一天')],
    [t('Better when', '方向'), metric.lower_is_better != null && (metric.lower_is_better ? t('Lower', '越低越好') : t('Higher', '越高越好'))],
    [t('Reads', '数据集'), linked(metric.datasets.map(datasetOf))],
    [t('Dated by', '时间字段'), linked(times)],
    [t('Made of', '组成指标'), linked(metric.made_of)],
    [t('Product of', '乘积因子'), linked(metric.factors)],
    [t('Used by', '被引用'), linked(metric.used_by)],
  ];
  const breakdowns = (/** @type {boolean} */ overlaps) => dimensions.filter((it) => it.overlaps === overlaps)
    .map(({ title }) => ({ label: title, href: askLink(t(`${name} by ${title}`, `各${title}的${name}`)) }));
  const [parts, overlapping] = [breakdowns(false), breakdowns(true)];
  return html`<${PageFrame} title=${name} description=${metric.description} back=${backTo('metrics')}
    actions=${html`<${Actions} question=${question} edit=${['metrics', metric.id]} />`}>
    <div class="card stack"><${Code} text=${metric.definition} language="sql" /><${Facts} items=${facts} /></div>
    ${dimensions.length > 0 && html`<${Part} title=${t('Ask for it by', '按维度提问')}>
      ${parts.length > 0 && html`<${Chips} items=${parts} />`}
      ${overlapping.length > 0 && html`
        <p class="muted text-sm catalogue-aside">${t('These groups overlap, so they can add up to more than the total.', '以下分组互有重叠，各组之和可能大于总数。')}</p>
        <${Chips} items=${overlapping} />`}
    <//>`}
    ${metric.lineage && html`<${Part} title=${t('Lineage', '血缘')}><${Lineage} lineage=${metric.lineage} /><//>`}
  <//>`;
}
