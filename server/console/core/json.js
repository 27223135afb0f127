import { t } from './i18n.js';

/** A number with more digits than a float keeps. Arithmetic on it is approximate, and its text exact. */
export class Exact {
  /** @param {string} digits */
  constructor(digits) {
    this.digits = digits;
  }

  valueOf() {
    return Number(this.digits);
  }

  toString() {
    return this.digits;
  }

  toJSON() {
    // @ts-expect-error TypeScript's library lacks this part of JSON.
    return JSON.rawJSON(this.digits);
  }
}

/**
 * @param {unknown} value
 * @returns {value is number | Exact}
 */
export const isNumber = (value) => typeof value === 'number' || value instanceof Exact;

const LONG_NUMBER = /[:,[\s]-?\d[\d.]{15}/;

/**
 * `JSON.parse`, with an `Exact` for each number that would lose a digit.
 * @param {string} text
 * @returns {any}
 */
export function parseJson(text) {
  // A reviver makes parsing several times slower, and most replies have no such number.
  if (!LONG_NUMBER.test(text)) return JSON.parse(text);
  return JSON.parse(text, (/** @type {string} */ _key, /** @type {unknown} */ value, /** @type {{source: string} | void} */ context) => {
    if (typeof value !== 'number') return value;
    if (!context) throw new Error('This browser is too old to read long numbers exactly.');
    const { source } = context;
    return source.length > 15 && !/e/i.test(source) && String(value) !== source ? new Exact(source) : value;
  });
}

/**
 * An object that a person typed. No text is an empty one.
 * @param {string} text
 * @returns {Record<string, unknown>}
 */
export function parseObject(text) {
  let typed;
  try {
    typed = parseJson(text.trim() || '{}');
  } catch (cause) {
    throw new Error(t('This is not JSON: ', '不是合法的 JSON：') + /** @type {Error} */ (cause).message, { cause });
  }
  if (typed === null || Object.getPrototypeOf(typed) !== Object.prototype) {
    throw new Error(t('The JSON must be an object, in braces.', 'JSON 必须是用花括号括起来的对象。'));
  }
  return typed;
}
