import { t } from '../../../core/i18n.js';
import { html, useState } from '../../../core/ui.js';
import { TextArea } from '../../../parts/field.js';
import { Segmented } from '../../../parts/tabs.js';
import { datasetPath, useCatalogue } from '../../catalogue/reading.js';
import { Choice, Note, Suggesting } from '../editing/controls.js';
import { asOptions } from './condition.js';
import { quoted, reference } from './sql.js';

/** @typedef {import('../../catalogue/types.js').Field} Field */
/** @typedef {{value: string, onChange: (expr: string) => void, error?: string}} Bound */

const NAME = String.raw`[\p{L}_][\p{L}\p{N}_]*`;
const AGGREGATE = new RegExp(String.raw`^(SUM\(|AVG\(|MIN\(|MAX\(|COUNT\((?:DISTINCT )?)((${NAME})\.${NAME})\)$`, 'u');
const COMBINATION = new RegExp(`^(${NAME}) ([-+*/]) (${NAME})$`, 'u');

/** The dataset of a plain aggregate. */
export const datasetIn = (expr = '') => expr.match(AGGREGATE)?.[3];

/**
 * A metric's `expr`, picked or typed.
 * @param {Bound} props
 */
export function Formula(props) {
  const { value, error } = props;
  const [mode, setMode] = useState(!value || AGGREGATE.test(value) ? 'field' : COMBINATION.test(value) ? 'metrics' : 'text');
  const items = [
    { id: 'field', label: t('From a field', '汇总字段') }, { id: 'metrics', label: t('From metrics', '组合指标') }, { id: 'text', label: t('Formula', '手写公式') },
  ];
  return html`<div><${Segmented} label=${t('How it is computed', '计算方式')} items=${items} value=${mode} onChange=${setMode} /></div>
    ${mode === 'field' && html`<${FromField} ...${props} />`}
    ${mode === 'metrics' && html`<${FromMetrics} ...${props} />`}
    ${mode === 'text' ? html`<${TextArea} label=${t('Formula', '公式')} mono required rows="3" placeholder="SUM(orders.amount) / order_count" ...${props}
        hint=${t('SUM, COUNT, AVG, MIN or MAX over dataset.field, and other metrics, with + − * /.', '对“数据集.字段”使用 SUM、COUNT、AVG、MIN、MAX，也可用 + − * / 组合其他指标。')} />`
      : value && html`<div><code class="admin-formula">${value}</code><${Note} error=${error} /></div>`}`;
}

/** @param {Bound} props */
function FromField({ value, onChange }) {
  const [, opening = 'SUM(', id = '', dataset = ''] = value.match(AGGREGATE) ?? [];
  const [picked, setPicked] = useState({ opening, id, dataset });
  const datasets = useCatalogue('business-datasets');
  const fields = useCatalogue(picked.dataset ? datasetPath(picked.dataset, 'fields') : null);
  const fitting = (/** @type {string} */ to) => /** @type {Field[]} */ (fields.data?.fields ?? []).filter(({ role }) => to.startsWith('COUNT') || role === 'measure');
  const pick = (/** @type {Partial<typeof picked>} */ part) => {
    const next = { ...picked, ...part };
    const field = fitting(next.opening).find((it) => it.id === next.id);
    setPicked({ ...next, id: field?.id ?? '' });
    onChange(field ? `${next.opening}${reference(field)})` : '');
  };
  const functions = [['SUM(', t('Sum', '求和')], ['COUNT(', t('Count', '计数')], ['COUNT(DISTINCT ', t('Count of different', '去重计数')],
    ['AVG(', t('Average', '平均值')], ['MAX(', t('Largest', '最大值')], ['MIN(', t('Smallest', '最小值')]];
  const choose = t('Choose…', '请选择…');
  const offered = fitting(picked.opening);
  return html`<div class="admin-grid three">
    <${Choice} label=${t('Dataset', '数据集')} required=${!value} none=${choose} options=${asOptions(datasets.data?.datasets)} error=${datasets.error?.message}
      value=${picked.dataset} onChange=${(/** @type {string} */ it) => pick({ dataset: it, id: '' })} />
    <${Choice} label=${t('Take the', '汇总方式')} options=${functions.map(([it, label]) => ({ value: it, label }))}
      value=${picked.opening} onChange=${(/** @type {string} */ it) => pick({ opening: it })} />
    <${Choice} label=${t('Field', '字段')} required=${!value} none=${choose} options=${asOptions(offered)} error=${fields.error?.message}
      hint=${fields.data && !offered.length && t('It has no measures. Try a count.', '该数据集没有度量，可改用计数。')}
      value=${picked.id} onChange=${(/** @type {string} */ it) => pick({ id: it })} />
  </div>`;
}

/** @param {Bound} props */
function FromMetrics({ value, onChange }) {
  const [, first = '', operator = '/', second = ''] = value.match(COMBINATION) ?? [];
  const [picked, setPicked] = useState({ first, operator, second });
  const ids = useCatalogue('indicators').data?.indicators.map((/** @type {Field} */ { id }) => id) ?? [];
  const bind = (/** @type {keyof typeof picked} */ key) => ({
    value: picked[key],
    onChange: (/** @type {string} */ it) => {
      const next = { ...picked, [key]: it };
      setPicked(next);
      onChange(next.first && next.second ? `${quoted(next.first)} ${next.operator} ${quoted(next.second)}` : '');
    },
  });
  const operators = [['/', t('÷ divided by', '÷ 除以')], ['-', t('− minus', '− 减')], ['+', t('+ plus', '+ 加')], ['*', t('× times', '× 乘以')]];
  return html`<div class="admin-grid three">
    <${Suggesting} label=${t('First metric', '第一个指标')} required=${!value} suggestions=${ids} ...${bind('first')} />
    <${Choice} label=${t('Operation', '运算')} options=${operators.map(([it, label]) => ({ value: it, label }))} ...${bind('operator')} />
    <${Suggesting} label=${t('Second metric', '第二个指标')} required=${!value} suggestions=${ids} ...${bind('second')} />
  </div>`;
}
