// What ECharts is told. Every formatter is a function, since a string would be read as a template.

import { showValue } from '../../../core/format.js';
import { locale } from '../../../core/i18n.js';
import { colourOf } from '../../../core/theme.js';
import { html, render } from '../../../core/ui.js';

/** @typedef {import('./chart-data.js').Plot} Plot */

const FEW_POINTS = 32;

/**
 * @param {number} at
 * @param {{isEarlier?: boolean}} [series]
 */
export const seriesToken = (at, series) => (series?.isEarlier ? '--series-earlier' : `--series-${(at % 10) + 1}`);

/** Names are easier to read beside bars than under them. */
export const liesFlat = (/** @type {Plot} */ plot) =>
  plot.kind === 'bar' && !plot.isTime && plot.labels.length * plot.series.length <= 48;

/** @param {Plot} plot */
export function heightOf(plot) {
  return liesFlat(plot) ? 32 + plot.labels.length * (16 + 16 * plot.series.length) : 260;
}

/**
 * @param {Plot} plot
 * @param {number} width
 */
export function optionsOf(plot, width) {
  return {
    animation: !matchMedia('(prefers-reduced-motion: reduce)').matches,
    animationDuration: 350,
    textStyle: { fontFamily: getComputedStyle(document.body).fontFamily },
    tooltip: {
      trigger: plot.kind === 'pie' ? 'item' : 'axis',
      confine: true,
      padding: 0,
      borderWidth: 0,
      backgroundColor: 'transparent',
      extraCssText: 'box-shadow: none',
      axisPointer: {
        type: plot.kind === 'line' ? 'line' : 'shadow',
        lineStyle: { color: colourOf('--line-strong') },
        shadowStyle: { color: colourOf('--hover') },
      },
      formatter: (/** @type {any} */ points) => tooltip(plot, [points].flat()[0].dataIndex),
    },
    ...(plot.kind === 'pie' ? pie(plot) : cartesian(plot, width)),
  };
}

/**
 * An element, and never a string, which ECharts would treat as markup.
 * @param {Plot} plot
 * @param {number} at
 */
function tooltip({ kind, labels, series, format }, at) {
  const element = Object.assign(document.createElement('div'), { className: 'plot-tooltip' });
  render(html`<b>${labels[at]}</b>${series.map((one, place) => html`<div class="row">
    <i class="swatch" style=${{ background: `var(${seriesToken(kind === 'pie' ? at : place, one)})` }} />
    <span class="grow ellipsis muted">${one.name}</span><span class="numeric">${showValue(one.values[at], format)}</span>
  </div>`)}`, element);
  return element;
}

const plotted = (/** @type {unknown} */ value) => (value == null ? null : Number(value));

/** @param {Plot} plot */
function pie({ series: [{ values }] }) {
  const data = values.map((value, at) => ({ value: plotted(value), itemStyle: { color: colourOf(seriesToken(at)) } }));
  const itemStyle = { borderColor: colourOf('--surface'), borderWidth: 2, borderRadius: 4 };
  return { series: [{ type: 'pie', radius: ['56%', '88%'], label: { show: false }, itemStyle, data }] };
}

/**
 * @param {Plot} plot
 * @param {number} width
 */
function cartesian(plot, width) {
  const { kind, labels, series, format } = plot;
  const [flat, text] = [liesFlat(plot), { color: colourOf('--faint'), fontSize: 11 }];
  const isPercent = format?.type === 'percent';
  const tick = new Intl.NumberFormat(locale(), { style: isPercent ? 'percent' : 'decimal', notation: 'compact', maximumSignificantDigits: 4 });
  const names = {
    type: 'category',
    data: labels,
    inverse: flat,
    boundaryGap: kind === 'bar',
    axisTick: { show: false },
    axisLine: { lineStyle: { color: colourOf('--line-strong') } },
    axisLabel: flat
      ? { color: colourOf('--muted'), fontSize: 12, interval: 0, width: width * 0.3, overflow: 'truncate' }
      : { ...text, hideOverlap: true, margin: 12 },
  };
  const figures = {
    type: 'value',
    // A bar or a filled area must start at zero. Lines that are compared need not.
    scale: kind === 'line' && series.length > 1,
    splitNumber: width < 500 ? 3 : 4,
    minInterval: format?.type === 'integer' ? 1 : 0,
    splitLine: { lineStyle: { color: colourOf('--line') } },
    axisLabel: { ...text, hideOverlap: true, formatter: (/** @type {number} */ value) => tick.format(value / (format?.scale ?? 1)) },
  };
  const shown = (/** @type {unknown} */ value) => showValue(value, format && { ...format, unit: undefined });
  const longest = flat ? Math.max(...series.flatMap((one) => one.values.map((value) => shown(value).length))) : 0;
  // A line's last name is centred on the grid's edge, and ECharts does not always leave room for it.
  const overhang = kind === 'line' ? Math.min(40, 3.5 * String(labels.at(-1)).length) : 0;
  return {
    grid: { left: 4, right: Math.max(12 + 6.5 * longest, overhang), top: flat ? 2 : 12, bottom: 4, outerBoundsMode: 'auto', outerBounds: { left: 2, right: 2, top: 2, bottom: 2 } },
    xAxis: flat ? figures : names,
    yAxis: flat ? names : figures,
    series: series.map((one, at) => {
      const color = colourOf(seriesToken(at, one));
      const common = { type: kind, color, emphasis: { disabled: true } };
      if (kind === 'bar') {
        const formatter = (/** @type {{dataIndex: number}} */ { dataIndex }) => shown(one.values[dataIndex]);
        const label = { show: flat, position: 'right', color: colourOf('--muted'), backgroundColor: colourOf('--surface'), fontSize: 11, formatter };
        return { ...common, data: one.values.map(plotted), barMaxWidth: flat ? 18 : 32, barGap: '12%', itemStyle: { borderRadius: 3 }, label };
      }
      // A point between two gaps has no line, so it always keeps its dot.
      const hasDot = (/** @type {number} */ point) =>
        labels.length * series.length <= FEW_POINTS || (one.values[point - 1] == null && one.values[point + 1] == null);
      return {
        ...common,
        data: one.values.map((value, point) => (hasDot(point) ? { value: plotted(value), symbol: 'circle' } : plotted(value))),
        symbol: 'none',
        symbolSize: 6,
        showAllSymbol: true,
        lineStyle: { width: 2, type: one.isEarlier ? 'dashed' : 'solid' },
        areaStyle: series.length === 1 ? { opacity: 0.07 } : undefined,
      };
    }),
  };
}
