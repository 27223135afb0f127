// Reading a run while it goes on, and setting one going.

import { ApiError, api, request } from '../../core/api.js';
import { useEffect, useState } from '../../core/ui.js';
import { withNews } from './steps.js';

/** @typedef {{run: import('./types.js').Run, outline: import('./types.js').Outline}} Followed */

/** The server holds a request until a running run has news. These are the pauses between requests. */
const PAUSES_MS = { running: 150, paused: 3000, interrupted: 3000 };
const AFTER_A_FAULT_MS = 2000;

export const runPath = (/** @type {string} */ id) => `/api/runs/${encodeURIComponent(id)}`;

/**
 * A run and its steps, kept up to date until it ends. `isStale` says that the server is not answering.
 * @param {string} id
 * @returns {import('../../core/hooks.js').Loading<Followed> & {isStale?: boolean}}
 */
export function useRun(id) {
  const [attempt, setAttempt] = useState(0);
  const [outcome, setOutcome] = useState(/** @type {{data?: Followed, error?: Error, isStale?: boolean}} */ ({}));
  useEffect(() => {
    const controller = new AbortController();
    follow(id, controller.signal, (news) => controller.signal.aborted || setOutcome(news));
    return () => controller.abort();
  }, [id, attempt]);
  return { ...outcome, loading: !outcome.data, reload: () => setAttempt((count) => count + 1) };
}

/**
 * @param {string} id
 * @param {AbortSignal} signal
 * @param {(news: {data?: Followed, error?: Error, isStale?: boolean}) => void} tell
 */
async function follow(id, signal, tell) {
  /** @type {Followed | undefined} */
  let data;
  while (!signal.aborted) {
    /** @type {number | undefined} */
    let pause = AFTER_A_FAULT_MS;
    try {
      data = await read(id, signal, data);
      tell({ data });
      pause = /** @type {Record<string, number>} */ (PAUSES_MS)[data.outline.status];
    } catch (error) {
      const mayPass = error instanceof ApiError && (error.status === 0 || error.status > 500 || error.status === 429);
      if (!data || !mayPass) return tell({ error: /** @type {Error} */ (error) });
      tell({ data, isStale: true });
    }
    if (pause === undefined) break;
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
  return undefined;
}

/**
 * @param {string} id
 * @param {AbortSignal} signal
 * @param {Followed} [known]
 * @returns {Promise<Followed>}
 */
export async function read(id, signal, known) {
  const after = known?.outline.status === 'running' ? known.outline.seq : undefined;
  /** @type {import('./types.js').Outline} */
  const outline = await api.get(`${runPath(id)}/steps`, { after }, { signal });
  if (known?.outline.status === outline.status && known.outline.seq === outline.seq) return known;
  if (known && after !== undefined) outline.steps = withNews(known.outline.steps, outline.steps);
  const isStillRunning = known && after !== undefined && outline.status === 'running';
  return { outline, run: isStillRunning ? known.run : await api.get(runPath(id), {}, { signal }) };
}

/**
 * @param {string} id
 * @param {string} step
 * @param {AbortSignal} signal
 * @returns {Promise<import('./types.js').Detail>}
 */
export const readStep = (id, step, signal) => api.get(`${runPath(id)}/steps/${encodeURIComponent(step)}`, {}, { signal });

/**
 * Resumes or forks a run without waiting for its end, and gives the id of the run that goes on.
 * @param {string} id
 * @param {'resume' | 'fork'} verb
 * @param {object} body
 */
export async function setGoing(id, verb, body) {
  const response = await request('POST', `${runPath(id)}/${verb}/stream`, { body });
  await response.body?.cancel();
  return response.headers.get('Location')?.split('/').at(-2) ?? id;
}
