// A case as the editor's fields, and back. What has no field of its own is kept as JSON.

import { t } from '../../core/i18n.js';
import { parseObject } from '../../core/json.js';

/** @typedef {import('./types.js').Case} Case */
/** @typedef {'sql' | 'like' | 'declined' | 'other'} Reference */

/** @returns {Record<Reference, string>} */
export const references = () => ({
  sql: t('A reference query', '参考 SQL'),
  like: t('Another wording', '另一种问法'),
  declined: t('Must be declined', '应当拒答'),
  other: t('Its expectations', '其他预期'),
});

/**
 * @param {Partial<Case>} written
 * @returns {Reference}
 */
export function referenceOf({ sql, like }) {
  if (sql !== undefined) return sql === null ? 'declined' : 'sql';
  return like === undefined ? 'other' : 'like';
}

/** @param {Partial<Case>} written */
export function toForm(written) {
  const { id = '', question = '', tags = [], before = [], today = '', sql, like, ...rest } = written;
  const reference = referenceOf(written);
  const others = { ...rest, ...(reference !== 'like' && like !== undefined && { like }) };
  return {
    id, question, today, reference, sql: sql ?? '', like: like ?? '', tags: tags.join(', '), before: before.join('\n'),
    others: Object.keys(others).length ? JSON.stringify(others, null, 2) : '',
  };
}

/**
 * A list that was not touched stays as it was, even where an item holds the separator.
 * @param {ReturnType<typeof toForm>} form
 * @param {Partial<Case>} original
 */
export function fromForm(form, original) {
  /** @type {(key: 'tags' | 'before', separator: RegExp) => string[] | undefined} */
  const list = (key, separator) =>
    (form[key] === toForm(original)[key] ? original[key] : form[key].split(separator).map((item) => item.trim()).filter(Boolean));
  const own = { id: form.id.trim(), question: form.question, today: form.today, tags: list('tags', /[,，]/), before: list('before', /\n/) };
  return {
    ...parseObject(form.others),
    ...Object.fromEntries(Object.entries(own).filter(([, value]) => value?.length)),
    ...{ sql: { sql: form.sql }, like: { like: form.like }, declined: { sql: null }, other: {} }[form.reference],
  };
}
