import { t } from '../../core/i18n.js';
import { link } from '../../core/router.js';
import { isAdmin } from '../../core/session.js';
import { html, useState } from '../../core/ui.js';
import { Button } from '../../parts/button.js';
import { Icon } from '../../parts/icon.js';
import { Empty, Loaded, Notice } from '../../parts/states.js';
import { Table } from '../../parts/table.js';
import { LineageGraph, MOST_DRAWN } from '../ask/answer/lineage.js';
import { otherNames } from './reading.js';

/** @typedef {import('./types.js').Named} Named */
/** @typedef {import('../../core/ui.js').Children} Children */

export const KIND_ICONS = /** @type {const} */ ({ metric: 'sigma', dataset: 'table', field: 'list', filter: 'funnel', value: 'tag' });

/** As tall as the window allows under a page's heading and tabs. */
export const LIST_HEIGHT = 'max(320px, 100dvh - 270px)';

export const roleName = (/** @type {string} */ role) => ({
  dimension: t('Dimension', '维度'), measure: t('Measure', '度量'), time: t('Date', '时间'), id: t('Identifier', '标识'),
})[role] ?? role;

export const formatName = (/** @type {string} */ type) => ({
  number: t('Number', '数值'), amount: t('Amount', '金额'), integer: t('Whole number', '整数'), percent: t('Percentage', '百分比'),
})[type] ?? type;

/** @param {Pick<Named, 'kind' | 'id'> & {name?: string}} named */
export const addressOf = ({ kind, id, name }) =>
  (kind === 'value' ? link(['catalogue', 'fields', id], { value: name }) : link(['catalogue', `${kind}s`, id]));

export const askLink = (/** @type {string} */ question) => link(['ask'], { q: question });

/** @param {string} tab */
export const backTo = (tab) => ({ href: link(['catalogue', tab]), label: t('Catalogue', '数据目录') });

/** @param {{question: string, edit?: string[]}} props `edit` is the section and id under Administration. */
export const Actions = ({ question, edit }) => html`
  ${edit && isAdmin() && html`<${Button} icon="pencil" href=${link(['admin', edit[0], 'edit', edit[1]])}>${t('Edit', '编辑')}<//>`}
  <${Button} kind="primary" icon="message-circle" href=${askLink(question)}>${t('Ask about this', '就此提问')}<//>`;

/**
 * What a role lacks is absent, so a wrong address and a closed one read alike.
 * @param {{of: import('../../core/hooks.js').Loading<any>, children: (data: any) => Children}} props
 */
export function Found({ of, children }) {
  const status = /** @type {import('../../core/api.js').ApiError | undefined} */ (of.error)?.status;
  return status === 404 ? html`<${Absent} />` : html`<${Loaded} of=${of}>${children}<//>`;
}

export const Absent = () => html`<${Empty} icon="compass" title=${t('This is not in your catalogue', '你的数据目录中没有这一项')}
  action=${html`<${Button} href=${link(['catalogue'])}>${t('Open the catalogue', '打开数据目录')}<//>`}>
  ${t('It has been removed, or your role does not include it.', '它可能已被删除，或不在你的权限范围内。')}
<//>`;

/** @param {{title: string, note?: string, children: Children}} props */
export const Part = ({ title, note, children }) => html`<section class="stack tight catalogue-part">
  <h2>${title}</h2>${note && html`<p class="muted text-sm">${note}</p>`}${children}
</section>`;

const FIRST_CHIPS = 24;

/** @param {{items: {label: string, href: string, icon?: import('../../parts/icon.js').IconName}[]}} props */
export function Chips({ items }) {
  const [all, setAll] = useState(false);
  const left = all ? 0 : items.length - FIRST_CHIPS;
  return html`<div class="chips">
    ${items.slice(0, all ? undefined : FIRST_CHIPS).map(({ label, href, icon }) =>
      html`<a class="chip" href=${href}>${icon && html`<${Icon} name=${icon} size=${13} />`}<span class="ellipsis">${label}</span></a>`)}
    ${left > 0 && html`<${Button} kind="quiet" small onClick=${() => setAll(true)}>${t(`${left} more`, `还有 ${left} 个`)}<//>`}
  </div>`;
}

/** Links to entries, or nothing where there are none. */
export const linked = (/** @type {Pick<Named, 'kind' | 'id' | 'name'>[]} */ entries) => entries.length > 0
  && html`<${Chips} items=${entries.map((it) => ({ label: it.name, href: addressOf(it), icon: KIND_ICONS[it.kind] }))} />`;

export const alsoCalled = (/** @type {Pick<Named, 'name' | 'names'>} */ named) => otherNames(named).join(' · ');

/** @returns {import('../../parts/table.js').TableColumn} */
export const nameColumn = (address = addressOf) => ({
  title: t('Name', '名称'),
  width: 190,
  value: (/** @type {Named} */ it) => it.name,
  render: (/** @type {Named} */ it) => html`<a href=${address(it)}>${it.name}</a>`,
});

/**
 * A column of secondary text, which is empty where there is none.
 * @param {string} title
 * @param {(row: any) => string | null | undefined} value
 * @param {number} width
 * @returns {import('../../parts/table.js').TableColumn}
 */
export const textColumn = (title, value, width, kind = 'muted') =>
  ({ title, value, width, yields: true, render: (row) => html`<span class=${kind} title=${value(row)}>${value(row)}</span>` });

/** @param {{lineage: import('./types.js').Lineage | null}} props */
export function Lineage({ lineage }) {
  if (!lineage?.edges.length) return html`<${Empty} icon="git-branch" title=${t('No lineage is known for this', '没有可显示的血缘')} />`;
  const place = (/** @type {import('../ask/types.js').Origin} */ { owner, column }) => (column ? `${owner}.${column}` : owner);
  const columns = [
    textColumn(t('From', '来源'), (edge) => place(edge.from), 220, 'mono'),
    textColumn(t('To', '去向'), (edge) => place(edge.to), 220, 'mono'),
    textColumn(t('Computed as', '计算方式'), (edge) => edge.expressions.join('; '), 320, 'mono'),
  ];
  return html`
    ${lineage.truncated && html`<${Notice} tone="warn">${t('The lineage goes further than is shown.', '血缘过大，这里只显示了一部分。')}<//>`}
    ${lineage.nodes.length > MOST_DRAWN
      ? html`<${Table} label=${t('Lineage', '血缘')} columns=${columns} rows=${lineage.edges} />`
      : html`<div class="card flush"><${LineageGraph} lineage=${lineage} /></div>`}`;
}
