// A report's figures: in all, by group, and case by case.

import { showDuration } from '../../core/format.js';
import { t } from '../../core/i18n.js';
import { html, useMemo, useState } from '../../core/ui.js';
import { SearchField } from '../../parts/field.js';
import { Table } from '../../parts/table.js';
import { OutcomeBadge, OutcomeBar, checkpointLink, outcomeName, outcomesOf, showScore, showShare } from './shared.js';

/** @typedef {import('./types.js').Tally} Tally */
/** @typedef {import('../../parts/table.js').TableColumn} TableColumn */

const showLatency = (/** @type {number | null | undefined} */ milliseconds) => (milliseconds == null ? '–' : showDuration(1000 * milliseconds));

/** @type {(tally: Tally) => [name: string, shown: string][]} */
const figures = (tally) => [
  [t('Strict accuracy', '严格准确率'), showShare(tally.strict_accuracy)],
  [t('Lenient accuracy', '宽松准确率'), showShare(tally.lenient_accuracy)],
  [t('Score', '得分'), showScore(tally.score)],
  [t('Median time', '耗时中位数'), showLatency(tally.latency_ms?.p50)],
  [t('95th percentile', '耗时 P95'), showLatency(tally.latency_ms?.p95)],
  [t('Tokens', '词元用量'), tally.tokens.toLocaleString('en') + (tally.cost ? ` · ${tally.cost.toFixed(2)}` : '')],
];

/** @param {{tally: Tally, before?: Tally}} props */
export function Summary({ tally, before }) {
  const earlier = before && figures(before);
  return html`<div class="card stack">
    <dl class="eval-figures">${figures(tally).map(([name, shown], at) => html`<div>
      <dt>${name}</dt>
      <dd>${shown}${earlier && html`<small>${earlier[at][1] === shown ? t('unchanged', '没有变化') : t(`was ${earlier[at][1]}`, `之前 ${earlier[at][1]}`)}</small>`}</dd>
    </div>`)}</dl>
    <div class="stack tight">
      <${OutcomeBar} tally=${tally} />
      <ul class="eval-legend plain-list">${outcomesOf(tally).map(({ outcome, label, count }) => html`
        <li><i class="eval-${outcome}"></i>${label} <b>${count.toLocaleString('en')}</b></li>`)}
        ${tally.answerable < tally.cases && html`<li class="eval-basis">
          ${t(`Accuracy counts the ${tally.answerable} of ${tally.cases} that have an answer`, `准确率只统计 ${tally.cases} 个用例中有答案的 ${tally.answerable} 个`)}
        </li>`}
      </ul>
    </div>
  </div>`;
}

/** @param {{title: string, tallies: Record<string, Tally>}} props */
export function Breakdown({ title, tallies }) {
  const rows = useMemo(() => Object.entries(tallies).map(([name, tally]) => ({ name, ...tally })), [tallies]);
  /** @type {TableColumn[]} */
  const columns = [
    { title, width: 160, value: (it) => it.name },
    { title: t('Outcomes', '结果分布'), width: 200, minor: true, sortable: false, value: () => '', render: (it) => html`<${OutcomeBar} tally=${it} />` },
    { title: t('Cases', '用例数'), width: 80, numeric: true, value: (it) => it.cases },
    { title: t('Accuracy', '准确率'), width: 100, numeric: true, value: (it) => it.strict_accuracy, render: (it) => showShare(it.strict_accuracy) },
    { title: t('Score', '得分'), width: 80, minor: true, numeric: true, value: (it) => it.score, render: (it) => showScore(it.score) },
    { title: t('Median time', '耗时中位数'), width: 120, minor: true, numeric: true, value: (it) => it.latency_ms?.p50, render: (it) => showLatency(it.latency_ms?.p50) },
  ];
  return rows.length > 0 && html`<${Table} label=${title} rows=${rows} columns=${columns} />`;
}

/** @param {{cases: import('./types.js').CaseReport[]}} props */
export function CaseResults({ cases }) {
  const [search, setSearch] = useState('');
  const rows = useMemo(() => cases.filter((it) => `${it.id} ${it.question}`.toLowerCase().includes(search.trim().toLowerCase())), [cases, search]);
  /** @type {TableColumn[]} */
  const columns = [
    { title: t('Question', '问题'), width: 300, value: (it) => it.question, render: (it) => html`<a href=${checkpointLink(it)} title=${it.question}>${it.question}</a>` },
    { title: 'ID', width: 120, minor: true, value: (it) => it.id, render: (it) => html`<span class="mono muted">${it.id}</span>` },
    { title: t('Outcome', '结果'), width: 110, value: (it) => outcomeName(it.outcome), render: (it) => html`<${OutcomeBadge} outcome=${it.outcome} />` },
    { title: t('Node', '节点'), width: 130, minor: true, value: (it) => it.blamed_node, render: (it) => it.blamed_node },
    { title: t('Score', '得分'), width: 80, minor: true, numeric: true, value: (it) => it.score, render: (it) => showScore(it.score) },
    { title: t('Time', '耗时'), width: 90, minor: true, numeric: true, value: (it) => it.milliseconds, render: (it) => showLatency(it.milliseconds) },
  ];
  return html`<div class="stack">
    <div class="row eval-filters"><${SearchField} label=${t('Search the cases', '搜索用例')} value=${search} onChange=${setSearch} /></div>
    <${Table} label=${t('All cases', '全部用例')} rows=${rows} columns=${columns} />
  </div>`;
}
