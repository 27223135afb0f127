import { showDuration, showTime } from '../../core/format.js';
import { useDebounced } from '../../core/hooks.js';
import { locale, t } from '../../core/i18n.js';
import { link, navigate } from '../../core/router.js';
import { html, useMemo, useState } from '../../core/ui.js';
import { Badge } from '../../parts/badge.js';
import { Button } from '../../parts/button.js';
import { Code } from '../../parts/code.js';
import { Drawer } from '../../parts/dialog.js';
import { SearchField, TextField } from '../../parts/field.js';
import { Facts } from '../../parts/layout.js';
import { Empty, Loaded, Notice } from '../../parts/states.js';
import { Table } from '../../parts/table.js';
import { textColumn } from '../catalogue/shared.js';
import { actionNames, changeName } from './actions.js';
import { Choice } from './editing/controls.js';
import { usePages } from './shared.js';

/** @typedef {{id: string, at: string, user: string, viewing_as: string | null, action: string, subject: string, run_id: string | null, detail: any}} Entry */

/** @type {Record<string, string>} */
const ROUTES = { audit: 'audit', queries: 'dataset-query-logs', 'model-calls': 'llm-logs' };

/** The start of a day where the reader is, or of one that is `later` days on. */
function dayStart(/** @type {string | undefined} */ day, later = 0) {
  const start = new Date(`${day}T00:00`);
  start.setDate(start.getDate() + later);
  return start.toJSON();
}

const whoOf = (/** @type {Entry} */ { user, viewing_as: other }) => (other ? t(`${user} as ${other}`, `${user}（以 ${other} 身份）`) : user);
const hasFailed = (/** @type {Entry} */ { action, detail }) => action === 'refusal' || Boolean(detail?.error) || detail?.status === 'failed';

/** @param {{section: {id: string, label: string}, query: URLSearchParams}} props The filters are in the address. */
export function Audit({ section, query }) {
  const filters = Object.fromEntries(query);
  const filter = (/** @type {string} */ name) => ({
    value: filters[name] ?? '',
    onChange: (/** @type {string} */ value) => navigate(link(['admin', section.id], { ...filters, [name]: value }), { replace: true }),
  });
  const log = usePages(ROUTES[section.id], {
    text: useDebounced(filters.text, 300), user: useDebounced(filters.user, 300), action: filters.action, run_id: filters.run,
    since: dayStart(filters.from), until: dayStart(filters.to, 1), limit: 200,
  });
  const [opened, open] = useState(/** @type {Entry | null} */ (null));
  const pages = /** @type {{entries: Entry[], complete: boolean}[]} */ (log.data?.pages ?? []);
  const rows = useMemo(() => pages.flatMap((page) => page.entries), [pages.at(-1)]);
  const show = () => html`
    ${!pages[0].complete && html`<${Notice}>${t('The newest runs are still being entered. Refresh in a moment.', '最新的运行仍在记入，请稍后刷新。')}<//>`}
    ${rows.length ? html`<${Table} label=${section.label} columns=${columnsOf(section.id, open)} rows=${rows} maxHeight="max(320px, 100dvh - 330px)" onRowClick=${open} />`
      : html`<${Empty} icon="scroll-text" title=${query.size ? t('No entries match', '没有匹配的记录') : t('Nothing has been entered yet', '还没有记录')}>
          ${log.more && t('Only the newest entries were searched.', '目前只搜索了最近的记录。')}
        <//>`}
    ${log.more}`;
  return html`<div class="admin-filters">
      <${SearchField} label=${t('Search', '搜索')} ...${filter('text')} />
      <${TextField} label=${t('User', '用户')} ...${filter('user')} placeholder=${t('Anyone', '所有人')} />
      ${section.id === 'audit' && html`<${Choice} label=${t('Action', '操作类型')} none=${t('Any', '全部')} ...${filter('action')}
        options=${[...actionNames()].map(([value, label]) => ({ value, label }))} />`}
      <${TextField} type="date" label=${t('From', '开始日期')} ...${filter('from')} />
      <${TextField} type="date" label=${t('To', '结束日期')} ...${filter('to')} />
      <${Button} icon="refresh-cw" label=${t('Refresh', '刷新')} busy=${log.loading} onClick=${log.reload} />
    </div>
    ${filters.run && html`<div><${Button} small icon="x" onClick=${() => filter('run').onChange('')}>${t('Only one run', '仅显示一次运行')}<//></div>`}
    <${Loaded} of=${log}>${show}<//>
    ${opened && html`<${Detail} entry=${opened} onClose=${() => open(null)} />`}`;
}

/**
 * @param {string} section
 * @param {(entry: Entry) => void} open
 * @returns {import('../../parts/table.js').TableColumn[]}
 */
function columnsOf(section, open) {
  const figure = (/** @type {string} */ title, /** @type {string} */ key) =>
    ({ title, numeric: true, width: 104, blank: '–', value: (/** @type {Entry} */ it) => it.detail?.[key] });
  const clock = new Intl.DateTimeFormat(locale(), { month: 'short', day: 'numeric', hour: '2-digit', minute: '2-digit', second: '2-digit', hourCycle: 'h23' });
  const subject = (/** @type {string} */ title, /** @type {number} */ width) => textColumn(title, (it) => it.subject, width, '');
  const badge = (/** @type {Entry} */ it, /** @type {string} */ text) => html`<${Badge} tone=${hasFailed(it) ? 'bad' : it.action === 'question' ? 'accent' : 'neutral'}>${text}<//>`;
  const own = {
    queries: [subject(t('Source', '数据源'), 100), textColumn('SQL', (it) => it.detail?.sql, 360, 'mono muted'),
      { ...figure(t('Rows', '行数'), 'rows'), render: (/** @type {Entry} */ it) => (hasFailed(it) ? badge(it, t('Failed', '失败')) : it.detail?.rows) }],
    'model-calls': [subject(t('Model', '模型'), 140), textColumn(t('Outcome', '结果'), (it) => it.detail?.outcome, 120),
      figure(t('Tokens in', '输入词元'), 'input_tokens'), figure(t('Tokens out', '输出词元'), 'output_tokens'), figure(t('Cost', '费用'), 'cost')],
  }[section] ?? [{ title: t('Action', '操作类型'), width: 170, value: (it) => it.action, render: (it) => badge(it, changeName(it.action)) }, subject(t('Subject', '对象'), 360)];
  return [
    { title: t('When', '时间'), width: 150, value: (it) => it.at, render: (it) => html`<button type="button" class="muted numeric" onClick=${() => open(it)}>${clock.format(new Date(it.at))}</button>` },
    ...own,
    textColumn(t('User', '用户'), whoOf, 130),
    { ...figure(t('Took', '耗时'), 'milliseconds'), render: ({ detail }) => detail?.milliseconds != null && html`<span class="muted">${showDuration(1000 * detail.milliseconds)}</span>` },
    { title: t('Run', '运行'), width: 76, sortable: false, value: (it) => it.run_id, render: (it) => it.run_id && html`<a href=${link(['runs', it.run_id])}>${t('Open', '查看')}</a>` },
  ];
}

/** @param {{entry: Entry, onClose: () => void}} props */
function Detail({ entry, onClose }) {
  const { sql, ...rest } = entry.detail ?? {};
  const details = Object.entries(rest).filter(([, value]) => value != null)
    .map(([key, value]) => [key, html`<code>${typeof value === 'string' ? value : JSON.stringify(value)}</code>`]);
  const footer = entry.run_id && html`
    <${Button} href=${link(['admin', 'audit'], { run: entry.run_id })} onClick=${onClose}>${t('This run’s entries', '该运行的全部记录')}<//>
    <${Button} kind="primary" icon="workflow" href=${link(['runs', entry.run_id])}>${t('Open the run', '查看运行')}<//>`;
  return html`<${Drawer} title=${changeName(entry.action)} onClose=${onClose} footer=${footer}><div class="stack">
    <${Facts} items=${[[t('When', '时间'), showTime(entry.at)], [t('User', '用户'), whoOf(entry)], [t('Subject', '对象'), entry.subject], ...details]} />
    ${sql && html`<${Code} text=${sql} language="sql" />`}
  </div><//>`;
}
