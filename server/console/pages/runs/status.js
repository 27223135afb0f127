// How runs and steps are named and marked.

import { t } from '../../core/i18n.js';
import { html } from '../../core/ui.js';
import { Badge } from '../../parts/badge.js';
import { wasStopped } from './known/gates.js';
import { START, partsOf } from './steps.js';

/** @typedef {import('../../parts/badge.js').Tone} Tone */
/** @typedef {import('./types.js').Run} Run */

/** @type {Record<string, [Tone, string, string]>} */
export const RUN_STATUSES = {
  running: ['info', 'Running', '运行中'],
  paused: ['warn', 'Waiting', '等待中'],
  interrupted: ['warn', 'Interrupted', '已中断'],
  finished: ['good', 'Finished', '已完成'],
  failed: ['bad', 'Failed', '失败'],
  cancelled: ['neutral', 'Cancelled', '已取消'],
};

/**
 * A graph may sum a run up in any word. These are the question workflow's.
 * @type {Map<string, [Tone, string, string]>}
 */
const VERDICTS = new Map([
  ['answered', ['good', 'Answered', '已回答']],
  ['explained', ['good', 'Explained', '已解释']],
  ['refused', ['warn', 'Refused', '已拒绝']],
  ['failed', RUN_STATUSES.failed],
]);

/** @param {Pick<Run, 'status' | 'verdict'>} run */
export function standingOf({ status, verdict }) {
  const own = status === 'finished' && verdict ? VERDICTS.get(verdict) ?? ['neutral', verdict, verdict] : undefined;
  const [tone, english, chinese] = own ?? RUN_STATUSES[status];
  return { tone, label: t(english, chinese) };
}

/** @param {{run: Pick<Run, 'status' | 'verdict'>}} props */
export function RunBadge({ run }) {
  const { tone, label } = standingOf(run);
  return html`<${Badge} tone=${tone}>${label}<//>`;
}

/** The end of an id, since ids that are made together begin alike. */
export const shortId = (/** @type {string} */ id) => id.slice(-8);

export const titleOf = (/** @type {Run} */ run) => run.title || t(`Run ${shortId(run.id)}`, `运行 ${shortId(run.id)}`);

export const stepName = (/** @type {string} */ path) => (path === START ? t('start', '开始') : path);

/** @param {{path: string}} props */
export function ShortStepName({ path }) {
  const own = path.slice(path.lastIndexOf('/') + 1);
  const { node } = partsOf(path);
  return html`<b>${stepName(node)}</b><span class="faint">${own.slice(node.length)}</span>`;
}

/**
 * @param {import('./types.js').Step} step
 * @param {boolean} isLive
 * @returns {{tone: Tone, icon: import('../../parts/icon.js').IconName, label: string}}
 */
export function markOf(step, isLive) {
  const { status, failed_attempts: failures } = step;
  if (step.step === START) return { tone: 'neutral', icon: 'circle-dot', label: t('Initial state', '初始状态') };
  if (status === 'failed') return { tone: 'bad', icon: 'circle-x', label: t('Failed', '失败') };
  if (status === 'waiting') return { tone: 'warn', icon: 'circle-pause', label: t('Waiting', '等待中') };
  if (status === 'handled') return { tone: 'warn', icon: 'triangle-alert', label: t('Took its error edge', '转入错误分支') };
  if (status === 'unfinished' && isLive) return { tone: 'info', icon: 'loader-circle', label: t('Running', '运行中') };
  if (status === 'unfinished') return { tone: 'neutral', icon: 'circle-dashed', label: t('Cut off', '未完成') };
  if (wasStopped(step)) return { tone: 'warn', icon: 'shield', label: t('Stopped by a gate', '被关卡拦下') };
  if (failures) return { tone: 'warn', icon: 'refresh-cw', label: t('Finished after retrying', '重试后完成') };
  return { tone: 'good', icon: 'check', label: t('Finished', '已完成') };
}
