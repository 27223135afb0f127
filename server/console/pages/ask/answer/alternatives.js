// What else a span of the question could say. Each choice is only new words, which meet every gate again.

import { api } from '../../../core/api.js';
import { kindOf } from './ledger.js';

/** @typedef {{label: string, names: string[]}} Candidate */
/** @typedef {{label: string, words: string}} Alternative */

const MOST_VALUES = 1000;

export const PERIODS = {
  en: ['yesterday', 'last 7 days', 'last week', 'this month', 'last month', 'last quarter', 'this year', 'last year'],
  zh: ['昨天', '最近7天', '上周', '本月', '上个月', '上季度', '今年', '去年'],
};
const GRAINS = [
  ['daily', 'weekly', 'monthly', 'quarterly', 'yearly'],
  ['day', 'week', 'month', 'quarter', 'year'],
  ['每天', '每周', '每月', '每季度', '每年'],
  ['按天', '按周', '按月', '按季度', '按年'],
];

/**
 * @param {import('../types.js').Span} span
 * @param {import('../types.js').Reply} reply
 * @param {string | undefined} agent
 * @returns {Promise<Alternative[]>}
 */
export async function alternativesTo({ text, id, read_as: entry = 0 }, { read_as: ledger = [], spans = [], language }, agent) {
  const kind = kindOf(ledger[entry]);
  const view = { agent, language };
  const named = (/** @type {{name: string, title?: string, names: string[]}} */ { name, title, names }) =>
    ({ label: title ?? name, names: [name, title ?? name, ...names] });
  if (kind === 'period' && spans.filter((span) => span.read_as === entry).length === 1) {
    return PERIODS[language].filter((words) => words !== text.toLowerCase()).map((words) => ({ label: words, words }));
  }
  if (kind === 'metric' && id) {
    const { indicators } = await api.get('/api/indicators', view);
    return swaps(text, indicators.map(named), indicators.findIndex((/** @type {{id: string}} */ it) => it.id === id));
  }
  if (kind === 'filter' && id) {
    const { values } = await api.get('/api/values', { field: id, limit: MOST_VALUES, ...view });
    return swaps(text, values.map((/** @type {any} */ { label, value, aliases }) => ({ label, names: [value, ...aliases] })));
  }
  if (kind !== 'group') return [];
  if (!id) {
    const families = GRAINS.map((family) => swaps(text, family.map((label) => ({ label, names: [label] }))));
    return families.find((family) => family.length) ?? [];
  }
  const metric = spans.find((span) => span.id && kindOf(ledger[span.read_as ?? 0]) === 'metric')?.id;
  if (!metric) return [];
  const { dimensions } = await api.get(`/api/indicators/${encodeURIComponent(metric)}/detail`, view);
  const { datasets } = id.includes('.') ? { datasets: [] } : await api.get('/api/business-datasets', view);
  const candidates = [...dimensions, ...datasets.filter((/** @type {{id: string}} */ it) => it.id === id)];
  return swaps(text, candidates.map(named), candidates.findIndex((it) => it.id === id));
}

/**
 * Only the name inside the span is replaced, so that "excluding East" stays an exclusion.
 * There are none where that name cannot be found.
 * @param {string} text
 * @param {Candidate[]} candidates
 * @param {number} [current] The candidate that the span names, if that is known.
 * @returns {Alternative[]}
 */
function swaps(text, candidates, current) {
  const found = (current === undefined ? candidates : candidates.slice(current, current + 1))
    .flatMap((candidate) => candidate.names.map((name) => ({ candidate, match: wholeWords(name).exec(text) })))
    .flatMap(({ candidate, match }) => (match ? [{ candidate, start: match.index, end: match.index + match[0].length }] : []));
  const [longest] = found.sort((a, b) => b.end - b.start - (a.end - a.start));
  if (!longest) return [];
  const labels = new Set(candidates.map(({ label }) => label));
  labels.delete(longest.candidate.label);
  return [...labels].map((label) => ({ label, words: text.slice(0, longest.start) + label + text.slice(longest.end) }));
}

/** @param {string} name */
function wholeWords(name) {
  const literal = name.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');
  return new RegExp(`(?<![a-z0-9])(?:${literal}(?:e?s)?|${literal.replace(/y$/, 'ies')})(?![a-z0-9])`, 'i');
}
