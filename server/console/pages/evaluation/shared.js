// Addresses, and the words and marks that every evaluation page uses.

import { api } from '../../core/api.js';
import { t } from '../../core/i18n.js';
import { link, navigate } from '../../core/router.js';
import { html, useEffect } from '../../core/ui.js';
import { Badge } from '../../parts/badge.js';

/** @typedef {import('./types.js').Outcome} Outcome */
/** @typedef {import('../../core/router.js').Query} Query */

export const setPath = (/** @type {string} */ id) => `/api/eval/sets/${encodeURIComponent(id)}`;
export const reportPath = (/** @type {string} */ id) => `/api/eval/reports/${encodeURIComponent(id)}`;
/** @type {(id: string, query?: Query) => string} */
export const setLink = (id, query) => link(['evaluation', 'sets', id], query);
/** @type {(id: string, query?: Query) => string} */
export const reportLink = (id, query) => link(['evaluation', 'reports', id], query);
export const backHome = () => ({ href: link(['evaluation']), label: t('Evaluation', '评测') });

/** The checkpoint of the node that is blamed for a case, or else its run. */
export function checkpointLink(/** @type {import('./types.js').CaseReport} */ { blame, run_id: own }) {
  const run = blame?.run_id ?? own;
  return run ? link(['runs', run], { step: blame?.step }) : undefined;
}

/**
 * Begins an evaluation, and shows its progress.
 * @param {string} set
 * @param {{ids?: string[], tags?: string[]}} [which]
 */
export const evaluate = async (set, which) => navigate(reportLink((await api.post(`${setPath(set)}/run`, which)).id));

/**
 * Loads again and again for as long as `isDue`.
 * @param {import('../../core/hooks.js').Loading<unknown>} loading
 * @param {unknown} isDue
 */
export function usePolling({ data, reload }, isDue, milliseconds = 600) {
  useEffect(() => {
    const timer = isDue ? setTimeout(reload, milliseconds) : undefined;
    return () => clearTimeout(timer);
  }, [data]);
}

/** @type {Record<Outcome, [import('../../parts/badge.js').Tone, string, string]>} */
const OUTCOMES = {
  right: ['good', 'Right', '正确'],
  declined: ['warn', 'Declined', '未作答'],
  wrong: ['bad', 'Wrong', '错误'],
  failed: ['neutral', 'Failed', '运行失败'],
  unrecorded: ['neutral', 'Unrecorded', '未录制'],
};

export const outcomeName = (/** @type {Outcome} */ outcome) => t(OUTCOMES[outcome][1], OUTCOMES[outcome][2]);

/** @param {{outcome: Outcome}} props */
export const OutcomeBadge = ({ outcome }) => html`<${Badge} tone=${OUTCOMES[outcome][0]}>${outcomeName(outcome)}<//>`;

/**
 * The outcomes that a tally has, from best to worst.
 * @param {import('./types.js').Tally} tally
 */
export const outcomesOf = (tally) => /** @type {Outcome[]} */ (Object.keys(OUTCOMES))
  .filter((outcome) => tally[outcome]).map((outcome) => ({ outcome, count: tally[outcome], label: outcomeName(outcome) }));

/** @param {{tally: import('./types.js').Tally}} props */
export function OutcomeBar({ tally }) {
  const parts = outcomesOf(tally);
  const label = parts.map((part) => `${part.label} ${part.count}`).join(', ');
  return html`<span class="eval-bar" role="img" aria-label=${label} title=${label}>
    ${parts.map(({ outcome, count }) => html`<i class="eval-${outcome}" style=${{ flexGrow: count }}></i>`)}
  </span>`;
}

/** Only all of the cases make 100%. */
export const showShare = (/** @type {number | null | undefined} */ share) =>
  (share == null ? '–' : `${Math.min(Math.round(share * 1000), share < 1 ? 999 : 1000) / 10}%`);

export const showScore = (/** @type {number | null | undefined} */ score) => (score == null ? '–' : score.toFixed(1));
