// The catalogue's routes, in the reader's language.

import { api } from '../../core/api.js';
import { useLoad } from '../../core/hooks.js';
import { language } from '../../core/i18n.js';

/** @typedef {import('./types.js').Named} Named */

/**
 * @param {string | null} path After /api/. With none, nothing is asked and the data is null.
 * @param {import('../../core/router.js').Query} query
 * @returns {import('../../core/hooks.js').Loading<any>}
 */
export function useCatalogue(path, query = {}) {
  const asked = { ...query, language: language.value };
  return useLoad(async (signal) => path && api.get(`/api/${path}`, asked, { signal }), [path, ...Object.values(asked)]);
}

/**
 * @param {string} id
 * @param {'detail' | 'fields' | 'sample'} part
 */
export const datasetPath = (id, part) => `business-datasets/${encodeURIComponent(id)}/${part}`;

/** Gives a dataset's entry by its id, which stands in for its name until that is known. */
export function useDatasetNames() {
  const datasets = /** @type {Named[] | undefined} */ (useCatalogue('business-datasets').data?.datasets);
  return (/** @type {string} */ id) => datasets?.find((it) => it.id === id) ?? { kind: /** @type {const} */ ('dataset'), id, name: id };
}

/** A field's column without its quotes, or else its expression. */
export const columnOf = (/** @type {import('./types.js').Field} */ { expr }) => expr?.replace(/^"([^"]+)"$/, '$1');

/**
 * Its names but the one that is shown, each once.
 * @param {Pick<Named, 'name' | 'names'>} named
 */
export function otherNames({ name, names }) {
  const spellings = new Map(names.map((it) => [it.toLowerCase(), it]));
  spellings.delete(name.toLowerCase());
  return [...spellings.values()];
}

/**
 * Those whose id, names or description hold the text.
 * @template {{id: string, names?: string[], description?: string | null}} T
 * @param {T[]} entries
 * @param {string} text
 */
export function matching(entries, text) {
  const part = text.trim().toLowerCase();
  if (!part) return entries;
  return entries.filter(({ id, names = [], description }) => [id, description, ...names].some((it) => it?.toLowerCase().includes(part)));
}
