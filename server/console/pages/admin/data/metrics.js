import { t } from '../../../core/i18n.js';
import { html } from '../../../core/ui.js';
import { Checkbox, TextField } from '../../../parts/field.js';
import { Fold } from '../../../parts/layout.js';
import { minor } from '../../../parts/table.js';
import { useCatalogue } from '../../catalogue/reading.js';
import { addressOf, alsoCalled, formatName, textColumn } from '../../catalogue/shared.js';
import { Choice, Group, IdField, Naming, NumberField, Tags } from '../editing/controls.js';
import { Editor } from '../editing/editor.js';
import { formOver } from '../editing/form.js';
import { Entries } from '../shared.js';
import { Condition } from './condition.js';
import { Formula, datasetIn } from './formula.js';
import { Preview } from './preview.js';

/** @typedef {import('../editing/editor.js').Editing} Editing */

export function Metrics() {
  const columns = [textColumn(t('Definition', '口径'), (it) => it.definition, 340, 'mono muted'), minor(textColumn(t('Also called', '别名'), alsoCalled, 340))];
  const empty = { icon: 'sigma', title: t('There are no metrics', '还没有指标'), text: t('A metric says once how a figure such as revenue is computed.', '指标统一规定“收入”这类数字如何计算。') };
  return html`<${Entries} section="metrics" label=${t('Metrics', '指标')} of=${useCatalogue('indicators')} listKey="indicators" columns=${columns}
    add=${t('Add a metric', '添加指标')} empty=${empty} />`;
}

/** @param {Editing} props */
function Fields(props) {
  const { form } = props;
  return html`
    <${Group} title=${t('What is it called?', '它叫什么？')}>
      <${IdField} ...${props} placeholder=${t('Largest order', '最大订单')} /><${Naming} form=${form} />
    <//>
    <${Group} title=${t('How is it computed?', '如何计算？')}>
      <${Formula} ...${form.bind('expr')} />
      <${Condition} label=${t('Count only rows where (optional)', '只统计符合条件的行（可选）')} dataset=${datasetIn(form.draft.expr)} ...${form.bind('where')} />
    <//>
    <${Group} title=${t('How is it shown?', '如何显示？')}><${Showing} form=${form} /><//>`;
}

/** @param {{form: import('../editing/form.js').Form}} props */
function Showing({ form }) {
  const { format: written, balance } = form.draft;
  // The file has a format's short form where that says it all.
  const format = formOver(() => (typeof written === 'string' ? { type: written } : written ?? {}),
    (it) => form.set('format', Object.keys(it).some((key) => key !== 'type') ? { type: 'number', ...it } : it.type));
  const types = ['number', 'amount', 'integer', 'percent'].map((value) => ({ value, label: formatName(value) }));
  const automatic = t('Automatic', '自动');
  return html`<div class="admin-grid three">
      <${Choice} label=${t('Format', '格式')} none=${automatic} options=${types} ...${format.bind('type')} />
      <${TextField} label=${t('Unit', '单位')} ...${format.bind('unit')} />
      <${NumberField} label=${t('Decimals', '小数位数')} min="0" max="12" step="1" placeholder=${automatic} ...${format.bind('decimals')} />
    </div>
    <${Fold} title=${t('More settings', '更多设置')}><div class="stack">
      <div class="admin-grid">
        <${NumberField} label=${t('Divide by, for display', '显示时除以')} placeholder="1" ...${format.bind('scale')} />
        <${Choice} label=${t('Better when', '方向')} none=${automatic} ...${form.bind('best')}
          options=${[{ value: 'high', label: t('Higher', '越高越好') }, { value: 'low', label: t('Lower', '越低越好') }]} />
        <${TextField} label=${t('Periods apply to', '时间字段')} mono placeholder="dataset.field" ...${form.bind('time')} />
        <${Tags} label=${t('Is the product of the metrics', '乘积因子（指标）')} ...${form.bind('factors')} />
      </div>
      <${Checkbox} label=${t('It is a balance, such as stock, and does not add up over time', '这是时点值（如库存），不能跨期累加')}
        checked=${balance === true} onChange=${(/** @type {boolean} */ on) => form.set('balance', on || undefined)} />
    </div><//>`;
}

/** @param {{query: URLSearchParams}} props `?name=` fills in a new one's name. */
export const MetricEditor = (props) => html`<${Editor} ...${props} kind="indicators" newTitle=${t('Add a metric', '添加指标')} isSpoken
  start=${{ id: props.query.get('name') }} Fields=${Fields} Aside=${Preview} after=${(/** @type {string} */ id) => addressOf({ kind: 'metric', id })} />`;
