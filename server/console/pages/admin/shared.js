import { api } from '../../core/api.js';
import { showAgo, showTime } from '../../core/format.js';
import { useLoad } from '../../core/hooks.js';
import { t } from '../../core/i18n.js';
import { link, navigate } from '../../core/router.js';
import { html, useMemo, useState } from '../../core/ui.js';
import { Button } from '../../parts/button.js';
import { SearchField } from '../../parts/field.js';
import { Empty, Loaded } from '../../parts/states.js';
import { Table } from '../../parts/table.js';
import { matching } from '../catalogue/reading.js';
import { LIST_HEIGHT } from '../catalogue/shared.js';

/** @typedef {import('../../core/ui.js').Children} Children */
/** @typedef {{id: string, definition: import('./editing/change.js').Definition}} Entry */
/** @typedef {import('../../parts/table.js').TableColumn} TableColumn */

/**
 * @param {string} path After /api/.
 * @returns {import('../../core/hooks.js').Loading<any>}
 */
export const useApi = (path) => useLoad((signal) => api.get(`/api/${path}`, {}, { signal }), [path]);

/**
 * Several loads as one, with their replies merged.
 * @param {import('../../core/hooks.js').Loading<any>[]} loads
 * @returns {import('../../core/hooks.js').Loading<any>}
 */
export const together = (...loads) => ({
  data: loads.every(({ data }) => data) ? Object.assign({}, ...loads.map(({ data }) => data)) : undefined,
  error: loads.find(({ error }) => error)?.error,
  loading: loads.some(({ loading }) => loading),
  reload: () => loads.forEach(({ reload }) => reload()),
});

/**
 * A list that comes in pages. `data.pages` has the replies so far, and `more` is the button for the next.
 * @param {string} path After /api/.
 * @param {import('../../core/router.js').Query} query
 */
export function usePages(path, query) {
  const first = useLoad((signal) => api.get(`/api/${path}`, query, { signal }), [path, JSON.stringify(query)]);
  const [later, setLater] = useState({ after: first.data, pages: /** @type {any[]} */ ([]) });
  const pages = first.data ? [first.data, ...(later.after === first.data ? later.pages : [])] : [];
  const before = pages.at(-1)?.next_before;
  const loadMore = async () => setLater({ after: first.data, pages: [...pages.slice(1), await api.get(`/api/${path}`, { ...query, before })] });
  const more = before != null && html`<div class="admin-more"><${Button} onClick=${loadMore}>${t('Show older ones', '显示更早的')}<//></div>`;
  return { ...first, data: first.data && { pages }, more };
}

/**
 * @param {string} section
 * @param {string} id
 */
export const editLink = (section, id) => link(['admin', section, 'edit', id]);

export const ago = (/** @type {string} */ moment) => html`<time class="muted" datetime=${moment} title=${showTime(moment)}>${showAgo(moment)}</time>`;

/**
 * @param {(row: any) => Children} render
 * @param {number} width
 * @returns {TableColumn}
 */
export const actionsColumn = (render, width) => ({ title: t('Actions', '操作'), sortable: false, numeric: true, width, value: () => '', render });

/** @param {{note?: string, children?: Children}} props A line on what a list is, and its buttons. */
export const Toolbar = ({ note, children }) => html`<div class="row wrap admin-toolbar">
  ${note && html`<p class="grow muted text-sm">${note}</p>`}${children}
</div>`;

/**
 * A section's entries, each of which leads to its editor.
 * @param {object} props
 * @param {string} props.section
 * @param {string} props.label
 * @param {import('../../core/hooks.js').Loading<any>} props.of
 * @param {string} props.listKey Where the reply has them.
 * @param {TableColumn[]} props.columns Those after the name.
 * @param {string} props.add
 * @param {string} [props.addAt]
 * @param {{icon: import('../../parts/icon.js').IconName, title: string, text: string}} props.empty
 * @param {Children} [props.children] Further buttons.
 */
export function Entries({ section, label, of, listKey, columns, add, addAt = link(['admin', section, 'new']), empty, children }) {
  const [text, setText] = useState('');
  const all = of.data?.[listKey];
  const rows = useMemo(() => matching(all ?? [], text), [all, text]);
  const adding = html`<${Button} kind="primary" icon="plus" href=${addAt}>${add}<//>`;
  const name = { title: t('Name', '名称'), width: 190, value: (/** @type {Entry} */ it) => it.id,
    render: (/** @type {Entry} */ it) => html`<a href=${editLink(section, it.id)}>${it.id}</a>` };
  const show = () => (all.length ? html`
    <div class="row wrap admin-toolbar">
      <div class="grow"><${SearchField} label=${t('Search', '搜索')} value=${text} onChange=${setText} /></div>${children}${adding}
    </div>
    <${Table} label=${label} columns=${[name, ...columns]} rows=${rows} maxHeight=${LIST_HEIGHT}
      onRowClick=${(/** @type {Entry} */ it) => navigate(editLink(section, it.id))} />`
    : html`<${Empty} icon=${empty.icon} title=${empty.title} action=${adding}>${empty.text}<//>`);
  return html`<${Loaded} of=${of}>${show}<//>`;
}

/** How much of something a list of grants covers. */
export const granted = (/** @type {unknown} */ list) => (list === undefined ? t('All', '全部') : String([list ?? []].flat().length));
