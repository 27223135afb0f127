import { api } from '../../core/api.js';
import { useDebounced, useLoad, useTitle } from '../../core/hooks.js';
import { t } from '../../core/i18n.js';
import { link, navigate } from '../../core/router.js';
import { html, useEffect, useLayoutEffect, useMemo, useRef, useState } from '../../core/ui.js';
import { Loaded, Notice } from '../../parts/states.js';
import { Diagram } from './diagram.js';
import { useRun } from './follow.js';
import { RunHead } from './head.js';
import { Standing } from './standing.js';
import { FinalState } from './state.js';
import { titleOf } from './status.js';
import { StepPanel } from './step.js';
import { START, firstShown, inReadingOrder } from './steps.js';
import { Timeline } from './timeline.js';

/** @param {{id: string, query: URLSearchParams}} props */
export function RunPage({ id, query }) {
  const followed = useRun(id);
  const shape = useLoad((signal) => api.get('/api/graph', {}, { signal }), []);
  return html`<${Loaded} of=${followed}>${(/** @type {import('./follow.js').Followed} */ data) => html`
    <${Inspector} ...${data} shape=${shape} query=${query} reload=${followed.reload} isStale=${followed.isStale} />`}
  <//>`;
}

/**
 * @param {import('./follow.js').Followed & {query: URLSearchParams, reload: () => void, isStale?: boolean,
 *   shape: import('../../core/hooks.js').Loading<import('./types.js').Shape>}} props
 */
function Inspector({ run, outline, shape, query, reload, isStale }) {
  useTitle(titleOf(run));
  const steps = useMemo(() => inReadingOrder(outline.steps), [outline]);
  const [place, go] = usePlace(run.id, query);
  const named = steps.find(({ step }) => step === place.step) ?? (place.step === 'start' ? steps[0] : undefined);
  const step = named ?? firstShown(steps, run.reply?.node);
  const at = steps.indexOf(step);
  const select = (/** @type {string} */ path) => go({ step: path });
  const isLive = outline.status === 'running';
  // Once the run goes on, the page follows its newest step again.
  const onChange = () => {
    select('');
    reload();
  };

  return html`<div class="run">
    <${RunHead} run=${run} outline=${outline} onChange=${onChange} />
    ${isStale && html`<${Notice} tone="warn">${t('The server is not answering, so this may be out of date. Trying again…', '服务器没有响应，内容可能不是最新的。正在重试…')}<//>`}
    ${place.step && place.step !== START && !named && !run.compacted && html`<${Notice} tone="neutral">
      ${t(`This run has no step “${place.step}”.`, `这次运行没有“${place.step}”这一步。`)}
    <//>`}
    <${Standing} run=${run} outline=${outline} onChange=${onChange} />
    ${run.compacted ? html`<${FinalState} id=${run.id} />` : html`<div class="run-panes">
      <${Diagram} shape=${shape} steps=${steps} at=${at} status=${outline.status} onSelect=${select} />
      <${Timeline} id=${run.id} steps=${steps} at=${at} total=${outline.duration_us} isLive=${isLive}
        isFollowing=${!named} onSelect=${select} />
      <${StepPanel} id=${run.id} step=${step} isLive=${isLive} gate=${outline.ending?.gates?.find(({ path }) => path === step.step)}
        tab=${place.tab} onTab=${(/** @type {string} */ tab) => go({ tab })} />
    </div>`}
  </div>`;
}

/**
 * The step and the tab. The address follows them after a moment, as browsers limit how often it may change.
 * @param {string} id
 * @param {URLSearchParams} query
 */
function usePlace(id, query) {
  const addressed = { step: query.get('step') ?? '', tab: query.get('tab') ?? '' };
  const [place, setPlace] = useState(addressed);
  const isOwnChange = useRef(false);
  const settled = useDebounced(place, 120);
  useLayoutEffect(() => {
    if (!isOwnChange.current) setPlace(addressed);
    isOwnChange.current = false;
  }, [query]);
  useEffect(() => {
    const address = link(['runs', id], settled);
    if (address === link(['runs', id], addressed)) return;
    isOwnChange.current = true;
    navigate(address, { replace: true });
  }, [settled]);
  const go = (/** @type {Partial<typeof place>} */ change) => setPlace((before) => ({ ...before, ...change }));
  return /** @type {const} */ ([place, go]);
}
