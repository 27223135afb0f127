import { api } from '../../core/api.js';
import { showAgo, showDuration, showTime } from '../../core/format.js';
import { useLoad } from '../../core/hooks.js';
import { counted, t } from '../../core/i18n.js';
import { link, navigate } from '../../core/router.js';
import { html, useEffect, useMemo, useState } from '../../core/ui.js';
import { Button } from '../../parts/button.js';
import { SearchField, Select } from '../../parts/field.js';
import { Icon } from '../../parts/icon.js';
import { PageFrame } from '../../parts/layout.js';
import { Empty, Loaded } from '../../parts/states.js';
import { Table } from '../../parts/table.js';
import { RUN_STATUSES, RunBadge, shortId, standingOf, titleOf } from './status.js';

/** @typedef {import('./types.js').Run} Run */

const PAGE = 200;
const REFRESH_MS = 5000;
export const RUN_ID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

/**
 * The newest runs. Titles are encrypted where they are kept, so text is searched here, among those loaded.
 * @param {import('../../core/router.js').Query} filter
 */
export function useRuns(filter) {
  const [pages, setPages] = useState(1);
  const loading = useLoad(async (signal) => {
    /** @type {{runs: Run[], before?: string}} */
    const found = { runs: [] };
    for (let page = 0; page < pages && (page === 0 || found.before); page++) {
      const { runs, next_before: before } = await api.get('/api/runs', { ...filter, before: found.before, limit: PAGE }, { signal });
      Object.assign(found, { runs: [...found.runs, ...runs], before });
    }
    return found;
  }, Object.values(filter));
  useEffect(() => {
    const timer = setInterval(() => pages === 1 && !document.hidden && loading.reload(), REFRESH_MS);
    return () => clearInterval(timer);
  }, [pages]);
  const loadMore = () => {
    setPages(pages + 1);
    loading.reload();
  };
  return { ...loading, loadMore };
}

/**
 * @param {Run} run
 * @param {string} search
 */
export function matches(run, search) {
  const text = [titleOf(run), run.id, run.principal, run.thread, standingOf(run).label].join(' ').toLowerCase();
  return search.toLowerCase().split(/\s+/).every((word) => text.includes(word));
}

/** @param {{query: URLSearchParams}} props */
export function RunList({ query }) {
  const [status, session] = [query.get('status') ?? '', query.get('session') ?? ''];
  const [search, setSearch] = useState('');
  const listed = useRuns({ status, session_id: session });
  const found = useMemo(() => listed.data?.runs.filter((run) => matches(run, search)) ?? [], [listed.data, search]);
  const filter = (/** @type {object} */ change) => navigate(link(['runs'], { status, session, ...change }), { replace: true });
  const statuses = Object.entries(RUN_STATUSES).map(([value, [, english, chinese]]) => ({ value, label: t(english, chinese) }));

  return html`<${PageFrame} title=${t('Runs', '运行记录')}
    description=${t('Every step of a run is saved. Open one to see what happened, and why.', '每次运行的每一步都有记录。打开一条，看看发生了什么、为什么。')}>
    <div class="row wrap runs-filters">
      <${SearchField} label=${t('Search, or paste a run’s id', '搜索，或粘贴运行 ID')} value=${search} onChange=${setSearch} />
      <${Select} hideLabel label=${t('Status', '状态')} value=${status} onChange=${(/** @type {string} */ value) => filter({ status: value })}
        options=${[{ value: '', label: t('Any status', '全部状态') }, ...statuses]} />
      ${session && html`<${Button} icon="x" onClick=${() => filter({ session: '' })}>${t('Session', '会话')} ${shortSession(session)}<//>`}
    </div>
    <${Loaded} of=${listed}>${(/** @type {{runs: Run[], before?: string}} */ { runs, before }) => html`
      ${found.length ? html`<${Table} label=${t('Runs', '运行记录')} rows=${found} columns=${columns(runs)} maxHeight="calc(100dvh - 250px)"
        onRowClick=${(/** @type {Run} */ run) => navigate(link(['runs', run.id]))} />`
      : html`<${Nothing} search=${search.trim()} isFiltered=${Boolean(status || session || search)} />`}
      ${runs.length > 0 && html`<div class="row text-sm faint">
        <span class="grow" role="status">
          ${search ? t(`${found.length} of the ${runs.length} newest match`, `最新 ${runs.length} 条中有 ${found.length} 条匹配`) : counted(runs.length, 'run', '条')}
        </span>
        ${before && html`<${Button} small busy=${listed.loading} onClick=${listed.loadMore}>${t('Load older runs', '加载更早的记录')}<//>`}
      </div>`}`}
    <//>
  <//>`;
}

const shortSession = (/** @type {string} */ name) => (RUN_ID.test(name) ? shortId(name) : name);

/** @param {{search: string, isFiltered: boolean}} props */
function Nothing({ search, isFiltered }) {
  if (RUN_ID.test(search)) {
    return html`<${Empty} icon="search" title=${t('It is not among these runs', '列表中没有这条记录')}
      action=${html`<${Button} href=${link(['runs', search])}>${t('Open it by its id', '按 ID 打开')}<//>`} />`;
  }
  if (isFiltered) return html`<${Empty} icon="search" title=${t('No run matches', '没有匹配的记录')} />`;
  return html`<${Empty} icon="workflow" title=${t('No runs yet', '还没有运行记录')}>
    ${t('A run shows here as soon as it starts.', '运行一开始就会出现在这里。')}
  <//>`;
}

/**
 * @param {Run[]} runs
 * @returns {import('../../parts/table.js').TableColumn[]}
 */
function columns(runs) {
  const elapsed = (/** @type {Run} */ run) =>
    run.status === 'running' ? null : 1000 * (Date.parse(run.updated_at) - Date.parse(run.started_at));
  const user = { title: t('User', '用户'), width: 120, value: (/** @type {Run} */ run) => run.principal };
  const session = {
    title: t('Session', '会话'), width: 110, value: (/** @type {Run} */ run) => run.thread,
    render: (/** @type {Run} */ { thread }) =>
      thread && html`<a class="mono" href=${link(['runs'], { session: thread })}>${shortSession(thread)}</a>`,
  };
  return [
    { title: t('Run', '运行'), width: 250, value: titleOf, render: (run) => html`<a href=${link(['runs', run.id])} title=${run.title}>
      ${run.forked_from && html`<span class="runs-fork" title=${t('A fork', '分叉')}><${Icon} name="git-fork" size=${13} /></span>`}${titleOf(run)}
    </a>` },
    { title: t('Status', '状态'), width: 110, value: (run) => standingOf(run).label, render: (run) => html`<${RunBadge} run=${run} />` },
    ...(new Set(runs.map((run) => run.principal)).size > 1 ? [user] : []),
    ...(runs.some((run) => run.thread) ? [session] : []),
    { title: t('Started', '开始时间'), width: 130, value: (run) => run.started_at,
      render: (run) => html`<span class="muted" title=${showTime(run.started_at)}>${showAgo(run.started_at)}</span>` },
    { title: t('Elapsed', '历时'), width: 90, numeric: true, value: elapsed,
      render: (run) => elapsed(run) !== null && showDuration(Number(elapsed(run))) },
  ];
}
