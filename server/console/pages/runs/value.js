// Any JSON as a tree. Only what is unfolded is drawn, a page at a time.

import { t } from '../../core/i18n.js';
import { isNumber } from '../../core/json.js';
import { classes, html, useState } from '../../core/ui.js';
import { Button, copy } from '../../parts/button.js';
import { Icon } from '../../parts/icon.js';

const PAGE = 40;
const ONE_LINE = 56;
const LONGEST_PREVIEW = 120;
const LONGEST_TEXT = 600;
/** A node with more children than this waits to be unfolded. */
const MOST_UNFOLDED = 12;

/** @type {(value: unknown) => value is Record<string, unknown>} */
const isBranch = (value) => typeof value === 'object' && value !== null && !isNumber(value);

/**
 * The value on one line, cut off soon after `room` characters, so that its size does not matter.
 * @param {unknown} value
 * @param {number} room
 * @returns {string}
 */
function preview(value, room = LONGEST_PREVIEW) {
  if (typeof value === 'string') return JSON.stringify(value.slice(0, Math.max(0, room) + 1));
  if (!isBranch(value)) return String(value);
  const isList = Array.isArray(value);
  let text = '';
  for (const key of isList ? value.keys() : Object.keys(value)) {
    if (text.length > room) return `${isList ? '[' : '{'}${text}…`;
    text += `${text && ', '}${isList ? '' : `${key}: `}${preview(value[key], room - text.length - 1)}`;
  }
  return isList ? `[${text}]` : `{${text}}`;
}

/**
 * @param {object} props
 * @param {unknown} props.value
 * @param {number} [props.open] How many levels begin unfolded.
 * @param {string[]} [props.changed] JSON pointers to mark.
 * @param {boolean} [props.framed] Puts it in a box, with a button that copies it.
 */
export function Value({ value, open = 1, changed = [], framed }) {
  const copyAll = () => copy(JSON.stringify(value, null, 2));
  return html`<div class=${classes('value', framed && 'framed')}>
    ${framed && html`<${Button} kind="quiet" small icon="copy" label=${t('Copy as JSON', '复制为 JSON')} onClick=${copyAll} />`}
    ${isBranch(value) && Object.keys(value).length && (framed || !Array.isArray(value) || preview(value).length > ONE_LINE)
      ? html`<${Children} value=${value} pointer="" open=${open - 1} changed=${changed} />` : html`<${Leaf} value=${value} />`}
  </div>`;
}

/** @typedef {{pointer: string, open: number, changed: string[]}} Place */

/** @param {Place & {value: Record<string, unknown>}} props */
function Children({ value, pointer, open, changed }) {
  const [shown, setShown] = useState(PAGE);
  const keys = Object.keys(value);
  return html`
    ${keys.slice(0, shown).map((key) => html`<${Entry} key=${key} name=${key} value=${value[key]} open=${open} changed=${changed}
      pointer="${pointer}/${key.replaceAll('~', '~0').replaceAll('/', '~1')}" />`)}
    <${More} left=${keys.length - shown} onClick=${() => setShown(shown * 3)} />`;
}

/** @param {Place & {name: string, value: unknown}} props */
function Entry({ name, value, pointer, open, changed }) {
  const size = isBranch(value) ? Object.keys(value).length : 0;
  const [isOpen, setOpen] = useState(open > 0 && size <= MOST_UNFOLDED);
  const isChanged = changed.some((at) => at === pointer || at.startsWith(`${pointer}/`));
  const line = classes('value-line', isChanged && 'changed');
  const label = html`<span class="code-key">${name}</span>${isChanged && html`<span class="visually-hidden">${t('changed', '有变化')}</span>`}`;
  const text = size ? preview(value) : '';
  if (!isBranch(value) || text.length <= ONE_LINE) return html`<div class=${line}>${label}<${Leaf} value=${value} /></div>`;
  return html`
    <button type="button" class=${line} aria-expanded=${isOpen} onClick=${() => setOpen(!isOpen)}>
      <${Icon} name="chevron-right" size=${12} class="chevron" />${label}
      <span class="ellipsis faint">${Array.isArray(value) && `(${size.toLocaleString('en')}) `}${!isOpen && text}</span>
    </button>
    ${isOpen && html`<div class="value-children"><${Children} value=${value} pointer=${pointer} open=${open - 1} changed=${changed} /></div>`}`;
}

/** @param {{value: unknown}} props */
function Leaf({ value }) {
  const [isWhole, setWhole] = useState(false);
  if (typeof value !== 'string') {
    return html`<span class=${isBranch(value) ? undefined : isNumber(value) ? 'code-number' : 'code-keyword'}>${preview(value)}</span>`;
  }
  if (isWhole || value.length <= LONGEST_TEXT) return html`<span class="code-string">"${value}"</span>`;
  return html`<span class="code-string">"${value.slice(0, LONGEST_TEXT)}…
    <${More} left=${value.length - LONGEST_TEXT} onClick=${() => setWhole(true)} /></span>`;
}

/** @param {{left: number, onClick: () => void}} props */
export const More = ({ left, onClick }) => left > 0 && html`<button type="button" class="value-more" onClick=${onClick}>
  ${t(`${left.toLocaleString('en')} more…`, `还有 ${left.toLocaleString('en')} 项…`)}
</button>`;
