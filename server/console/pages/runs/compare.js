import { api } from '../../core/api.js';
import { showDuration, showTime } from '../../core/format.js';
import { useLoad } from '../../core/hooks.js';
import { counted, t } from '../../core/i18n.js';
import { link, navigate } from '../../core/router.js';
import { html, useMemo, useState } from '../../core/ui.js';
import { Badge } from '../../parts/badge.js';
import { Checkbox } from '../../parts/field.js';
import { PageFrame } from '../../parts/layout.js';
import { Loaded, Notice } from '../../parts/states.js';
import { Table } from '../../parts/table.js';
import { Tabs } from '../../parts/tabs.js';
import { Differences } from './differences.js';
import { read, runPath } from './follow.js';
import { RunBadge, titleOf } from './status.js';
import { pairUp } from './steps.js';

/** @typedef {import('./follow.js').Followed} Followed */
/** @typedef {import('./types.js').Difference} Difference */
/** @typedef {{differences: Difference[], steps?: {path: string, differences: Difference[]}[]}} Compared */
/** @typedef {ReturnType<typeof pairUp>[number] & {differences: Difference[]}} Pair */

const SIDES = /** @type {[string, string]} */ (['A', 'B']);
const TONES = ['info', 'violet'];

/** @param {{ids: string[], query: URLSearchParams}} props */
export function Comparison({ ids, query }) {
  const loading = useLoad((signal) => Promise.all([
    api.get(`${runPath(ids[0])}/diff`, { other: ids[1] }, { signal }), ...ids.map((id) => read(id, signal)),
  ]), ids);
  const address = (/** @type {import('../../core/router.js').Query} */ place) => link(['runs', ids[0], 'compare', ids[1]], place);
  const content = (/** @type {[Compared, Followed, Followed]} */ [compared, ...sides]) => {
    const tabs = [
      ...(compared.steps ? [{ id: 'steps', label: t('In the steps', '步骤差异'), count: compared.steps.length }] : []),
      { id: 'state', label: t('In the final state', '最终状态差异'), count: compared.differences.length },
    ];
    const tab = query.get('tab') === 'state' ? 'state' : tabs[0].id;
    return html`
      <div class="compare-sides">${sides.map((side, at) => html`<${Side} ...${side} at=${at} />`)}</div>
      <${Tabs} label=${t('Differences', '差异')} items=${tabs} value=${tab} onChange=${(/** @type {string} */ to) => navigate(address({ tab: to }), { replace: true })}>
        ${tab === 'state' ? html`<${Differences} sides=${SIDES} differences=${compared.differences} />`
        : html`<${Steps} sides=${sides} compared=${compared} chosen=${query.get('step')} address=${address} />`}
      <//>`;
  };
  return html`<${PageFrame} wide title=${t('Compare two runs', '对比两次运行')} back=${{ href: link(['runs']), label: t('Runs', '运行记录') }}>
    <${Loaded} of=${loading}>${content}<//>
  <//>`;
}

/** @param {Followed & {at: number}} props */
const Side = ({ run, outline, at }) => html`<div class="card stack tight">
  <div class="row">
    <${Badge} tone=${TONES[at]}>${SIDES[at]}<//>
    <a class="grow ellipsis compare-title" href=${link(['runs', run.id])}>${titleOf(run)}</a><${RunBadge} run=${run} />
  </div>
  ${run.reply?.answer && html`<p class="text-sm">${run.reply.answer}</p>`}
  <p class="text-sm faint">${showTime(run.started_at)} · ${counted(outline.steps.length, 'step', '步')} · ${showDuration(outline.duration_us)}</p>
</div>`;

/** @param {Pair} pair */
function verdict({ sides: [left, right], differences }) {
  if (!left || !right) return { tone: TONES[left ? 0 : 1], label: t(`Only in ${SIDES[left ? 0 : 1]}`, `仅 ${SIDES[left ? 0 : 1]} 有`) };
  return differences.length || left.status !== right.status ? { tone: 'warn', label: t('Differs', '不同') } : undefined;
}

/** @param {{sides: Followed[], compared: Compared, chosen: string | null, address: (place: {step: string}) => string}} props */
function Steps({ sides, compared, chosen, address }) {
  const [hidesSame, setHidesSame] = useState(false);
  const pairs = useMemo(() => {
    const found = new Map(compared.steps?.map(({ path, differences }) => [path, differences]));
    return pairUp(sides[0].outline.steps, sides[1].outline.steps).map((pair) => ({ ...pair, differences: found.get(pair.step) ?? [] }));
  }, [compared]);
  const rows = useMemo(() => pairs.filter((pair) => !hidesSame || verdict(pair)), [pairs, hidesSame]);
  const pair = pairs.find(({ step }) => step === chosen) ?? pairs.find(verdict);
  /** @type {import('../../parts/table.js').TableColumn[]} */
  const columns = [
    { title: t('Step', '步骤'), width: 150, value: (row) => row.step, render: ({ step }) => html`<a href=${address({ step })} title=${step}>${step}</a>` },
    { title: t('Result', '结果'), width: 104, value: (row) => verdict(row)?.label, render: (row) => (verdict(row)
      ? html`<${Badge} tone=${verdict(row)?.tone}>${verdict(row)?.label}<//>` : html`<span class="faint">${t('Same', '相同')}</span>`) },
    ...SIDES.map((title, at) => ({ title, width: 80, minor: true, numeric: true, value: (/** @type {Pair} */ row) => row.sides[at]?.duration_us,
      render: (/** @type {Pair} */ { sides: { [at]: step } }) => step && showDuration(step.duration_us) })),
  ];
  return html`<div class="compare-steps">
    <div class="stack tight">
      <${Table} label=${t('Steps', '步骤')} rows=${rows} columns=${columns} maxHeight="max(320px, 100dvh - 400px)" isSelected=${(/** @type {Pair} */ row) => row === pair}
        onRowClick=${(/** @type {Pair} */ { step }) => navigate(address({ step }), { replace: true })} />
      <${Checkbox} label=${t('Only steps that differ', '只看不同的步骤')} checked=${hidesSame} onChange=${setHidesSame} />
    </div>
    ${pair ? html`<div class="stack tight">
      <div class="row wrap"><h2 class="grow">${pair.step}</h2>${sides.map(({ run }, at) => pair.sides[at] && html`
        <a class="text-sm" href=${link(['runs', run.id], { step: pair.step })}>${t(`Open in ${SIDES[at]}`, `在 ${SIDES[at]} 中打开`)}</a>`)}
      </div>
      <${Differences} key=${pair.step} sides=${SIDES} differences=${pair.differences.length || !verdict(pair) ? pair.differences
        : [{ at: '/status', left: pair.sides[0]?.status, right: pair.sides[1]?.status }]} />
    </div>` : html`<div><${Notice} tone="good">${t('Both runs took the same steps, with the same results.', '两次运行的步骤和结果完全相同。')}<//></div>`}
  </div>`;
}
