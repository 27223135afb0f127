import { download } from '../../../core/api.js';
import { counted, language, t } from '../../../core/i18n.js';
import { html, useMemo, useState } from '../../../core/ui.js';
import { Button } from '../../../parts/button.js';
import { Dialog } from '../../../parts/dialog.js';
import { Menu } from '../../../parts/menu.js';
import { Table, resultColumns } from '../../../parts/table.js';
import { Segmented } from '../../../parts/tabs.js';
import { CauseTree, Waterfall } from './attribution.js';
import { plotsOf } from './chart-data.js';
import { Charts } from './chart.js';
import { Figures } from './figures.js';
import { LineageGraph, MOST_DRAWN } from './lineage.js';
import { Differences } from './reconciliation.js';

/** @typedef {import('../types.js').Rows & Partial<import('../types.js').Outcome>} Shown */

/**
 * Rows in the view that suits them, with the table one click away.
 * @param {{result: Shown, title: string, artifact?: string | null}} props With an artifact's id it can be exported.
 */
export function Result({ result, title, artifact }) {
  const charts = useMemo(() => plotsOf(result), [result, language.value]);
  const [chosen, setChosen] = useState('');
  const [isEnlarged, setEnlarged] = useState(false);
  if (!result.rows.length && !result.reconciliation) return null;
  const views = viewsOf(result, charts, title);
  // A chart that leaves rows out is not the first thing to show.
  const view = views.find(({ id }) => id === (chosen || (charts.isCut && 'table'))) ?? views[0];
  return html`<div class="result">
    <div class="result-head">
      ${views.length > 1 && html`<${Segmented} label=${t('View', '视图')} items=${views} value=${view.id} onChange=${setChosen} />`}
      <span class="grow faint text-sm">${counted(result.rows.length, 'row', '行')}</span>
      ${artifact && html`<${Export} artifact=${artifact} title=${title} hasDifferences=${result.reconciliation?.findings > 0} />`}
      <${Button} kind="quiet" small class="roomy" icon="maximize-2" label=${t('Enlarge', '放大')} onClick=${() => setEnlarged(true)} />
    </div>
    ${view.content}
    ${isEnlarged && html`<${Dialog} class="dialog enlarged" title=${title} onClose=${() => setEnlarged(false)}>
      ${viewsOf(result, charts, title).find(({ id }) => id === view.id)?.content}
    <//>`}
  </div>`;
}

/**
 * @param {Shown} result
 * @param {ReturnType<typeof plotsOf>} charts
 * @param {string} title
 */
function viewsOf(result, charts, title) {
  const { chart, attribution, lineage, reconciliation, columns, rows } = result;
  const views = [];
  if (chart?.kind === 'kpi') {
    views.push({ id: 'figures', icon: 'hash', label: t('Figure', '指标卡'), content: html`<${Figures} result=${result} />` });
  } else if (chart?.kind === 'waterfall') {
    const content = html`<div class="result-body"><${Waterfall} result=${result} /></div>`;
    views.push({ id: 'waterfall', icon: 'chart-column', label: t('Waterfall', '瀑布图'), content });
  } else if (charts.plots.length) {
    const icon = { line: 'chart-line', pie: 'chart-pie' }[charts.plots[0].kind] ?? 'chart-column';
    views.push({ id: 'chart', icon, label: t('Chart', '图表'), content: html`<${Charts} ...${charts} />` });
  }
  if (attribution) {
    const content = html`<div class="result-body"><${CauseTree} node=${attribution.tree} /></div>`;
    views.push({ id: 'tree', icon: 'git-branch', label: t('Tree', '归因树'), content });
  }
  if (lineage && lineage.nodes.length <= MOST_DRAWN) {
    views.push({ id: 'graph', icon: 'workflow', label: t('Graph', '血缘图'), content: html`<${LineageGraph} lineage=${lineage} />` });
  }
  const content = reconciliation
    ? html`<${Differences} result=${result} tally=${reconciliation} />`
    : html`<${Table} label=${title} columns=${resultColumns(columns)} rows=${rows} />`;
  return [...views, { id: 'table', icon: 'table', label: t('Table', '表格'), content }];
}

/** @param {string} title */
export const fileName = (title) => [...title.replace(/[^\p{L}\p{N}]+/gu, ' ').trim()].slice(0, 60).join('') || 'result';

/** @param {{artifact: string, title: string, hasDifferences: boolean}} props */
function Export({ artifact, title, hasDifferences }) {
  const name = fileName(title);
  const formats = [['xlsx', 'Excel', 'file-spreadsheet'], ['csv', 'CSV', 'file-text'], ['json', 'JSON', 'braces']];
  const items = formats.map(([format, label, icon]) => ({
    label,
    icon,
    onSelect: () => download(`/api/artifacts/${artifact}/export`, `${name}.${format}`, { format }),
  }));
  const everything = hasDifferences && {
    label: t('Every difference, as CSV', '全部差异（CSV）'),
    icon: 'scale',
    onSelect: () => download(`/api/runs/${artifact}/differences.csv`, `${name}.csv`),
  };
  return html`<${Menu} icon="download" label=${t('Export', '导出')} items=${[...items, everything]}>
    <span class="roomy">${t('Export', '导出')}</span>
  <//>`;
}
