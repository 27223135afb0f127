// Controls for the values of a definition. Each takes what `form.bind` gives.

import { t } from '../../../core/i18n.js';
import { html, useId, useLayoutEffect, useRef, useState } from '../../../core/ui.js';
import { Button } from '../../../parts/button.js';
import { Select, TextArea, TextField } from '../../../parts/field.js';
import { Icon } from '../../../parts/icon.js';
import { listOf, same } from './definition.js';

/** @typedef {import('../../../core/ui.js').Children} Children */
/** @typedef {{label: string, hint?: string, error?: string, value: any, onChange: (value: any) => void}} Bound */
/** @typedef {{currentTarget: HTMLInputElement}} Typed */

const MOST_SUGGESTED = 50;

/** @param {{title: string, note?: string, action?: Children, children: Children}} props */
export const Group = ({ title, note, action, children }) => html`<section class="card stack admin-group">
  <div class="row wrap"><div class="grow"><h2>${title}</h2>${note && html`<p class="muted text-sm">${note}</p>`}</div>${action}</div>
  ${children}
</section>`;

/** An `onKeyDown` by which Enter does this, and does not submit the form around it. */
export const onEnter = (/** @type {() => void} */ action = () => {}) => (/** @type {KeyboardEvent} */ event) => {
  if (event.key !== 'Enter' || event.isComposing) return;
  event.preventDefault();
  action();
};

/** A ref for an element whose first input keeps the form from being submitted while there is a mistake. */
export function useObjection(/** @type {string} */ mistake) {
  const element = useRef(/** @type {HTMLElement | null} */ (null));
  useLayoutEffect(() => element.current?.querySelector('input')?.setCustomValidity(mistake));
  return element;
}

/** @param {Pick<Bound, 'hint' | 'error'>} props */
export const Note = ({ hint, error }) => (error || hint) && html`<p class=${error ? 'field-error' : 'field-hint'}>${error || hint}</p>`;

/** @param {import('./editor.js').Editing & {placeholder: string}} props Other entries refer to an id, so it is given once. */
export const IdField = ({ id, isNew, setId, placeholder }) => isNew
  && html`<${TextField} label=${t('Name', '名称')} required placeholder=${placeholder} value=${id} onChange=${setId} />`;

/** @param {{form: import('./form.js').Form}} props */
export const Naming = ({ form }) => html`
  <${Tags} label=${t('Also called', '别名')} ...${form.bind('names')}
    hint=${t('Other words that people use for it, in any language. Press Enter after each.', '大家对它的其他叫法，中英文均可。每输入一个按回车。')} />
  <${TextArea} label=${t('Description', '说明')} rows="2" ...${form.bind('description')} />`;

/** @param {Bound & {options: (string | {value: string, label: string})[], none?: string}} props A value that is not offered is still shown. */
export function Choice({ options, none, value, ...props }) {
  const all = options.map((it) => (typeof it === 'string' ? { value: it, label: it } : it));
  const chosen = String(value);
  if (chosen && !all.some((it) => it.value === chosen)) all.unshift({ value: chosen, label: chosen });
  return html`<${Select} ...${props} value=${chosen} options=${none ? [{ value: '', label: none }, ...all] : all} />`;
}

/** @param {Bound} props It keeps "0.0" as typed, on the way to 0.05. */
export function NumberField({ value, onChange, ...props }) {
  const [text, setText] = useState('');
  const parse = (/** @type {string} */ typed) => (typed === '' ? '' : Number(typed));
  const type = (/** @type {string} */ typed) => {
    setText(typed);
    onChange(parse(typed));
  };
  return html`<${TextField} type="number" step="any" ...${props} value=${parse(text) === value ? text : String(value)} onChange=${type} />`;
}

/** @param {Bound & {suggestions: string[]}} props */
export function Suggesting({ suggestions, ...props }) {
  const id = useId();
  const part = String(props.value).toLowerCase();
  return html`<div>
    <${TextField} list=${id} ...${props} />
    <datalist id=${id}>${suggestions.filter((it) => it.toLowerCase().includes(part)).slice(0, MOST_SUGGESTED).map((it) => html`<option value=${it} />`)}</datalist>
  </div>`;
}

/** @param {Bound & {hideLabel?: boolean, placeholder?: string}} props */
export function Tags({ label, hideLabel, placeholder, value, onChange, hint, error }) {
  const id = useId();
  const [text, setText] = useState('');
  const tags = value === '' ? [] : listOf(value);
  const put = (/** @type {string[]} */ all) => onChange(all.length ? [...new Set(all)] : undefined);
  const add = () => {
    if (text.trim()) put([...tags, ...text.split(/[,，、]/).map((it) => it.trim()).filter(Boolean)]);
    setText('');
  };
  return html`<div class="field">
    <label for=${id} class=${hideLabel && 'visually-hidden'}>${label}</label>
    <div class="control admin-tags">
      ${tags.map((tag) => html`<span class="admin-tag" key=${tag}><span class="ellipsis">${tag}</span>
        <button type="button" aria-label=${t(`Remove ${tag}`, `删除 ${tag}`)} onClick=${() => put(tags.filter((it) => it !== tag))}><${Icon} name="x" size=${12} /></button>
      </span>`)}
      <input id=${id} autocomplete="off" placeholder=${tags.length ? '' : placeholder} value=${text} onBlur=${add} onKeyDown=${onEnter(add)}
        onInput=${(/** @type {Typed} */ event) => setText(event.currentTarget.value)} />
    </div>
    <${Note} hint=${hint} error=${error} />
  </div>`;
}

/** @typedef {(bound: Bound & {hideLabel: true, required: true}, key: string) => Children} Cell */

/** @type {Cell} */
const textCell = (bound) => html`<${TextField} placeholder=${bound.label} ...${bound} />`;

/**
 * A map, as a row for each key. Rows are kept as typed while one is blank or repeats.
 * @param {Bound & {names: [string, string], add: string, keyCell?: Cell, valueCell?: Cell, blank?: unknown}} props
 */
export function Pairs({ label, names, add, keyCell = textCell, valueCell = textCell, blank = '', value, onChange, hint, error }) {
  const [typed, setTyped] = useState(/** @type {[string, any][]} */ ([]));
  const mapOf = (/** @type {[string, any][]} */ all) => Object.fromEntries(all.filter(([key]) => key));
  const rows = same(mapOf(typed), value || {}) ? typed : Object.entries(value || {});
  const put = (/** @type {[string, any][]} */ all) => {
    setTyped(all);
    onChange(all.some(([key]) => key) ? mapOf(all) : undefined);
  };
  const repeated = rows.find(([key], at) => key && rows.findIndex(([other]) => other === key) < at)?.[0];
  const mistake = repeated ? t(`${repeated} is given twice.`, `${repeated} 重复了。`) : '';
  // A map would keep only the last of the two, which in a role drops a rule.
  const element = useObjection(mistake);
  const cell = { hideLabel: /** @type {const} */ (true), required: /** @type {const} */ (true) };
  return html`<fieldset class="admin-set" ref=${element}>
    <legend>${label}</legend>
    ${rows.map(([key, held], at) => html`<div class="admin-pair" key=${at}>
      ${keyCell({ ...cell, label: names[0], value: key, onChange: (it) => put(rows.with(at, [it, held])) }, key)}
      ${valueCell({ ...cell, label: names[1], value: held, onChange: (it) => put(rows.with(at, [key, it ?? blank])) }, key)}
      <${Button} kind="quiet" icon="x" label=${t(`Remove ${key}`, `删除 ${key}`)} onClick=${() => put(rows.toSpliced(at, 1))} />
    </div>`)}
    <${Note} hint=${hint} error=${mistake || error} />
    <div><${Button} small icon="plus" onClick=${() => put([...rows, ['', blank]])}>${add}<//></div>
  </fieldset>`;
}
