import { Store } from './store.js';

const BASE = '/console/';

/** @typedef {Record<string, string | number | boolean | null | undefined>} Query */

function read() {
  const segments = location.pathname.slice(BASE.length).split('/').filter(Boolean);
  const [page = '', ...path] = segments.map(decodeURIComponent);
  return { page, path, query: new URLSearchParams(location.search) };
}

export const route = new Store(read());

/**
 * Adds the parameters that have a value.
 * @param {string} address
 * @param {Query} query
 */
export function withQuery(address, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== '');
  const search = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  return given.length ? `${address}?${search}` : address;
}

/**
 * The address of a page, as in `link(['runs', id], {step})`.
 * @param {string[]} segments
 * @param {Query} [query]
 */
export const link = (segments, query) => withQuery(BASE + segments.map(encodeURIComponent).join('/'), query);

/** @param {string} address */
export function navigate(address, { replace = false } = {}) {
  history[replace ? 'replaceState' : 'pushState'](null, '', address);
  route.set(read());
}

addEventListener('popstate', () => route.set(read()));

// Plain links to the console's pages change the page without loading it again.
addEventListener('click', (event) => {
  const anchor = event.target instanceof Element ? event.target.closest('a') : null;
  const address = anchor?.getAttribute('href');
  const isPlain = !(event.metaKey || event.ctrlKey || event.shiftKey || event.altKey || event.button);
  if (!address?.startsWith(BASE) || !isPlain || event.defaultPrevented || anchor?.hasAttribute('target')) return;
  event.preventDefault();
  navigate(address);
});
