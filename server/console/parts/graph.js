import { classes, html, useId, useMemo, useState } from '../core/ui.js';
import { layOut } from './graph-layout.js';
import { Icon } from './icon.js';

/**
 * @typedef {object} GraphNode
 * @property {string} id
 * @property {string} label
 * @property {import('./icon.js').IconName} [icon] Stands before the label.
 * @property {string} [detail] A second line.
 * @property {string} [badge] A few characters on its corner, such as "×3".
 * @property {import('./badge.js').Tone} [tone]
 * @property {boolean} [dim]
 *
 * @typedef {object} GraphEdge
 * @property {string} from
 * @property {string} to
 * @property {string} [label] Its tooltip.
 * @property {boolean} [back] Goes against the flow. Cycles are found without it.
 * @property {boolean} [active]
 * @property {boolean} [dashed]
 * @property {boolean} [dim]
 */

const PADDING = 16;
const SMALLEST_SCALE = 0.72;

/**
 * A directed graph in layers. It shrinks a little to fit, and then scrolls.
 * @param {object} props
 * @param {string} props.label
 * @param {GraphNode[]} props.nodes
 * @param {GraphEdge[]} props.edges
 * @param {'right' | 'down'} [props.direction]
 * @param {number} [props.nodeWidth]
 * @param {string} [props.selected]
 * @param {(id: string) => void} [props.onSelect]
 */
export function Graph({ label, nodes, edges, direction = 'right', nodeWidth = 148, selected, onSelect }) {
  const id = useId();
  const [pointed, setPointed] = useState('');
  const point = (/** @type {{target: Element}} */ { target }) => setPointed(target.closest('[data-node]')?.getAttribute('data-node') ?? '');
  const isNear = (/** @type {GraphEdge} */ edge) => edge.from === pointed || edge.to === pointed;
  const size = { width: nodeWidth, height: nodes.some((node) => node.detail) ? 46 : 32, direction };
  const shape = JSON.stringify([size, nodes.map((node) => node.id), edges.map(({ from, to, back }) => [from, to, back])]);
  const layout = useMemo(
    () => layOut(nodes.map((node) => node.id), edges.map((edge, at) => ({ ...edge, at })), size),
    [shape],
  );
  const [width, height] = [layout.width + 2 * PADDING, layout.height + 2 * PADDING];
  const routes = layout.routes.map((route) => ({ ...route, edge: edges[route.edge.at] }));
  const depth = (/** @type {GraphEdge} */ edge) => (edge.active ? 3 : isNear(edge) ? 2 : edge.dim ? 0 : 1);
  routes.sort((a, b) => depth(a.edge) - depth(b.edge));

  return html`<div class="graph" tabindex="0" role="group" aria-label=${label} onPointerOver=${point} onPointerLeave=${point} onFocusIn=${point}>
    <svg viewBox="${-PADDING} ${-PADDING} ${width} ${height}" style=${{ maxWidth: width, minWidth: width * SMALLEST_SCALE }}>
      <defs>${['plain', 'active'].map((kind) => html`
        <marker id="${id}-${kind}" class="graph-arrow ${kind}" viewBox="0 0 8 8" refX="7" refY="4" markerWidth="8"
          markerHeight="8" markerUnits="userSpaceOnUse" orient="auto"><path d="M0 .8 8 4 0 7.2z" /></marker>`)}
      </defs>
      ${routes.map(({ edge, back, points }) => html`<path
        class=${classes('graph-edge', edge.active && 'active', (edge.dashed || back) && 'dashed', edge.dim && 'dim', isNear(edge) && 'near')}
        d=${points.length ? curve(points, direction) : loop(layout.centres.get(edge.from), size)}
        marker-end="url(#${id}-${edge.active ? 'active' : 'plain'})">${edge.label && html`<title>${edge.label}</title>`}</path>`)}
      ${nodes.map((node) => html`<${Node} key=${node.id} node=${node} centre=${layout.centres.get(node.id)} ...${size}
        selected=${node.id === selected} onSelect=${onSelect} />`)}
    </svg>
  </div>`;
}

/** @param {{node: GraphNode, centre: import('./graph-layout.js').Point, width: number, height: number, selected: boolean, onSelect?: (id: string) => void}} props */
function Node({ node, centre, width, height, selected, onSelect }) {
  const pressable = onSelect && {
    role: 'button',
    tabindex: 0,
    'aria-pressed': selected,
    onClick: () => onSelect(node.id),
    onKeyDown: (/** @type {KeyboardEvent} */ event) => {
      if (event.key !== 'Enter' && event.key !== ' ') return;
      event.preventDefault();
      onSelect(node.id);
    },
  };
  return html`<g class=${classes('graph-node', node.tone && `tone-${node.tone}`, node.dim && 'dim', selected && 'selected')}
    data-node=${node.id} transform="translate(${centre.x - width / 2} ${centre.y - height / 2})" ...${pressable}>
    <title>${[node.label, node.detail, node.badge].filter(Boolean).join(' · ')}</title>
    <rect width=${width} height=${height} rx="8" />
    <foreignObject width=${width} height=${height}>
      <div class="graph-text"><b>${node.icon && html`<${Icon} name=${node.icon} size=${13} />`}${node.label}</b>${node.detail && html`<small>${node.detail}</small>`}</div>
    </foreignObject>
    ${node.badge && html`<g class="graph-badge" transform="translate(${width - 8} 0)">
      <rect x=${-6 - 3.2 * node.badge.length} y="-8" width=${12 + 6.4 * node.badge.length} height="16" rx="8" />
      <text y="3.5">${node.badge}</text>
    </g>`}
  </g>`;
}

/**
 * @param {import('./graph-layout.js').Point[]} points
 * @param {'right' | 'down'} direction
 */
function curve(points, direction) {
  const segments = points.slice(1).map(({ x, y }, at) => {
    const from = points[at];
    const [midX, midY] = [(from.x + x) / 2, (from.y + y) / 2];
    return direction === 'right' ? `C${midX} ${from.y} ${midX} ${y} ${x} ${y}` : `C${from.x} ${midY} ${x} ${midY} ${x} ${y}`;
  });
  return `M${points[0].x} ${points[0].y}${segments.join('')}`;
}

/**
 * An edge from a node to itself.
 * @param {import('./graph-layout.js').Point | undefined} centre
 * @param {{width: number}} size
 */
const loop = (centre, { width }) => centre && `M${centre.x + width / 2} ${centre.y - 8}c20 -8 20 24 0 16`;
