import { ApiError, VIEW_AS_KEY, api, signedOut } from './api.js';
import { navigate } from './router.js';
import { Store } from './store.js';

/**
 * @typedef {object} Me What `/api/me` gives.
 * @property {string} name
 * @property {string} principal
 * @property {boolean} admin
 * @property {string | null} [problem] Why every question of theirs is refused, if it is.
 * @property {string | null} [role]
 * @property {string[]} [pages] A server that has only some pages' routes names those pages.
 */

/** @type {Store<{me?: Me, error?: Error}>} */
export const session = new Store({});

export const isAdmin = () => session.value.me?.admin === true;

const ADDRESS_KEY = 'askgraph.address';

/** The way back from an OIDC issuer leads to the first page, and the console goes on from there. */
export const rememberAddress = () => sessionStorage.setItem(ADDRESS_KEY, location.pathname + location.search);

export async function refreshSession() {
  try {
    const [me, address] = [await api.get('/api/me'), sessionStorage.getItem(ADDRESS_KEY)];
    sessionStorage.removeItem(ADDRESS_KEY);
    if (address?.startsWith('/console/')) navigate(address, { replace: true });
    session.set({ me });
    signedOut.set(false);
  } catch (error) {
    if (!(error instanceof ApiError && error.status === 401)) session.set({ error: /** @type {Error} */ (error) });
  }
}

/**
 * Acts as another user, or with `null` as oneself. The page loads again, so nothing of the one shows to the other.
 * @param {string | null} user
 */
export function viewAs(user, address = '/console/') {
  if (user === null) sessionStorage.removeItem(VIEW_AS_KEY);
  else sessionStorage.setItem(VIEW_AS_KEY, user);
  location.assign(address);
}

export async function signOut() {
  await api.post('/api/signout');
  viewAs(null);
}
