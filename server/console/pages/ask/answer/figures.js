import { showValue } from '../../../core/format.js';
import { html } from '../../../core/ui.js';
import { Badge } from '../../../parts/badge.js';

/**
 * A result of one row, as a card for each metric with what is derived from it.
 * @param {{result: import('../types.js').Rows}} props
 */
export function Figures({ result: { columns, rows: [row] } }) {
  const cells = columns.map((column, at) => ({ ...column, value: row[at], shown: showValue(row[at], column.format) }));
  const subject = cells.filter(({ kind }) => kind === 'time' || kind === 'dimension').map(({ shown }) => shown);
  const cards = cells.flatMap((cell, at) => {
    if (cell.kind !== 'metric') return [];
    const end = cells.findIndex((later, place) => place > at && later.kind !== 'derived');
    const derived = cells.slice(at + 1, end < 0 ? undefined : end);
    const growth = derived.find(({ name, value }) => name === `${cell.name}_growth` && value != null);
    const unit = cell.format?.unit && cell.shown.endsWith(` ${cell.format.unit}`) ? ` ${cell.format.unit}` : '';
    const change = Number(derived.find(({ name }) => name === `${cell.name}_change`)?.value ?? growth?.value);
    // A rise is not always good, so it has an arrow and no colour.
    return html`<div class="figure">
      <p class="muted text-sm">${[cell.title, ...subject].join(' · ')}</p>
      <div class="row wrap">
        <p class="figure-value">${cell.shown.slice(0, cell.shown.length - unit.length)}<span>${unit}</span></p>
        ${growth && html`<${Badge} title=${growth.title} icon=${change < 0 ? 'trending-down' : change > 0 ? 'trending-up' : 'minus'}>
          ${growth.shown}
        <//>`}
      </div>
      ${derived.length > 0 && html`<dl class="figure-more">
        ${derived.map((it) => it !== growth && html`<div><dt>${it.title}</dt><dd>${it.shown}</dd></div>`)}
      </dl>`}
    </div>`;
  });
  return html`<div class="figures result-body">${cards}</div>`;
}
