import { showValue } from '../../../core/format.js';
import { useLoad } from '../../../core/hooks.js';
import { language, t } from '../../../core/i18n.js';
import { isDark } from '../../../core/theme.js';
import { html, useLayoutEffect, useRef } from '../../../core/ui.js';
import { Failed } from '../../../parts/states.js';
import { heightOf, optionsOf, seriesToken } from './chart-options.js';

/** @typedef {import('./chart-data.js').Plot} Plot */

/** @param {{plots: Plot[], isCut: boolean}} props */
export const Charts = ({ plots, isCut }) => html`<div class="stack result-body">
  ${plots.map((plot) => html`<figure class="plot ${plot.kind}">
    <figcaption>
      <b>${plot.title}${plot.format?.unit && html`<span class="faint"> · ${plot.format.unit}</span>`}</b>
      ${plot.series.length > 1 && plot.series.map((one, at) => html`<span class="row muted">
        <${Swatch} token=${seriesToken(at, one)} /><span class="ellipsis">${one.name}</span>
      </span>`)}
    </figcaption>
    <${Canvas} plot=${plot} />
    ${plot.kind === 'pie' && html`<${Slices} plot=${plot} />`}
  </figure>`)}
  ${isCut && html`<p class="faint text-sm">
    ${t('The chart shows only the first groups. The table has them all.', '图表只显示前几组，完整数据见表格。')}
  </p>`}
</div>`;

/** @param {{token: string}} props */
const Swatch = ({ token }) => html`<i class="swatch" style=${{ background: `var(${token})` }} />`;

/** @param {{plot: Plot}} props */
const Slices = ({ plot: { labels, series, format, shares } }) => html`<ul class="plain-list slices">
  ${labels.map((label, at) => html`<li class="row">
    <${Swatch} token=${seriesToken(at)} /><span class="grow ellipsis">${label}</span>
    <span class="numeric muted">${showValue(series[0].values[at], format)}</span>
    ${shares && html`<b class="numeric">${shares[at]}</b>`}
  </li>`)}
</ul>`;

/** @param {{plot: Plot}} props */
function Canvas({ plot }) {
  const element = useRef(/** @type {HTMLElement | null} */ (null));
  const library = useLoad(() => import('../../../vendor/echarts.js'), []);
  useLayoutEffect(() => {
    const host = element.current;
    if (!host || !library.data) return undefined;
    const chart = library.data.init(host);
    let drawnWidth = 0;
    const observer = new ResizeObserver(() => {
      if (host.clientWidth === drawnWidth) return;
      drawnWidth = host.clientWidth;
      chart.resize();
      chart.setOption(optionsOf(plot, drawnWidth));
    });
    observer.observe(host);
    return () => {
      observer.disconnect();
      chart.dispose();
    };
  }, [library.data, plot, isDark.use(), language.use()]);
  if (library.error) return html`<${Failed} error=${library.error} />`;
  const label = t(`Chart of ${plot.title}. The table has its figures.`, `${plot.title}的图表，具体数字见表格。`);
  return html`<div class="plot-canvas" ref=${element} role="img" aria-label=${label} style=${{ height: heightOf(plot) }} />`;
}
