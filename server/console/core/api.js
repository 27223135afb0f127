import { t } from './i18n.js';
import { parseJson } from './json.js';
import { withQuery } from './router.js';
import { Store } from './store.js';

/**
 * @typedef {object} Options
 * @property {import('./router.js').Query} [query]
 * @property {unknown} [body] Sent as JSON, unless it is a file.
 * @property {AbortSignal} [signal]
 * @property {Record<string, string>} [headers]
 */

export class ApiError extends Error {
  /**
   * @param {string} message
   * @param {number} status 0 where the server was not reached.
   * @param {any} [body]
   */
  constructor(message, status, body) {
    super(message);
    this.status = status;
    this.body = body;
  }
}

export const VIEW_AS_KEY = 'askgraph.view-as';

/** The user whom an administrator is acting as, in this tab. */
export const viewingAs = sessionStorage.getItem(VIEW_AS_KEY);

/** Set when the server no longer knows who is calling. */
export const signedOut = new Store(false);

/**
 * A successful response, or an `ApiError` with the server's own words.
 * @param {string} method
 * @param {string} path
 * @param {Options} options
 */
export async function request(method, path, { query, body, signal, headers } = {}) {
  const isJson = body !== undefined && !(body instanceof Blob);
  const sent = new Request(withQuery(path, query), {
    method,
    signal,
    body: isJson ? JSON.stringify(body) : body,
    headers: {
      'X-Askgraph-Request': '1',
      ...(isJson && { 'Content-Type': 'application/json' }),
      ...(viewingAs && { 'Askgraph-View-As': encodeURIComponent(viewingAs) }),
      ...headers,
    },
  });
  const response = await fetch(sent).catch((cause) => {
    throw signal?.aborted ? cause : unreachable();
  });
  if (response.ok) return response;
  if (response.status === 401) signedOut.set(true);
  const failure = await response.text().then(parseJson).catch(() => undefined);
  const fallback = t(`The server answered ${response.status}.`, `服务器返回了 ${response.status}。`);
  throw new ApiError(failure?.answer ?? fallback, response.status, failure);
}

export const unreachable = () => new ApiError(t('The server cannot be reached.', '无法连接到服务器。'), 0);

/**
 * @param {string} method
 * @param {string} path
 * @param {Options} options
 * @returns {Promise<any>}
 */
async function json(method, path, options) {
  const text = await (await request(method, path, options)).text();
  return text ? parseJson(text) : null;
}

/**
 * @param {string} method
 * @returns {(path: string, body?: unknown, options?: Options) => Promise<any>}
 */
const sending = (method) => (path, body = {}, options = {}) => json(method, path, { body, ...options });

export const api = {
  /** @type {(path: string, query?: Options['query'], options?: Options) => Promise<any>} */
  get: (path, query, options) => json('GET', path, { query, ...options }),
  post: sending('POST'),
  put: sending('PUT'),
  patch: sending('PATCH'),
  /** @type {(path: string, options?: Options) => Promise<any>} */
  delete: (path, options = {}) => json('DELETE', path, options),
};

/**
 * Saves what a route gives. A plain link would drop the "view as" header and hide errors.
 * @param {string} path
 * @param {string} name
 * @param {Options['query']} [query]
 */
export async function download(path, name, query) {
  save(await (await request('GET', path, { query })).blob(), name);
}

/**
 * @param {Blob} content
 * @param {string} name
 */
export function save(content, name) {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
