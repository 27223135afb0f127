// Holds a run's steps against the shape of one graph.

import { END, START, hasFinished, partsOf, within } from './steps.js';

/** @typedef {import('./types.js').Shape} Shape */
/** @typedef {import('./types.js').Step} Step */
/** @typedef {{step: Step, index: number}} Visit */

export const edgeKey = (/** @type {{from: string, to: string}} */ { from, to }) => `${from} ${to}`;

/**
 * The graph inside a subgraph's step, unless today's workflow no longer has it.
 * @param {Shape} outermost
 * @param {string} scope
 * @returns {Shape | undefined}
 */
export function shapeAt(outermost, scope) {
  if (!scope) return outermost;
  return shapeAt(outermost, within(scope))?.nodes.find(({ id }) => id === partsOf(scope).node)?.graph;
}

/**
 * Each node's steps, and for each node and edge the places in the timeline at which it was taken.
 * @param {Shape} shape
 * @param {Step[]} steps In reading order.
 * @param {string} scope
 * @param {boolean} hasEnded Whether this graph reached its end.
 */
export function pathTaken(shape, steps, scope, hasEnded) {
  const own = steps.map((step, index) => ({ step, index })).filter(({ step }) => step.step !== START && within(step.step) === scope);
  const nodeOf = (/** @type {Visit} */ { step }) => partsOf(step.step).node;
  const declared = new Set(shape.edges.map(edgeKey));
  const leads = (/** @type {string} */ from, /** @type {string} */ to) => declared.has(edgeKey({ from, to }));
  /** @type {Map<string, number[]>} */
  const taken = new Map();
  const note = (/** @type {string} */ key, /** @type {number} */ index) => taken.get(key)?.push(index) ?? taken.set(key, [index]);
  /** The nodes whose latest step nothing has followed yet. */
  const loose = new Set([START]);
  /** Those with a finished step, the latest last. */
  const finished = new Set();

  // A fan-out with no items leaves no step behind.
  const fanOuts = shape.nodes.filter((node) => node.fan_out).map(({ id }) => id);
  /** @type {(from: string, empty: string, to: string, index: number) => void} */
  const passEmpty = (from, empty, to, index) =>
    [edgeKey({ from, to: empty }), empty, edgeKey({ from: empty, to })].forEach((key) => note(key, index));
  /** @type {(from: string, to: string, index: number) => void} */
  const follow = (from, to, index) => {
    const empty = leads(from, to) ? undefined : fanOuts.find((id) => leads(from, id) && leads(id, to));
    if (empty) passEmpty(from, empty, to, index);
    else note(edgeKey({ from, to }), index);
    loose.delete(from);
  };
  if (!scope || own.length) note(START, 0);
  for (const visit of own) {
    const [node, { step, index }] = [nodeOf(visit), visit];
    // The log names a step's predecessors only once it has finished.
    const before = step.from.length ? step.from : [[...finished].findLast((it) => leads(it, node)) ?? START];
    for (const from of before) follow(from, node, index);
    note(node, index);
    loose.add(node);
    if (hasFinished(step)) {
      finished.delete(node);
      finished.add(node);
    }
  }
  if (hasEnded) {
    const last = own.at(-1)?.index ?? 0;
    for (const from of [...loose]) follow(from, END, last);
    note(END, last);
  }
  // Beside another branch, it is not even missed among the join's predecessors.
  for (const { from, to: empty, kind } of shape.edges) {
    const join = shape.edges.find((edge) => edge.from === empty && !edge.backward && taken.has(edge.to))?.to;
    if (kind !== 'always' || !join || !taken.has(from) || taken.has(empty) || !fanOuts.includes(empty)) continue;
    passEmpty(from, empty, join, taken.get(join)?.[0] ?? 0);
  }
  return { visits: Map.groupBy(own, nodeOf), taken };
}
