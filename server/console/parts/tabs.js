import { html, useId } from '../core/ui.js';
import { Icon } from './icon.js';

/**
 * @typedef {object} Choices
 * @property {string} label
 * @property {{id: string, label: string, icon?: import('./icon.js').IconName, count?: number}[]} items
 * @property {string} value
 * @property {(id: string) => void} onChange
 */

/**
 * Moves the focus among `items` for the arrow keys, Home and End, and gives the one that it reached.
 * @param {KeyboardEvent} event
 * @param {string} items A selector.
 */
export function moveFocus(event, items, [back, forward] = ['ArrowLeft', 'ArrowRight']) {
  const all = [.../** @type {HTMLElement} */ (event.currentTarget).querySelectorAll(items)];
  const at = all.findIndex((item) => item === document.activeElement);
  const to = { [back]: Math.max(at, 0) - 1, [forward]: (at + 1) % all.length, Home: 0, End: -1 }[event.key];
  if (to === undefined) return undefined;
  event.preventDefault();
  event.stopPropagation();
  const reached = /** @type {HTMLElement | undefined} */ (all.at(to));
  reached?.focus();
  return reached;
}

const chooseByKey = (/** @type {KeyboardEvent} */ event) => moveFocus(event, 'button')?.click();

/** @param {Choices['items'][number]} item */
const content = ({ icon, label, count }) => html`
  ${icon && html`<${Icon} name=${icon} size=${14} />`}${label}
  ${count !== undefined && html`<span class="count">${count.toLocaleString('en')}</span>`}`;

/** @param {Choices & {children?: import('../core/ui.js').Children}} props The children are the chosen tab's panel. */
export function Tabs({ label, items, value, onChange, children }) {
  const id = useId();
  return html`
    <div class="tabs" role="tablist" aria-label=${label} onKeyDown=${chooseByKey}>
      ${items.map((item) => html`<button type="button" role="tab" id="${id}-${item.id}" key=${item.id}
        aria-selected=${item.id === value} tabindex=${item.id === value ? 0 : -1}
        onClick=${() => onChange(item.id)}>${content(item)}</button>`)}
    </div>
    ${children && html`<div class="tab-panel" role="tabpanel" aria-labelledby="${id}-${value}">${children}</div>`}`;
}

/** @param {Choices} props */
export const Segmented = ({ label, items, value, onChange }) => html`
  <div class="segmented" role="radiogroup" aria-label=${label} onKeyDown=${chooseByKey}>
    ${items.map((item) => html`<button type="button" role="radio" key=${item.id} aria-checked=${item.id === value}
      tabindex=${item.id === value ? 0 : -1} onClick=${() => onChange(item.id)}>${content(item)}</button>`)}
  </div>`;
