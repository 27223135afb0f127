// The results of the question workflow's gates, read off a step's update.

import { t } from '../../../core/i18n.js';
import { html } from '../../../core/ui.js';
import { Badge } from '../../../parts/badge.js';

/** @typedef {{gate: string, passed: boolean, message?: string}} GateResult */

const CODE = /\b[A-Z]+-\d{3}\b/g;

/**
 * A gate that stops a run gives its own message. These are the rules of those that a step lists as passed.
 * @type {Record<string, import('../../../core/i18n.js').Phrase>}
 */
const RULES = {
  'CONTRACT-001': ['The ledger covers the question', '条件清单覆盖了整个问题'],
  'CONTRACT-002': ['Every name is the project’s, in a role that it has', '每个名称都出自项目，且用法正确'],
  'CONTRACT-003': ['There is one period and one grain, as written', '时间范围和粒度唯一，且与原文一致'],
  'CONTRACT-004': ['The calculation is one that askgraph can do', '所需的计算是支持的'],
  'CONTRACT-006': ['Rankings and thresholds have groups to be about', '排名和阈值都有对应的分组'],
  'CONTRACT-007': ['Every entry comes from the question, and every value from the data', '每项条件都来自问题，每个取值都来自数据'],
  'CONTRACT-008': ['One join path relates the metric to each group and filter', '指标与各分组、筛选之间的关联路径唯一'],
  'MODEL-001': ['Each part of a model’s entry stands in its words', '模型给出的每一项都能在原文中找到'],
};

/** A step that a gate did not let pass says so first in its note. */
export const wasStopped = (/** @type {import('../types.js').Step} */ { note }) => /^[A-Z]+-\d{3}: /.test(note ?? '');

/**
 * @param {any} update
 * @returns {GateResult[]}
 */
export function gatesOf(update) {
  const issues = [update?.halt?.issues, update?.clarification?.issue].flat()
    .filter((issue) => typeof issue?.gate === 'string' && typeof issue.message === 'string');
  /** @type {string[]} */
  const passed = typeof update?.note === 'string' && update.note.startsWith('passed ') ? update.note.match(CODE) ?? [] : [];
  return [
    ...issues.map(({ gate, message }) => ({ gate, message, passed: false })),
    ...passed.filter((gate) => gate in RULES).sort().map((gate) => ({ gate, message: t(...RULES[gate]), passed: true })),
  ];
}

/** @param {{results: GateResult[]}} props */
export const Gates = ({ results }) => html`<ul class="run-findings plain-list">
  ${results.map(({ gate, passed, message }) => html`<li>
    <${Badge} tone=${passed ? 'good' : 'bad'} icon=${passed ? 'check' : 'x'}>
      ${gate}<span class="visually-hidden">${passed ? t('passed', '通过') : t('not passed', '未通过')}</span>
    <//>
    <span>${message}</span>
  </li>`)}
</ul>`;
