// Statements and their rows, as the question workflow records them.

import { counted, language, t } from '../../../core/i18n.js';
import { isNumber } from '../../../core/json.js';
import { html, useMemo } from '../../../core/ui.js';
import { Code } from '../../../parts/code.js';
import { Fold } from '../../../parts/layout.js';
import { Notice } from '../../../parts/states.js';
import { Table } from '../../../parts/table.js';
import { Value } from '../value.js';

const isText = (/** @type {unknown} */ value) => typeof value === 'string';

/**
 * Those that a step wrote without running them.
 * @param {any} update
 * @returns {string[]}
 */
export const statementsOf = (update) => [update?.statements, update?.held].flat().map((it) => it?.sql ?? it).filter((it) => isText(it) && /^\s*(select|with)\s/i.test(it));

/** @param {{statements: string[]}} props */
export const Statements = ({ statements }) => statements.map((text) => html`<${Code} language="sql" text=${text} />`);

/** @param {import('../types.js').Effect} effect */
export function queryView({ kind, request, response }) {
  if (kind !== 'query' || !Array.isArray(request) || !statementsOf({ statements: request[1] }).length) return undefined;
  return html`<${Code} language="sql" text=${request[1]} /><${Outcome} source=${request[0]} response=${response} />`;
}

/** @param {{source: unknown, response: any}} props */
function Outcome({ source, response }) {
  const rows = response?.Ok;
  if (isText(response?.Err?.message)) return html`<${Notice} tone="bad">${response.Err.message}<//>`;
  if (!Array.isArray(rows) || !rows.every(Array.isArray)) return html`<${Value} value=${response} open=${2} />`;
  const title = t(`${counted(rows.length, 'row', '行')} from ${source}`, `${source} 返回 ${counted(rows.length, 'row', '行')}`);
  return rows.length ? html`<${Fold} title=${title} open><${Rows} rows=${rows} /><//>` : html`<p class="faint text-sm">${title}</p>`;
}

/** @param {{rows: any[][]}} props */
function Rows({ rows }) {
  const columns = useMemo(() => rows[0].map((first, at) => ({
    title: t(`Column ${at + 1}`, `第 ${at + 1} 列`),
    numeric: isNumber(first) || isText(first?.decimal),
    sortable: false,
    value: (/** @type {any[]} */ row) => row[at]?.decimal ?? row[at],
  })), [rows, language.value]);
  return html`<${Table} label=${t('Rows', '数据行')} rows=${rows} columns=${columns} maxHeight=${236} />`;
}
