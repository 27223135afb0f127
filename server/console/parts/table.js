import { compareValues, showValue } from '../core/format.js';
import { useVisibleRows } from '../core/hooks.js';
import { t } from '../core/i18n.js';
import { Store } from '../core/store.js';
import { classes, html, useLayoutEffect, useMemo, useRef, useState } from '../core/ui.js';
import { Icon } from './icon.js';

/**
 * @typedef {object} TableColumn
 * @property {string} title
 * @property {(row: any) => unknown} value What it is sorted by, and shown without `render`.
 * @property {(row: any) => import('../core/ui.js').Children} [render]
 * @property {import('../core/format.js').Format} [format]
 * @property {boolean} [numeric] Aligns it to the right, as a format does.
 * @property {number} [width] In pixels. By default it is taken from the values.
 * @property {boolean} [yields] Its text may be cut short, so it narrows before the table scrolls.
 * @property {boolean} [sortable]
 * @property {boolean} [minor] On a phone it is left out, and the other columns share the screen.
 * @property {string} [blank] What stands for a missing value, in place of "(none)".
 */
/** @typedef {{at: number, descending: boolean} | null} Order */

const ROW_HEIGHT = 36;
const MEASURED_ROWS = 200;
const NARROWEST_YIELDING = 120;

const phone = matchMedia('(width < 600px)');
const isPhone = new Store(phone.matches);
phone.addEventListener('change', () => isPhone.set(phone.matches));

/**
 * The columns of a reply, whose rows are arrays.
 * @param {{title: string, format?: import('../core/format.js').Format}[]} columns
 * @returns {TableColumn[]}
 */
export const resultColumns = (columns) =>
  columns.map(({ title, format }, at) => ({ title, format, value: (row) => row[at] }));

/** @type {(column: TableColumn) => TableColumn} */
export const minor = (column) => ({ ...column, minor: true });

/**
 * A sortable table that draws only the rows in view.
 * @param {object} props
 * @param {string} props.label
 * @param {TableColumn[]} props.columns
 * @param {any[]} props.rows
 * @param {number | string} [props.maxHeight]
 * @param {(row: any) => void} [props.onRowClick] Also put a link or a button in the row, for the keyboard.
 * @param {(row: any) => boolean} [props.isSelected]
 */
export function Table({ label, columns: all, rows, maxHeight = 11.5 * ROW_HEIGHT, onRowClick, isSelected }) {
  const isFitted = isPhone.use() && all.some((column) => column.minor);
  const columns = isFitted ? all.filter((column) => !column.minor) : all;
  const scroller = useRef(/** @type {HTMLElement | null} */ (null));
  const [order, setOrder] = useState(/** @type {Order} */ (null));
  const sorted = useMemo(() => sort(rows, all, order), [rows, order]);
  const titles = columns.map((column) => column.title).join();
  const wanted = useMemo(() => columns.map((column) => column.width ?? widthOf(column, rows)), [rows, titles]);
  const widths = narrowed(columns, wanted, useWidth(scroller));
  const { first, end } = useVisibleRows(scroller, rows.length, ROW_HEIGHT);
  const total = sumOf(widths);
  // Where it is fitted, the first column and those that yield share what the others leave.
  const share = (/** @type {number} */ width, /** @type {number} */ at) =>
    (!isFitted ? `${(100 * width) / total}%` : at && !columns[at].yields ? width : 'auto');
  const spacer = (/** @type {number} */ count) =>
    count > 0 && html`<tr aria-hidden="true" style=${{ height: count * ROW_HEIGHT }}></tr>`;
  const click = (/** @type {any} */ row) => (/** @type {{target: Element}} */ event) =>
    event.target.closest('a, button, input, [popover]') || onRowClick?.(row);

  return html`<div class="table" ref=${scroller} style=${{ maxHeight }} tabindex="0" role="group" aria-label=${label}>
    <table aria-label=${label} aria-rowcount=${rows.length + 1} style=${{ minWidth: isFitted ? undefined : total }}>
      <colgroup>${widths.map((width, at) => html`<col style=${{ width: share(width, at) }} />`)}</colgroup>
      <thead><tr aria-rowindex="1">
        ${columns.map((column) => html`<${Heading} column=${column} at=${all.indexOf(column)} order=${order} onOrder=${setOrder} />`)}
      </tr></thead>
      <tbody>
        ${spacer(first)}
        ${sorted.slice(first, end).map((row, at) => html`<tr key=${first + at} aria-rowindex=${first + at + 2}
          class=${classes(onRowClick && 'clickable', isSelected?.(row) && 'selected')} onClick=${onRowClick && click(row)}>
          ${columns.map((column) => cell(column, row))}
        </tr>`)}
        ${spacer(rows.length - end)}
      </tbody>
    </table>
    ${rows.length === 0 && html`<p class="table-empty">${t('No rows', '没有数据')}</p>`}
  </div>`;
}

const sumOf = (/** @type {number[]} */ numbers) => numbers.reduce((sum, number) => sum + number, 0);

/** @param {{current: HTMLElement | null}} scroller */
function useWidth(scroller) {
  const [width, setWidth] = useState(Infinity);
  useLayoutEffect(() => {
    const element = /** @type {HTMLElement} */ (scroller.current);
    // `clientWidth` may be rounded up, which would leave a fraction of a pixel to scroll.
    const measure = () => setWidth(element.clientWidth - 1);
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    measure();
    return () => observer.disconnect();
  }, []);
  return width;
}

/**
 * Takes what does not fit from the columns that yield.
 * @param {TableColumn[]} columns
 * @param {number[]} widths
 * @param {number} room
 */
function narrowed(columns, widths, room) {
  const spare = widths.map((width, at) => (columns[at].yields ? Math.max(0, width - NARROWEST_YIELDING) : 0));
  const taken = Math.min(1, Math.max(0, sumOf(widths) - room) / (sumOf(spare) || 1));
  return widths.map((width, at) => width - taken * spare[at]);
}

const isNumeric = (/** @type {TableColumn} */ column) => column.numeric ?? Boolean(column.format);

/** @param {{column: TableColumn, at: number, order: Order, onOrder: (order: Order) => void}} props */
function Heading({ column, at, order, onOrder }) {
  const numeric = isNumeric(column);
  const own = order?.at === at ? order : null;
  // Figures begin with the largest. A third click restores the rows' own order.
  const next = !own ? { at, descending: numeric } : own.descending === numeric ? { at, descending: !numeric } : null;
  return html`<th scope="col" class=${classes(numeric && 'numeric')}
    aria-sort=${own ? (own.descending ? 'descending' : 'ascending') : undefined}>
    ${column.sortable === false ? column.title : html`<button type="button" title=${column.title} onClick=${() => onOrder(next)}>
      <span>${column.title}</span>
      <${Icon} name=${own ? (own.descending ? 'arrow-down' : 'arrow-up') : 'chevrons-up-down'} size=${12} />
    </button>`}
  </th>`;
}

/**
 * @param {TableColumn} column
 * @param {any} row
 */
function cell(column, row) {
  const alignment = isNumeric(column) && 'numeric';
  if (column.render) return html`<td class=${classes(alignment)}>${column.render(row)}</td>`;
  const value = column.value(row);
  const text = (value == null && column.blank) || showValue(value, column.format);
  return html`<td class=${classes(alignment, value == null && 'faint')} title=${value == null ? undefined : String(value)}>${text}</td>`;
}

/**
 * Missing values come last in either direction.
 * @param {any[]} rows
 * @param {TableColumn[]} columns
 * @param {Order} order
 */
function sort(rows, columns, order) {
  if (!order || !columns[order.at]) return rows;
  const { value } = columns[order.at];
  return rows.toSorted((one, other) => {
    const [a, b] = [value(one), value(other)];
    if (a == null || b == null) return Number(a == null) - Number(b == null);
    return order.descending ? compareValues(b, a) : compareValues(a, b);
  });
}

/**
 * Widths are fixed, so that they do not jump in scrolling. A figure is never cut, so its extremes count too.
 * @param {TableColumn} column
 * @param {any[]} rows
 */
function widthOf(column, rows) {
  const measure = (/** @type {string} */ text) => 8 * text.length + 6 * (text.match(/[\u2e80-\uffef]/g)?.length ?? 0);
  const values = rows.slice(0, MEASURED_ROWS).map(column.value);
  if (isNumeric(column) && rows.length > MEASURED_ROWS) {
    const all = rows.map(column.value).filter((value) => value != null).sort((a, b) => Number(a) - Number(b));
    values.push(all[0], all.at(-1));
  }
  const widest = Math.max(0, ...values.map((value) => measure(showValue(value, column.format))));
  // A long title takes two lines.
  const title = Math.min(measure(column.title), Math.max(100, measure(column.title) * 0.55), 200) + 8;
  return 28 + Math.max(Math.min(widest, isNumeric(column) ? 480 : 300), title, 32);
}
