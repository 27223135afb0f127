import { counted, t } from '../../core/i18n.js';
import { link, navigate } from '../../core/router.js';
import { isAdmin } from '../../core/session.js';
import { html } from '../../core/ui.js';
import { Badge } from '../../parts/badge.js';
import { Code } from '../../parts/code.js';
import { Facts, PageFrame } from '../../parts/layout.js';
import { Empty, Loaded, Notice } from '../../parts/states.js';
import { Table, resultColumns } from '../../parts/table.js';
import { minor } from '../../parts/table.js';
import { Tabs } from '../../parts/tabs.js';
import { metricColumns } from './home.js';
import { columnOf, datasetPath, useCatalogue, useDatasetNames } from './reading.js';
import { Actions, Found, Lineage, addressOf, alsoCalled, backTo, linked, nameColumn, roleName, textColumn } from './shared.js';

/** @typedef {import('./types.js').DatasetDetail} DatasetDetail */
/** @typedef {import('./types.js').Field} Field */

const HEIGHT = 560;

/** @param {{id: string, query: URLSearchParams}} props */
export const DatasetPage = ({ id, query }) => html`<${Found} of=${useCatalogue(datasetPath(id, 'detail'))}>
  ${(/** @type {DatasetDetail} */ it) => html`<${Dataset} dataset=${it} tab=${query.get('tab')} />`}
<//>`;

/** @param {{dataset: DatasetDetail, tab: string | null}} props */
function Dataset({ dataset, tab }) {
  const { id, name, fields, metrics, joins } = dataset;
  const datasetOf = useDatasetNames();
  const named = (/** @type {(string | null)[]} */ ids) => linked(fields.filter((field) => ids.includes(field.id)));
  const related = (/** @type {'from' | 'to'} */ own, /** @type {'from' | 'to'} */ other) =>
    linked([...new Set(joins.filter((join) => join[own] === id).map((join) => join[other]))].map(datasetOf));
  const facts = [
    [t('Also called', '别名'), alsoCalled(dataset)],
    [t('Table', '数据表'), dataset.source && html`<code>${[dataset.source, dataset.table].filter(Boolean).join(' › ')}</code>`],
    [t('Only rows where', '固定条件'), dataset.where && html`<code>${dataset.where}</code>`],
    [t('Key', '主键'), named(dataset.key)],
    [t('Dated by', '时间字段'), named([dataset.time])],
    [t('Belongs to', '从属于'), related('from', 'to')],
    [t('Has many', '包含'), related('to', 'from')],
  ];
  const tabs = [
    { id: 'fields', label: t('Fields', '字段'), count: fields.length, show: () => html`<${Fields} fields=${fields} />` },
    ...(dataset.served ? [] : [{ id: 'sample', label: t('Sample', '样例数据'), show: () => html`<${Sample} id=${id} />` }]),
    { id: 'metrics', label: t('Metrics', '指标'), count: metrics.length, show: () => (metrics.length
      ? html`<${Table} label=${t('Metrics', '指标')} columns=${metricColumns()} rows=${metrics} maxHeight=${HEIGHT} />`
      : html`<${Empty} icon="sigma" title=${t('No metric reads this dataset', '没有指标使用这个数据集')} />`) },
    { id: 'lineage', label: t('Lineage', '血缘'), show: () => html`<${Lineage} lineage=${dataset.lineage} />` },
  ];
  const shown = tabs.find((it) => it.id === tab) ?? tabs[0];
  return html`<${PageFrame} title=${name} description=${dataset.description} back=${backTo('datasets')}
    actions=${html`<${Actions} question=${t(`How many ${name} are there?`, `一共有多少${name}？`)} edit=${['datasets', id]} />`}>
    ${facts.some(([, value]) => value) && html`<div class="card stack">
      ${dataset.sql && html`<${Code} text=${dataset.sql} language="sql" />`}<${Facts} items=${facts} />
    </div>`}
    <${Tabs} label=${name} items=${tabs} value=${shown.id}
      onChange=${(/** @type {string} */ to) => navigate(link(['catalogue', 'datasets', id], { tab: to }), { replace: true })}>
      <div class="stack tight" key=${shown.id}>${shown.show()}</div>
    <//>
  <//>`;
}

/** @param {{fields: Field[]}} props */
function Fields({ fields }) {
  const columns = [
    nameColumn(),
    { title: t('Kind', '类型'), width: 190, value: (/** @type {Field} */ it) => it.role, render: (/** @type {Field} */ it) => html`<span class="row">
      <${Badge} tone=${{ measure: 'accent', time: 'info' }[it.role]}>${roleName(it.role)}<//>
      ${it.masked ? html`<${Badge} tone="warn" icon="lock">${t('Masked', '已脱敏')}<//>` : html`<span class="faint">${it.unit}</span>`}
    </span>` },
    minor(textColumn(t('Also called', '别名'), alsoCalled, 240)),
    minor(textColumn(t('Description', '说明'), (it) => it.description, 220)),
    ...(isAdmin() ? [minor(textColumn(t('Column', '列'), columnOf, 170, 'mono muted'))] : []),
  ];
  return html`<${Table} label=${t('Fields', '字段')} columns=${columns} rows=${fields} maxHeight=${HEIGHT}
    onRowClick=${(/** @type {Field} */ row) => navigate(addressOf(row))} />`;
}

/** @param {{id: string}} props */
function Sample({ id }) {
  const show = (/** @type {{columns: any[], rows: unknown[][], truncated: boolean, warnings: string[]}} */ { columns, rows, truncated, warnings }) => html`
    ${warnings.length > 0 && html`<${Notice}>${warnings.join('\n')}<//>`}
    <${Table} label=${t('Sample', '样例数据')} columns=${resultColumns(columns)} rows=${rows} maxHeight=${HEIGHT} />
    <p class="faint text-sm">${truncated ? t(`${rows.length} of its rows. Sorting orders only these.`, `仅为其中 ${rows.length} 行，排序只作用于这些行。`) : counted(rows.length, 'row', '行')}</p>`;
  return html`<${Loaded} of=${useCatalogue(datasetPath(id, 'sample'), { limit: 50 })}>${show}<//>`;
}
