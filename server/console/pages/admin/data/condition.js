import { useDebounced } from '../../../core/hooks.js';
import { t } from '../../../core/i18n.js';
import { html, useState } from '../../../core/ui.js';
import { Button } from '../../../parts/button.js';
import { TextArea } from '../../../parts/field.js';
import { Fold } from '../../../parts/layout.js';
import { datasetPath, useCatalogue } from '../../catalogue/reading.js';
import { Choice, Note, Suggesting, onEnter, useObjection } from '../editing/controls.js';
import { literal, reference } from './sql.js';

/** @typedef {import('../../catalogue/types.js').Field} Field */
/** @typedef {import('../../catalogue/types.js').Named} Named */

export const asOptions = (/** @type {Named[]} */ entries = []) => entries.map(({ id, name }) => ({ value: id, label: name }));

/**
 * A `where`, which can be typed or put together from a field and its stored values.
 * @param {import('../editing/controls.js').Bound & {dataset?: string, required?: boolean}} props
 */
export function Condition({ dataset, ...bound }) {
  const add = (/** @type {string} */ part) => {
    const earlier = /\bor\b/i.test(bound.value) ? `(${bound.value})` : bound.value;
    bound.onChange(earlier ? `${earlier} AND ${part}` : part);
  };
  return html`<div class="stack tight">
    <${TextArea} mono rows="2" placeholder="orders.status = 'paid'" ...${bound} />
    <${Fold} title=${t('Pick a field and a value', '从字段和取值中选择')}><${Builder} usual=${dataset} onAdd=${add} /><//>
  </div>`;
}

/** @param {{usual?: string, onAdd: (condition: string) => void}} props */
function Builder({ usual = '', onAdd }) {
  const [{ dataset, id, operator, value }, setPicked] = useState({ dataset: usual, id: '', operator: '=', value: '' });
  const pick = (/** @type {object} */ part) => setPicked({ dataset, id, operator, value, ...part });
  const datasets = useCatalogue('business-datasets');
  const fields = useCatalogue(dataset ? datasetPath(dataset, 'fields') : null);
  const field = /** @type {Field[] | undefined} */ (fields.data?.fields)?.find((it) => it.id === id);
  const values = useCatalogue(field?.role === 'dimension' ? 'values' : null, { field: id, text: useDebounced(value) });
  const isNumber = field?.role === 'measure' && /^-?\d+(\.\d+)?$/.test(value);
  const add = () => {
    if (!field || !value) return;
    onAdd(`${reference(field)} ${operator} ${isNumber ? value : literal(value)}`);
    pick({ value: '' });
  };
  const element = useObjection(value && t('Add this condition or clear it, and then save.', '请先添加或清空这个条件，再保存。'));
  const choose = t('Choose…', '请选择…');
  return html`<div class="stack tight admin-inset" ref=${element}>
    <div class="admin-grid">
      <${Choice} label=${t('In', '所在数据集')} none=${choose} options=${asOptions(datasets.data?.datasets)} value=${dataset} onChange=${(/** @type {string} */ it) => pick({ dataset: it, id: '' })} />
      <${Choice} label=${t('Where', '条件字段')} none=${choose} options=${asOptions(fields.data?.fields)} value=${id} onChange=${(/** @type {string} */ it) => pick({ id: it })} />
      <${Choice} label=${t('Is', '比较')} options=${['=', '<>', '>', '>=', '<', '<=']} value=${operator} onChange=${(/** @type {string} */ it) => pick({ operator: it })} />
      <${Suggesting} label=${t('Value', '取值')} suggestions=${values.data?.values.map((/** @type {any} */ it) => it.value) ?? []}
        onKeyDown=${onEnter(add)} value=${value} onChange=${(/** @type {string} */ it) => pick({ value: it })} />
    </div>
    <${Note} error=${(datasets.error ?? fields.error ?? values.error)?.message} />
    <div><${Button} small icon="plus" disabled=${!field || !value} onClick=${add}>${t('Add the condition', '添加条件')}<//></div>
  </div>`;
}
