// A definition as a value that is never changed in place.

/** @typedef {import('./change.js').Definition} Definition */

/**
 * @param {unknown} one
 * @param {unknown} other
 */
export const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/**
 * A copy with `value` at a path such as `budget.tokens`. No value, or no text, removes the key and any map that this empties.
 * @param {Definition | undefined} definition
 * @param {string} path
 * @param {unknown} value
 * @returns {Definition}
 */
export function withValue(definition, path, value) {
  const [key, ...rest] = path.split('.');
  const inner = rest.length ? withValue(definition?.[key], rest.join('.'), value) : value;
  const copy = { ...definition, [key]: inner };
  if (inner === undefined || inner === '' || (rest.length && same(inner, {}))) delete copy[key];
  return copy;
}

/**
 * @param {Definition} before
 * @param {Definition} after
 */
export const changedKeys = (before, after) => Object.keys({ ...before, ...after }).filter((key) => !same(before[key], after[key]));

/**
 * The file may give a list of one without its brackets.
 * @param {unknown} value
 */
export const listOf = (value) => [value ?? []].flat().map(String);

/** An id for a name: "Largest order" gives `largest_order`. */
export const idFor = (/** @type {string} */ name) => name.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '_').replace(/^_|_$/g, '');
