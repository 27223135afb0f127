// Step paths, and the order in which a run's steps are shown.

/** @typedef {import('./types.js').Step} Step */

export const START = '__start__';
export const END = '__end__';

/** The step of the subgraph around this one, or '' in the outermost graph. */
export const within = (/** @type {string} */ path) => path.slice(0, Math.max(0, path.lastIndexOf('/')));

export const depthOf = (/** @type {string} */ path) => path.split('/').length - 1;

/**
 * The last part of a path.
 * @param {string} path
 */
export function partsOf(path) {
  const [, node = '', branch, visit] = /([^/[#]+)(?:\[(\d+)\])?(?:#(\d+))?$/.exec(path) ?? [];
  return { node, branch: branch === undefined ? undefined : Number(branch), visit: Number(visit ?? 0) };
}

export const hasFinished = (/** @type {Step} */ { status }) => status === 'finished' || status === 'handled';

export const hadTrouble = (/** @type {Step} */ step) => step.failed_attempts > 0 || step.status === 'failed';

/** @type {Step} */
const BEGINNING = {
  step: START, node: START, status: 'finished', from: [], start_us: 0, duration_us: 0, note: null, changed: [],
  effects: {}, failed_attempts: 0, fault: null, cached: false, edited: false, inherited: false,
};

/**
 * The start, then the steps as a tree is read: each subgraph before its own steps, and the tasks of a
 * fan-out together and in the order of their items, however they were timed.
 * @param {Step[]} steps
 */
export function inReadingOrder(steps) {
  const inside = Map.groupBy(steps, ({ step }) => within(step));
  const visitOf = (/** @type {Step} */ { step }) => `${partsOf(step).node}#${partsOf(step).visit}`;
  const branchOf = (/** @type {Step} */ { step }) => partsOf(step).branch ?? 0;
  /** @type {(scope: string) => Step[]} */
  const read = (scope) => [...Map.groupBy(inside.get(scope) ?? [], visitOf).values()]
    .flatMap((tasks) => tasks.sort((a, b) => branchOf(a) - branchOf(b)))
    .flatMap((step) => [step, ...read(step.step)]);
  return [BEGINNING, ...read('')];
}

/**
 * Adds what a live run has done since. The news repeat every step that has not finished.
 * @param {Step[]} known
 * @param {Step[]} news
 */
export const withNews = (known, news) => [...new Map([...known, ...news].map((step) => [step.step, step])).values()];

/**
 * Where a reader most likely wants to begin: where the run stopped, or else its last step.
 * @param {Step[]} steps In reading order.
 * @param {string} [culprit] The node that the run's reply names.
 */
export const firstShown = (steps, culprit) =>
  steps.findLast(({ status }) => status === 'failed' || status === 'waiting') ??
  steps.findLast(({ node }) => node === culprit) ??
  steps[steps.length - 1];

/**
 * Two runs' steps, matched by path. One that only the right run took comes after the step before it there.
 * @param {Step[]} left
 * @param {Step[]} right
 */
export function pairUp(left, right) {
  const [own, other] = [left, right].map((steps) => new Map(inReadingOrder(steps).map((step) => [step.step, step])));
  let shared = START;
  const extra = Map.groupBy(other.keys(), (step) => (own.has(step) ? void (shared = step) : shared));
  const paths = [...own.keys()].flatMap((step) => [step, ...(extra.get(step) ?? [])]).slice(1);
  return paths.map((step) => ({ step, sides: [own.get(step), other.get(step)] }));
}
