import { counted, t } from '../../core/i18n.js';
import { html, useEffect, useMemo, useRef, useState } from '../../core/ui.js';
import { Button } from '../../parts/button.js';
import { Dialog } from '../../parts/dialog.js';
import { Graph } from '../../parts/graph.js';
import { Empty, Loaded } from '../../parts/states.js';
import { drawing, Legend } from './drawing.js';
import { pathTaken, shapeAt } from './path-taken.js';
import { START, hasFinished, partsOf, within } from './steps.js';

/** @typedef {import('./types.js').Shape} Shape */
/** @typedef {{steps: import('./types.js').Step[], at: number, status: string, onSelect: (step: string) => void}} Place */

/** A larger graph shows only the run's path, until it is asked for whole. */
const MOST_NODES_BESIDE = 14;

/** @param {Place & {shape: import('../../core/hooks.js').Loading<Shape>}} props */
export const Diagram = ({ shape, ...place }) => html`<section class="run-pane run-diagram" aria-label=${t('Workflow', '工作流')}>
  <${Loaded} of=${shape}>${(/** @type {Shape} */ outermost) => html`<${Scope} outermost=${outermost} ...${place} />`}<//>
</section>`;

/**
 * The graph that the chosen step is in, or a subgraph that the reader has opened.
 * @param {Place & {outermost: Shape}} props
 */
function Scope({ outermost, steps, at, status, onSelect }) {
  const current = steps[at].step;
  const [opened, setOpened] = useState({ during: '', scope: '' });
  const [isWhole, setWhole] = useState(false);
  const scope = opened.during === current ? opened.scope : within(current);
  const open = (/** @type {string} */ inner) => setOpened({ during: current, scope: inner });
  const shape = shapeAt(outermost, scope);
  const hasEnded = scope ? steps.some((step) => step.step === scope && hasFinished(step)) : status === 'finished';
  const path = useMemo(() => shape && pathTaken(shape, steps, scope, hasEnded), [shape, steps, scope, hasEnded]);
  const prefix = scope && `${scope}/`;
  const selected = current.startsWith(prefix) ? partsOf(current.slice(prefix.length).split('/')[0]).node : undefined;

  const pane = useRef(/** @type {HTMLElement | null} */ (null));
  useEffect(() => pane.current?.parentElement?.querySelectorAll('.graph').forEach(keepInView), [selected, scope, isWhole]);

  const press = (/** @type {string} */ node) => {
    const visits = path?.visits.get(node) ?? [];
    const isSubgraph = shape?.nodes.some(({ id, graph }) => id === node && graph);
    const next = visits.find(({ index }) => index > at) ?? visits[0];
    if (isSubgraph && !next) return open(prefix + node);
    if (isSubgraph && node === selected && within(steps[at + 1]?.step ?? '') === current) return onSelect(steps[at + 1].step);
    if (next || node === START) setWhole(false);
    setOpened({ during: '', scope: '' });
    return node === START ? onSelect(scope || START) : next && onSelect(next.step.step);
  };
  const graph = (/** @type {boolean} */ whole) => (shape && path
    ? html`<${Graph} label=${t('The workflow, with the path taken', '工作流及经过的路径')} direction="down"
      ...${drawing(shape, path, at, whole || path.taken.size === 0)} selected=${selected} onSelect=${press} />`
    : html`<${Empty} icon="workflow" title=${t('The workflow no longer has this subgraph', '当前工作流已没有这个子图')} />`);
  const crumbs = html`<${Crumbs} scope=${scope} onOpen=${open} />`;
  const isLarge = (shape?.nodes.length ?? 0) > MOST_NODES_BESIDE;
  const hidden = isLarge && path?.taken.size ? shape?.nodes.filter(({ id }) => !path.taken.has(id)).length : 0;

  return html`
    <div class="run-pane-head">
      ${crumbs}
      <${Button} kind="quiet" small icon="maximize-2" label=${t('Show the whole graph', '查看完整的图')} onClick=${() => setWhole(true)} />
    </div>
    <div class="run-graph" ref=${pane}>${graph(!isLarge)}</div>
    ${Boolean(hidden) && html`<div class="run-pane-foot">
      <${Button} kind="quiet" small class="grow" onClick=${() => setWhole(true)}>
        ${t(`${counted(Number(hidden), 'node', '')} not taken`, `另有 ${hidden} 个节点未经过`)}
      <//>
    </div>`}
    ${isWhole && html`<${Dialog} class="dialog run-whole" title=${t('The whole graph', '完整的图')} onClose=${() => setWhole(false)}>
      <div class="row wrap">${crumbs}<${Legend} /></div>${graph(true)}
    <//>`}`;
}

/** @param {{scope: string, onOpen: (scope: string) => void}} props */
function Crumbs({ scope, onOpen }) {
  const parts = scope ? scope.split('/') : [];
  return html`<div class="run-crumbs grow">${[t('Workflow', '工作流'), ...parts].map((name, depth) => (depth === parts.length
    ? html`<b class="ellipsis">${name}</b>`
    : html`<button type="button" class="ellipsis" onClick=${() => onOpen(parts.slice(0, depth).join('/'))}>${name}</button><span>/</span>`))}
  </div>`;
}

/**
 * Scrolls the graph alone. `scrollIntoView` would also move the page on a narrow screen.
 * @param {Element} scroller
 */
function keepInView(scroller) {
  const MARGIN = 48;
  const node = scroller.querySelector('.graph-node.selected');
  if (!node) return;
  const [view, box] = [scroller.getBoundingClientRect(), node.getBoundingClientRect()];
  scroller.scrollBy(
    Math.min(0, box.left - MARGIN - view.left) || Math.max(0, box.right + MARGIN - view.right),
    Math.min(0, box.top - MARGIN - view.top) || Math.max(0, box.bottom + MARGIN - view.bottom),
  );
}
