// How nodes and edges look at one moment of a run.

import { t } from '../../core/i18n.js';
import { html } from '../../core/ui.js';
import { Icon } from '../../parts/icon.js';
import { wasStopped } from './known/gates.js';
import { edgeKey } from './path-taken.js';
import { END, START, hadTrouble, partsOf } from './steps.js';

/** @typedef {import('./types.js').Shape} Shape */
/** @typedef {import('./path-taken.js').Visit} Visit */

/**
 * What the run has passed by the step `at` is coloured, what it takes later is plain, and the rest is dim.
 * @param {Shape} shape
 * @param {ReturnType<typeof import('./path-taken.js').pathTaken>} path
 * @param {number} at
 * @param {boolean} whole
 */
export function drawing(shape, { visits, taken }, at, whole) {
  const isPast = (/** @type {string} */ key) => (taken.get(key)?.[0] ?? Infinity) <= at;
  const shown = shape.nodes.filter(({ id }) => whole || taken.has(id)).sort((a, b) => Number(a.id === END) - Number(b.id === END));
  /** @type {import('../../parts/graph.js').GraphNode[]} */
  const nodes = shown.map((node) => {
    const own = visits.get(node.id) ?? [];
    return {
      id: node.id,
      label: node.id === START ? t('start', '开始') : node.id === END ? t('end', '结束') : node.id,
      icon: iconOf(node),
      badge: taken.has(node.id) ? badgeOf(own, node.fan_out) : undefined,
      tone: toneOf(own) ?? (isPast(node.id) ? 'accent' : undefined),
      dim: !taken.has(node.id),
    };
  });
  const drawn = [...Map.groupBy(shape.edges, edgeKey)].filter(([key]) => whole || taken.has(key));
  /** @type {import('../../parts/graph.js').GraphEdge[]} */
  const edges = drawn.map(([key, same]) => ({
    from: same[0].from,
    to: same[0].to,
    back: same.some((edge) => edge.backward),
    label: [...new Set(same.map(describe))].join('; '),
    active: isPast(key),
    dim: !taken.has(key),
  }));
  const longest = Math.max(...nodes.map(({ label, icon }) => label.length + (icon ? 2 : 0)));
  return { nodes, edges, nodeWidth: Math.min(200, Math.max(104, 24 + 6.6 * longest)) };
}

/**
 * @param {Shape['nodes'][number]} node
 * @returns {import('../../parts/icon.js').IconName | undefined}
 */
function iconOf({ kind, fan_out: isFanOut }) {
  if (kind === 'gate') return 'hand';
  if (kind === 'subgraph') return 'workflow';
  return isFanOut ? 'layers' : undefined;
}

/** @param {Visit[]} visits */
function toneOf(visits) {
  if (visits.some(({ step }) => step.status === 'failed')) return 'bad';
  return visits.some(({ step }) => step.status === 'waiting' || hadTrouble(step) || wasStopped(step)) ? 'warn' : undefined;
}

/**
 * @param {Visit[]} visits
 * @param {boolean} isFanOut
 */
function badgeOf(visits, isFanOut) {
  const rounds = new Set(visits.map(({ step }) => partsOf(step.step).visit)).size;
  const failures = visits.reduce((sum, { step }) => sum + step.failed_attempts, 0);
  return [isFanOut && `×${visits.length}`, rounds > 1 && `↻${rounds}`, failures && `!${failures}`].filter(Boolean).join(' ') || undefined;
}

/** @param {Shape['edges'][number]} edge */
function describe({ from, to, kind, max_retries: most }) {
  const kinds = /** @type {Record<string, string>} */ ({
    always: t('always', '总是'),
    conditional: t('on a condition', '按条件'),
    error: t('on an error', '出错时'),
    fallback: t('once the retries are used up', '重试用尽时'),
  });
  return `${from} → ${to}: ${kinds[kind]}${most === undefined ? '' : t(`, at most ${most} times`, `，最多 ${most} 次`)}`;
}

export const Legend = () => html`<ul class="run-legend plain-list">
  <li><${Icon} name="hand" size=${13} />${t('gate', '人工关卡')}</li>
  <li><${Icon} name="workflow" size=${13} />${t('subgraph', '子图')}</li>
  <li><${Icon} name="layers" size=${13} />${t('fan-out', '并行展开')}</li>
  <li><b>×</b>${t('tasks', '任务数')}</li>
  <li><b>↻</b>${t('visits', '经过次数')}</li>
  <li><b>!</b>${t('failed attempts', '失败的尝试')}</li>
  <li><i></i>${t('backward edge', '回退边')}</li>
</ul>`;
