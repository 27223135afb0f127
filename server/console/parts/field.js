import { classes, html, useId, useState } from '../core/ui.js';
import { Icon } from './icon.js';
import { Notice, withCode } from './states.js';

/** @typedef {import('../core/ui.js').Children} Children */
/** @typedef {{currentTarget: HTMLInputElement}} Typed */
/**
 * Other properties go to the control itself.
 * @typedef {object} FieldProps
 * @property {string} label
 * @property {boolean} [hideLabel] Leaves the label to screen readers.
 * @property {Children} [hint]
 * @property {string} [error]
 * @property {string} value
 * @property {(value: string) => void} onChange
 */

/** @param {FieldProps & {tag: string, mono?: boolean, children?: Children}} props */
function Field({ tag, label, hideLabel, hint, error, mono, onChange, children, ...rest }) {
  const id = useId();
  const note = error || hint;
  return html`<div class="field">
    <label for=${id} class=${hideLabel ? 'visually-hidden' : undefined}>${label}</label>
    <${tag} id=${id} class=${classes('control', mono && 'mono')} aria-invalid=${error ? true : undefined}
      aria-describedby=${note ? `${id}-note` : undefined}
      onInput=${(/** @type {Typed} */ event) => onChange(event.currentTarget.value)} ...${rest}>${children}<//>
    ${note && html`<p id="${id}-note" class=${error ? 'field-error' : 'field-hint'}>${error ? withCode(error) : hint}</p>`}
  </div>`;
}

/** @param {FieldProps & {mono?: boolean}} props */
export const TextField = (props) => html`<${Field} tag="input" autocomplete="off" ...${props} />`;

/** @param {FieldProps & {mono?: boolean}} props */
export const TextArea = (props) => html`<${Field} tag="textarea" rows="4" ...${props} />`;

/** @param {FieldProps & {options: {value: string, label: string}[]}} props */
export const Select = ({ options, ...props }) => html`<${Field} tag="select" ...${props}>
  ${options.map(({ value, label }) => html`<option value=${value}>${label}</option>`)}
<//>`;

/** @param {FieldProps} props */
export const SearchField = (props) => html`<div class="search-field">
  <${Icon} name="search" /><${TextField} type="search" hideLabel placeholder=${props.label} ...${props} />
</div>`;

/** @param {{label: Children, checked: boolean, onChange: (checked: boolean) => void}} props */
export const Checkbox = ({ label, onChange, ...rest }) => html`<label class="checkbox">
  <input type="checkbox" onChange=${(/** @type {Typed} */ event) => onChange(event.currentTarget.checked)} ...${rest} />
  <span>${label}</span>
</label>`;

/**
 * Submits once at a time, and shows a failure above its actions.
 * @param {{onSubmit: () => unknown, actions: (busy: boolean) => Children, children: Children}} props
 */
export function Form({ onSubmit, actions, children }) {
  const [busy, setBusy] = useState(false);
  const [failure, setFailure] = useState('');
  const submit = async (/** @type {Event} */ event) => {
    event.preventDefault();
    if (busy) return;
    setBusy(true);
    setFailure('');
    try {
      await onSubmit();
    } catch (error) {
      setFailure(/** @type {Error} */ (error).message);
    }
    setBusy(false);
  };
  return html`<form class="stack" onSubmit=${submit}>
    ${children}
    ${failure && html`<${Notice} tone="bad">${failure}<//>`}
    <div class="form-actions">${actions(busy)}</div>
  </form>`;
}
