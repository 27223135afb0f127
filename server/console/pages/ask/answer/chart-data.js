// Turns a result into the series of one or more plots. It draws nothing.

import { showValue } from '../../../core/format.js';

/** @typedef {import('../types.js').Column} Column */
/** @typedef {{name: string, values: unknown[], isEarlier?: boolean}} Series */
/** @typedef {{kind: string, title: string, format: Column['format'], labels: string[], series: Series[], isTime: boolean, shares?: string[]}} Plot */

const MOST_BARS = 24;
const MOST_SERIES = 10;

/**
 * Figures with different formats never share an axis. There are no plots where a chart would hide a row.
 * @param {import('../types.js').Rows} result
 * @returns {{plots: Plot[], isCut: boolean}}
 */
export function plotsOf({ columns, rows, chart }) {
  const place = (/** @type {string | undefined} */ name) => columns.findIndex((column) => column.name === name);
  const [x, by] = [place(chart?.x), place(chart?.series)];
  if (!chart || x < 0 || !['line', 'bar', 'pie'].includes(chart.kind)) return { plots: [], isCut: false };
  const label = (/** @type {any[]} */ row, /** @type {number} */ at) => showValue(row[at], columns[at].format);

  /** @type {[string, any[][]][]} The rows at each point of the axis. Two customers may share a name. */
  let points = by < 0 ? rows.map((row) => [label(row, x), [row]]) : [...Map.groupBy(rows, (row) => label(row, x))];
  if (chart.kind === 'line') {
    points.push(...(chart.gaps ?? []).map((gap) => /** @type {[string, any[][]]} */ ([gap, []])));
    points.sort(([a], [b]) => a.localeCompare(b, 'en', { numeric: true }));
  }
  const names = by < 0 ? [] : [...new Set(rows.map((row) => label(row, by)))];
  const repeats = (/** @type {any[][]} */ here) => new Set(here.map((row) => label(row, by))).size < here.length;
  if (by >= 0 && points.some(([, here]) => repeats(here))) return { plots: [], isCut: false };
  const mostPoints = chart.kind === 'line' ? Infinity : MOST_BARS;
  const isCut = points.length > mostPoints || names.length > MOST_SERIES;
  points = points.slice(0, mostPoints);

  /** @type {(at: number) => Series[]} */
  const seriesOf = (at) => {
    if (by >= 0) {
      const values = (/** @type {string} */ name) => points.map(([, here]) => here.find((row) => label(row, by) === name)?.[at]);
      return names.slice(0, MOST_SERIES).map((name) => ({ name, values: values(name) }));
    }
    const own = [at, place(`${columns[at].name}_earlier`)].filter((it) => it >= 0);
    return own.map((it) => ({ name: columns[it].title, values: points.map(([, [row]]) => row?.[it]), isEarlier: it !== at }));
  };
  const figures = chart.y.flatMap((name) => [place(name), place(`${name}_running_total`)]).filter((at) => at >= 0);
  // Counts have no unit to tell whether they are alike, and a running total dwarfs its steps.
  const axis = (/** @type {number} */ at) =>
    (by < 0 && columns[at].kind === 'metric' && (columns[at].format?.unit || columns[at].format?.type === 'percent')
      ? JSON.stringify(columns[at].format) : at);
  const share = place(`${chart.y[0]}_share`);
  const plots = [...Map.groupBy(figures, axis).values()].map((shared) => ({
    kind: chart.kind,
    title: shared.map((at) => columns[at].title).join(' · '),
    format: columns[shared[0]].format,
    labels: points.map(([name]) => name),
    series: shared.flatMap(seriesOf),
    isTime: columns[x].kind === 'time',
    shares: chart.kind === 'pie' && share >= 0 ? rows.map((row) => label(row, share)) : undefined,
  }));
  return { plots, isCut };
}
