// Preact, its hooks and the `html` tag, which builds elements and never parses a value as markup.

export * from '../vendor/preact.js';

/** @typedef {import('../vendor/preact.js').ComponentChildren} Children */
/**
 * @template P
 * @typedef {import('../vendor/preact.js').FunctionComponent<P>} Component
 */

/** @param {...(string | false | null | undefined)} names */
export const classes = (...names) => names.filter(Boolean).join(' ');

/**
 * Await it at the top of a page's module, so that the page never shows unstyled.
 * @param {string} address
 */
export function loadStyle(address) {
  return new Promise((onload, onerror) => {
    const link = document.createElement('link');
    document.head.append(Object.assign(link, { rel: 'stylesheet', href: address, onload, onerror }));
  });
}
