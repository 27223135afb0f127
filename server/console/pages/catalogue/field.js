import { useDebounced } from '../../core/hooks.js';
import { counted, t } from '../../core/i18n.js';
import { html, useState } from '../../core/ui.js';
import { Button } from '../../parts/button.js';
import { SearchField } from '../../parts/field.js';
import { Facts, PageFrame } from '../../parts/layout.js';
import { Empty, Loaded, Notice } from '../../parts/states.js';
import { Table } from '../../parts/table.js';
import { columnOf, datasetPath, useCatalogue } from './reading.js';
import { Absent, Actions, Found, Part, addressOf, alsoCalled, askLink, roleName, textColumn } from './shared.js';

/** @typedef {import('./types.js').DatasetDetail} DatasetDetail */
/** @typedef {import('./types.js').Field} Field */
/** @typedef {{value: string, label: string, aliases: string[]}} Value */

/** @param {{id: string, query: URLSearchParams}} props */
export function FieldPage({ id, query }) {
  const show = (/** @type {DatasetDetail} */ dataset) => {
    const field = dataset.fields.find((it) => it.id === id);
    if (!field) return html`<${Absent} />`;
    const subject = dataset.metrics[0]?.name ?? t(`Number of ${dataset.name}`, `${dataset.name}数量`);
    const question = {
      measure: t(`Average ${field.title}`, `平均${field.title}`),
      time: t(`${subject} by month of ${field.title}`, `按${field.title}每月的${subject}`),
    }[field.role] ?? t(`${subject} by ${field.title}`, `各${field.title}的${subject}`);
    const facts = [
      [t('Kind', '类型'), roleName(field.role)],
      [t('Also called', '别名'), alsoCalled(field)],
      [t('Unit', '单位'), field.unit],
      [t('Id', '标识'), html`<code>${id}</code>`],
      [t('Column', '列'), field.expr && html`<code>${columnOf(field)}</code>`],
    ];
    return html`<${PageFrame} title=${field.name} description=${field.description} back=${{ href: addressOf(dataset), label: dataset.name }}
      actions=${!field.masked && html`<${Actions} question=${question} edit=${['datasets', dataset.id]} />`}>
      <div class="card"><${Facts} items=${facts} /></div>
      ${field.masked && html`<${Notice} tone="warn">${t('Your role sees this field masked, so its values are not listed.', '该字段对你的角色已脱敏，因此不列出取值。')}<//>`}
      ${!field.masked && field.role === 'dimension' && html`<${Values} field=${field} subject=${subject} sought=${query.get('value') ?? ''} />`}
    <//>`;
  };
  return html`<${Found} of=${useCatalogue(datasetPath(id.split('.')[0], 'detail'))}>${show}<//>`;
}

/** @param {{field: Field, subject: string, sought: string}} props */
function Values({ field, subject, sought }) {
  const [text, setText] = useState(sought);
  const found = useCatalogue('values', { field: field.id, text: useDebounced(text.trim()), limit: 500 });
  const ask = (/** @type {Value} */ { label }) => html`<${Button} kind="quiet" small icon="message-circle" aria-label=${t(`Ask about ${label}`, `就${label}提问`)}
    href=${askLink(t(`${subject} for ${label}`, `${label}的${subject}`))}>${t('Ask', '提问')}<//>`;
  const columns = [
    { title: t('Value', '取值'), width: 200, yields: true, value: (/** @type {Value} */ it) => it.value },
    textColumn(t('Also called', '别名'), (it) => it.aliases.join(' · '), 300),
    { title: t('Question', '提问'), sortable: false, numeric: true, width: 100, value: () => '', render: ask },
  ];
  const show = (/** @type {{values: Value[], total: number, truncated: boolean}} */ { values, total, truncated }) => html`
    ${values.length ? html`<${Table} label=${t('Values', '取值')} columns=${columns} rows=${values} />`
      : html`<${Empty} icon="tag" title=${text ? t('No value matches', '没有匹配的取值') : t('It holds no values', '没有任何取值')} />`}
    <p class="faint text-sm">${counted(total, 'value', '个取值')}${truncated && t('. Not all are shown, so search for others.', '，未全部显示，可搜索其余取值。')}</p>`;
  return html`<${Part} title=${t('Values', '取值')}>
    <${SearchField} label=${t('Search the values', '搜索取值')} maxlength="200" value=${text} onChange=${setText} />
    <${Loaded} of=${found}>${show}<//>
  <//>`;
}
