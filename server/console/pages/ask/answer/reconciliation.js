import { t } from '../../../core/i18n.js';
import { html, useMemo, useState } from '../../../core/ui.js';
import { Badge } from '../../../parts/badge.js';
import { Table, resultColumns } from '../../../parts/table.js';

/** Each count, with the codes of the rows that it counts. */
const kindsOfFinding = () => [
  { count: 'different', codes: ['different'], label: t('Different', '数值不一致'), tone: 'bad' },
  { count: 'broken', codes: [], label: t('Break a rule', '违反规则'), tone: 'bad' },
  { count: 'only_left', codes: ['only_left'], label: t('Left only', '仅左侧有'), tone: 'warn' },
  { count: 'only_right', codes: ['only_right'], label: t('Right only', '仅右侧有'), tone: 'warn' },
  { count: 'duplicate_keys', codes: ['duplicate_left', 'duplicate_right'], label: t('Repeated', '键重复'), tone: 'violet' },
  { count: 'null_keys', codes: ['null_key_left', 'null_key_right'], label: t('No key', '键为空'), tone: 'neutral' },
];

/**
 * The exact counts, each of which filters the table of differences.
 * @param {{result: import('../types.js').Rows, tally: Record<string, any>}} props
 */
export function Differences({ result, tally }) {
  const [chosen, setChosen] = useState('');
  const kinds = kindsOfFinding();
  // Any other code is a rule's id.
  const kindOf = (/** @type {string} */ code) => kinds.find(({ codes }) => codes.some((it) => it === code)) ?? kinds[1];
  const codes = useMemo(() => new Map(result.rows.map((row, at) => [row, tally.kinds[at]])), [result]);
  const rows = useMemo(() => result.rows.filter((row) => !chosen || kindOf(codes.get(row)).count === chosen), [result, chosen]);
  const columns = resultColumns(result.columns).map((column, at) => {
    const { name, kind } = result.columns[at];
    const badge = (/** @type {any[]} */ row) => html`<${Badge} tone=${kindOf(codes.get(row)).tone}>${row[at]}<//>`;
    return { ...column, numeric: kind === 'metric', blank: '–', render: name === 'finding' ? badge : undefined };
  });
  const tile = (/** @type {string} */ count, /** @type {string} */ label) =>
    html`<b>${tally[count].toLocaleString('en')}</b><span>${label}</span>`;
  return html`
    <div class="tally result-body">
      <div class="tone-good">${tile('matched', t('Agree', '一致'))}</div>
      ${kinds.map(({ count, label, tone }) => tally[count] > 0 && html`<button type="button" class="tone-${tone}"
        aria-pressed=${chosen === count} onClick=${() => setChosen(chosen === count ? '' : count)}>${tile(count, label)}</button>`)}
      ${tally.unchecked > 0 && html`<div class="tone-neutral">${tile('unchecked', t('Not checked', '未检查'))}</div>`}
    </div>
    ${result.rows.length > 0 && html`<${Table} label=${t('Differences', '差异')} columns=${columns} rows=${rows} />`}`;
}
