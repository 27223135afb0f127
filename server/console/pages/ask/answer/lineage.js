import { t } from '../../../core/i18n.js';
import { html, useEffect, useRef, useState } from '../../../core/ui.js';
import { Graph } from '../../../parts/graph.js';
import { Facts } from '../../../parts/layout.js';

/** @typedef {import('../types.js').Origin} Origin */

/** A larger trace reads better as a table. */
export const MOST_DRAWN = 150;

const idOf = (/** @type {Origin} */ { layer, owner, column }) => JSON.stringify([layer, owner, column]);

/** @param {string} layer */
const layerName = (layer) => ({
  table: t('table', '表'),
  dataset: t('dataset', '数据集'),
  metric: t('metric', '指标'),
  filter: t('filter', '筛选'),
  join: t('join', '关联'),
  role: t('role', '角色'),
})[layer] ?? layer;

/** @param {{lineage: import('../types.js').Lineage}} props */
export function LineageGraph({ lineage }) {
  const [selected, setSelected] = useState(idOf(lineage.start[0]));
  const element = useRef(/** @type {HTMLElement | null} */ (null));
  // The corner of a large graph may be empty, so it opens on what was asked about.
  useEffect(() => {
    const [frame, start] = ['.graph', '.selected'].map((part) => element.current?.querySelector(part));
    if (!frame || !start) return;
    const [outer, inner] = [frame.getBoundingClientRect(), start.getBoundingClientRect()];
    frame.scrollBy(inner.x - outer.x - (outer.width - inner.width) / 2, inner.y - outer.y - (outer.height - inner.height) / 2);
  }, []);
  const starts = new Set(lineage.start.map(idOf));
  const nodes = lineage.nodes.map((node) => ({
    id: idOf(node),
    label: node.column ?? node.owner,
    detail: node.column ? `${layerName(node.layer)} ${node.owner}` : layerName(node.layer),
    tone: starts.has(idOf(node)) ? 'accent' : node.layer === 'table' ? undefined : 'info',
  }));
  const edges = lineage.edges.map(({ from, to, kind, expressions }) => ({
    from: idOf(from),
    to: idOf(to),
    label: expressions.join('\n'),
    dashed: ['filter', 'join', 'read'].includes(kind),
    active: idOf(to) === selected || idOf(from) === selected,
  }));
  const fansOut = [...Map.groupBy(edges.flatMap(({ from, to }) => [`from ${from}`, `to ${to}`]), String).values()]
    .some((shared) => shared.length > 3);
  const arriving = lineage.edges.filter(({ to }) => idOf(to) === selected);
  const listed = (/** @type {(string | null)[]} */ texts) =>
    texts.some(Boolean) && [...new Set(texts)].map((text) => text && html`<div class="mono">${text}</div>`);
  const facts = [
    [t('Computed as', '计算方式'), listed(arriving.flatMap((edge) => edge.expressions))],
    [t('Where', '条件'), listed(arriving.flatMap((edge) => edge.filters))],
    [t('Script', '脚本'), listed(arriving.map((edge) => edge.place))],
  ];
  return html`<div class="lineage" ref=${element}>
    <${Graph} label=${t('Lineage', '血缘')} nodes=${nodes} edges=${edges} nodeWidth=${184}
      direction=${fansOut ? 'right' : 'down'} selected=${selected} onSelect=${setSelected} />
    ${facts.some(([, value]) => value) && html`<${Facts} items=${facts} />`}
  </div>`;
}
