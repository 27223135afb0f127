import { showValue } from '../../../core/format.js';
import { html, useState } from '../../../core/ui.js';
import { Icon } from '../../../parts/icon.js';

/** @typedef {import('../types.js').Cause} Cause */

/**
 * Each row but the last is a step, from the last row's `earlier` to its `current`.
 * @param {{result: import('../types.js').Rows}} props
 */
export function Waterfall({ result: { columns, rows } }) {
  const place = (/** @type {string} */ name) => columns.findIndex((column) => column.name === name);
  const [contribution, total] = [place('contribution'), rows[rows.length - 1]];
  const whole = (/** @type {number} */ at) =>
    ({ label: columns[at].title, from: 0, to: Number(total[at]), shown: showValue(total[at], columns[at].format), kind: 'whole' });
  const bars = [whole(place('earlier'))];
  for (const row of rows.slice(0, -1)) {
    const [from, step] = [bars[bars.length - 1].to, Number(row[contribution])];
    const shown = (step > 0 ? '+' : '') + showValue(row[contribution], columns[contribution].format);
    bars.push({ label: showValue(row[0]), from, to: from + step, shown, kind: step < 0 ? 'fall' : 'rise' });
  }
  bars.push(whole(place('current')));
  const ends = bars.flatMap(({ from, to }) => [from, to]);
  const [low, high] = [Math.min(...ends), Math.max(...ends)];
  const percent = (/** @type {number} */ length) => `${(100 * length) / (high - low || 1)}%`;
  return html`<ol class="plain-list waterfall">
    ${bars.map(({ label, from, to, shown, kind }) => html`<li class=${kind}>
      <span class="waterfall-label">${label}</span>
      <span class="waterfall-track">
        <i style=${{ left: percent(Math.min(from, to) - low), width: percent(Math.abs(to - from)) }} />
        <u style=${{ left: percent(to - low) }} />
      </span>
      <span class="numeric">${shown}</span>
    </li>`)}
  </ol>`;
}

/** @param {{node: Cause, depth?: number}} props */
export function CauseTree({ node, depth = 0 }) {
  const [open, setOpen] = useState(depth < 2);
  const line = html`<span class="grow"><b>${node.label}</b><span class="cause-figures">${node.text}</span></span>`;
  if (!node.splits?.length) {
    return html`<div class="cause"><i class="cause-dot ${node.contribution < 0 ? 'fall' : 'rise'}" />${line}</div>`;
  }
  return html`
    <button type="button" class="cause" aria-expanded=${open} onClick=${() => setOpen(!open)}>
      <${Icon} name="chevron-right" size=${14} class="chevron" />${line}
    </button>
    ${open && node.splits.map((split) => html`<div class="cause-split">
      <p>${split.label}</p>
      <ul class="plain-list">${split.parts.map((part) => html`<li><${CauseTree} node=${part} depth=${depth + 1} /></li>`)}</ul>
    </div>`)}`;
}
