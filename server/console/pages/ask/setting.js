import { api } from '../../core/api.js';
import { useLoad } from '../../core/hooks.js';
import { Store } from '../../core/store.js';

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
  return useLoad(async () => {
    const agent = preferred.value;
    // The agent that this browser chose last may be gone, or closed to this user.
    const usual = await api.get('/api/bootstrap');
    const isOther = agent !== usual.agent && usual.agents.some((/** @type {{name: string}} */ it) => it.name === agent);
    return isOther ? api.get('/api/bootstrap', { agent }) : usual;
  }, [preferred.use()]);
}
