import { api } from '../../core/api.js';
import { useLoad } from '../../core/hooks.js';
import { Store } from '../../core/store.js';
import { useLayoutEffect } from '../../core/ui.js';

/**
 * What `/api/bootstrap` gives.
 * @typedef {object} Setting
 * @property {string} agent
 * @property {{name: string, title: string | null}[]} agents
 * @property {{en: string[], zh: string[]}} examples
 * @property {{is_restricted: boolean, may_explore: boolean}} user
 * @property {{question_characters: number, upload_bytes: number}} limits
 */

const KEY = 'askgraph.agent';
const preferred = new Store(localStorage.getItem(KEY));

/** @param {string} agent */
export function chooseAgent(agent) {
  localStorage.setItem(KEY, agent);
  preferred.set(agent);
}

/** @returns {import('../../core/hooks.js').Loading<Setting>} */
export function useSetting() {
  const agent = preferred.use();
  const isOffered = (/** @type {Setting} */ { agents }) => agents.some(({ name }) => name === agent);
  const loading = useLoad(async () => {
    // The agent that this browser chose last may be gone, or closed to this user.
    const usual = await api.get('/api/bootstrap');
    return agent !== usual.agent && isOffered(usual) ? api.get('/api/bootstrap', { agent }) : usual;
  }, []);
  useLayoutEffect(() => preferred.subscribe(loading.reload), []);
  // The choice holds at once, while that agent's examples are on their way.
  return loading.data && isOffered(loading.data) ? { ...loading, data: { ...loading.data, agent } } : loading;
}
