import { locale, t } from './i18n.js';
import { isNumber } from './json.js';

/** @typedef {import('./json.js').Exact} Exact */
/** @typedef {{type: 'amount' | 'percent' | 'integer' | 'number', unit?: string, scale?: number, decimals?: number}} Format */

/**
 * A cell as its column's format says, by the rules of the platform's own sentences.
 * With no format a number stays as it is, since it may be a year or an id.
 * @param {unknown} value
 * @param {Format | null} [format]
 */
export function showValue(value, format) {
  if (value == null) return t('(none)', '（空）');
  if (!format || !isNumber(value)) return String(value);
  const [top, bottom] = scaled(value, format);
  const decimals = format.decimals ?? usualDecimals(top, bottom, format);
  const size = (top < 0n ? -top : top) * 10n ** BigInt(decimals);
  const rounded = (2n * size + bottom) / (2n * bottom);
  const digits = String(rounded).padStart(decimals + 1, '0');
  const whole = digits.slice(0, digits.length - decimals).replace(/\B(?=(\d{3})+$)/g, ',');
  const number = `${top < 0n && rounded ? '-' : ''}${whole}${decimals ? `.${digits.slice(-decimals)}` : ''}`;
  if (format.type === 'percent') return `${number}%`;
  return format.unit ? `${number} ${format.unit}` : number;
}

/**
 * The number that is shown, as a fraction, so that no digit is lost.
 * @param {number | Exact} value
 * @param {Format} format
 */
function scaled(value, format) {
  const [top, bottom] = fraction(value);
  const [scaleTop, scaleBottom] = fraction(format.scale || 1);
  return [top * scaleBottom * (format.type === 'percent' ? 100n : 1n), bottom * scaleTop];
}

/** @param {number | Exact} value */
function fraction(value) {
  const [mantissa, exponent = '0'] = String(value).split('e');
  const [whole, decimals = ''] = mantissa.split('.');
  const shift = Number(exponent) - decimals.length;
  const power = 10n ** BigInt(Math.abs(shift));
  return shift < 0 ? [BigInt(whole + decimals), power] : [BigInt(whole + decimals) * power, 1n];
}

/**
 * @param {bigint} top
 * @param {bigint} bottom
 * @param {Format} format
 */
function usualDecimals(top, bottom, { type }) {
  if ((type === 'integer' || type === 'number') && top % bottom === 0n) return 0;
  const size = Math.abs(Number(top) / Number(bottom));
  // A small number keeps two digits of its own, so that it does not show as zero.
  return size && size < 0.01 ? Math.min(12, 1 - Math.floor(Math.log10(size))) : 2;
}

const collator = new Intl.Collator('zh', { numeric: true });

/**
 * Orders numbers exactly, and text as a dictionary does.
 * @param {unknown} one
 * @param {unknown} other
 */
export function compareValues(one, other) {
  if (!isNumber(one) || !isNumber(other)) return collator.compare(String(one), String(other));
  const difference = Number(one) - Number(other);
  if (difference || one === other) return difference;
  const [[a, b], [c, d]] = [fraction(one), fraction(other)];
  return Number(a * d - c * b);
}

/** @param {number} microseconds */
export function showDuration(microseconds) {
  if (microseconds < 1000) return `${Math.round(microseconds)} µs`;
  if (microseconds < 1e6) return `${(microseconds / 1e3).toFixed(microseconds < 1e4 ? 1 : 0)} ms`;
  return `${(microseconds / 1e6).toFixed(1)} s`;
}

/** @param {number} bytes */
export function showBytes(bytes) {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  return `${(bytes / 1000 ** power).toFixed(power ? 1 : 0)} ${['B', 'kB', 'MB', 'GB'][power]}`;
}

/** @param {string | number} moment */
export const showTime = (moment) =>
  new Date(moment).toLocaleString(locale(), { dateStyle: 'medium', timeStyle: 'short' });

/**
 * "5 minutes ago", and after a week the date.
 * @param {string | number} moment
 */
export function showAgo(moment) {
  const minutes = Math.floor((Date.now() - new Date(moment).getTime()) / 60_000);
  const relative = new Intl.RelativeTimeFormat(locale(), { numeric: 'auto' });
  if (minutes < 1) return t('just now', '刚刚');
  if (minutes < 60) return relative.format(-minutes, 'minute');
  if (minutes < 1440) return relative.format(-Math.floor(minutes / 60), 'hour');
  if (minutes < 7 * 1440) return relative.format(-Math.floor(minutes / 1440), 'day');
  return new Date(moment).toLocaleDateString(locale(), { dateStyle: 'medium' });
}
