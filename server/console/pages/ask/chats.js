import { api } from '../../core/api.js';
import { Store } from '../../core/store.js';

/** @typedef {{id: string, title: string, updated_at: string, running: boolean}} Chat */

/** @type {Store<{list?: Chat[], nextBefore?: string | null, error?: Error}>} */
export const chats = new Store({});

/** @param {string} id */
export const chatPath = (id) => `/api/chat/sessions/${encodeURIComponent(id)}`;

let latest = 0;

/** Reads the newest chats again, or adds those before `before`. */
export async function loadChats(/** @type {string | undefined} */ before = undefined) {
  const own = ++latest;
  try {
    const page = await api.get('/api/chat/sessions', { before });
    const kept = before ? chats.value.list ?? [] : [];
    if (own === latest) chats.set({ list: [...kept, ...page.sessions], nextBefore: page.next_before });
  } catch (error) {
    if (own === latest) chats.set({ ...chats.value, error: /** @type {Error} */ (error) });
  }
}
