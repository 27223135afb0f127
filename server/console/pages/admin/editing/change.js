// Changes to the project file.

import { ApiError, request } from '../../../core/api.js';
import { t } from '../../../core/i18n.js';
import { parseJson } from '../../../core/json.js';
import { confirm } from '../../../parts/dialog.js';

/** @typedef {Record<string, any>} Definition An entry as the project file has it. */
/** @typedef {{version: string, changed: boolean, diff: string, notes: string[], preview?: any}} Saved */

/**
 * @param {string} kind
 * @param {string} id
 */
export const entryPath = (kind, id) => `/api/${kind}/${encodeURIComponent(id)}`;

export const isStale = (/** @type {unknown} */ error) => error instanceof ApiError && error.status === 412;

/**
 * Sends a change that was made to `version`. It asks before it writes over a file that does not load.
 * @param {string} method
 * @param {string} path
 * @param {{body?: unknown, version?: string, dryRun?: boolean, cascade?: boolean, overwrite?: boolean, signal?: AbortSignal}} terms
 * @returns {Promise<Saved>}
 */
export async function change(method, path, terms) {
  const { body, version, dryRun, cascade, overwrite = dryRun, signal } = terms;
  const [query, headers] = [{ dry_run: dryRun, cascade, overwrite }, version ? { 'If-Match': version } : undefined];
  try {
    return parseJson(await (await request(method, path, { body, query, headers, signal })).text());
  } catch (error) {
    const agreed = error instanceof ApiError && error.body?.error === 'file_broken' && await confirm({
      title: t('Write over the edit on disk?', '覆盖磁盘上的修改？'),
      text: t('Someone has edited the project file, and it no longer loads. Saving loses that edit.', '有人直接修改了项目文件，导致它无法加载。继续保存会丢失那次修改。'),
      action: t('Write over it', '覆盖'),
      danger: true,
    });
    if (agreed) return change(method, path, { ...terms, overwrite: true });
    throw error;
  }
}

/**
 * The mistakes that a failure lists, or else its whole message as one.
 * @param {string} message
 * @returns {{line?: number, text: string}[]}
 */
export function mistakesIn(message) {
  const listed = [...message.matchAll(/\bline (\d+): (.*(?:\n(?!.*\bline \d+: ).*)*)/g)];
  return listed.length ? listed.map(([, line, text]) => ({ line: Number(line), text })) : [{ text: message }];
}

/** A form shows no lines of the file, so their numbers would only puzzle. */
export const withoutLines = (/** @type {Error} */ error) => mistakesIn(error.message).map(({ text }) => text).join('\n');
