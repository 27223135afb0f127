import { showDuration } from '../../core/format.js';
import { useVisibleRows } from '../../core/hooks.js';
import { counted, t } from '../../core/i18n.js';
import { link } from '../../core/router.js';
import { classes, html, useLayoutEffect, useMemo, useRef } from '../../core/ui.js';
import { Button } from '../../parts/button.js';
import { Icon, Spinner } from '../../parts/icon.js';
import { ShortStepName, markOf, stepName } from './status.js';
import { START, depthOf, hadTrouble, partsOf, within } from './steps.js';

/** @typedef {import('./types.js').Step} Step */

/** runs.css has the same. */
const ROW_HEIGHT = 44;
const INDENT = 14;
const PAGE = 10;

/** @type {Record<string, number>} */
const KEYS_ANYWHERE = { ArrowLeft: -1, ArrowRight: 1, k: -1, j: 1 };
/** @type {Record<string, number>} */
const KEYS_IN_THE_LIST = { ArrowUp: -1, ArrowDown: 1, PageUp: -PAGE, PageDown: PAGE, Home: -Infinity, End: Infinity };

/**
 * The steps on one time axis. Only those in view are drawn.
 * @param {{id: string, steps: Step[], at: number, total: number, isLive: boolean, isFollowing: boolean, onSelect: (step: string) => void}} props
 */
export function Timeline({ id, steps, at, total, isLive, isFollowing, onSelect }) {
  const list = useRef(/** @type {HTMLElement | null} */ (null));
  const { first, end } = useVisibleRows(list, steps.length, ROW_HEIGHT);
  // Keys can come faster than renders, so each moves on from the last one's step.
  const cursor = useRef(at);
  cursor.current = at;
  const goTo = (/** @type {number} */ index) => {
    cursor.current = Math.max(0, Math.min(steps.length - 1, index));
    onSelect(steps[cursor.current].step);
  };
  const moveBy = (/** @type {Record<string, number>} */ keys) => (/** @type {KeyboardEvent} */ event) => {
    const isTaken = event.target instanceof Element && event.target.closest('input, textarea, select, dialog, [popover], .table');
    if (!Object.hasOwn(keys, event.key) || isTaken || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    goTo(cursor.current + keys[event.key]);
  };
  useLayoutEffect(() => {
    const listener = moveBy(KEYS_ANYWHERE);
    addEventListener('keydown', listener);
    return () => removeEventListener('keydown', listener);
  }, [steps]);
  useLayoutEffect(() => {
    const element = list.current;
    if (!element) return;
    const [least, most] = [(at + 2) * ROW_HEIGHT - element.clientHeight, (at - 1) * ROW_HEIGHT];
    const nearest = Math.min(Math.max(element.scrollTop, least), most);
    // A step moves the list as little as it can, and a jump lands in the middle.
    element.scrollTop = Math.abs(nearest - element.scrollTop) > 2 * ROW_HEIGHT ? (least + most) / 2 : nearest;
  }, [at]);

  const scopes = useMemo(() => Map.groupBy(steps, ({ step }) => within(step)), [steps]);
  const troubles = steps.filter(hadTrouble);
  const nextTrouble = steps.find((step, index) => index > at && hadTrouble(step)) ?? troubles[0];
  return html`<section class="run-pane run-timeline" aria-label=${t('Timeline', '时间线')}>
    <div class="run-pane-head">
      <${Button} kind="quiet" small icon="chevron-left" label=${t('Previous step (←)', '上一步（←）')} onClick=${() => goTo(at - 1)} />
      <${Button} kind="quiet" small icon="chevron-right" label=${t('Next step (→)', '下一步（→）')} onClick=${() => goTo(at + 1)} />
      <input type="range" class="grow" style=${{ '--passed': `${(100 * at) / (steps.length - 1 || 1)}%` }}
        min="0" max=${steps.length - 1} value=${at} aria-label=${t('Step', '步骤')}
        aria-valuetext=${stepName(steps[at].step)} onInput=${(/** @type {{currentTarget: HTMLInputElement}} */ event) => goTo(event.currentTarget.valueAsNumber)} />
      <span class="run-position">${at} / ${steps.length - 1}</span>
    </div>
    <div class="run-steps" ref=${list} role="listbox" tabindex="0" aria-label=${t('Steps', '步骤')}
      aria-activedescendant=${at >= first && at < end ? `step-${at}` : undefined} onKeyDown=${moveBy(KEYS_IN_THE_LIST)}>
      <div role="none" style=${{ height: steps.length * ROW_HEIGHT, paddingTop: first * ROW_HEIGHT }}>
        ${steps.slice(first, end).map((step, offset) => html`<${Row} key=${step.step} id=${id} step=${step} index=${first + offset}
          inside=${scopes.get(step.step)?.length} count=${steps.length}
          isSelected=${first + offset === at} total=${total} isLive=${isLive} onSelect=${onSelect} />`)}
      </div>
    </div>
    ${(isLive || nextTrouble) && html`<div class="run-pane-foot">
      ${nextTrouble && html`<${Button} kind="quiet" small icon="triangle-alert" onClick=${() => onSelect(nextTrouble.step)}>
        ${t('Next failure', '下一处失败')}<span class="count">${troubles.length}</span>
      <//>`}
      <span class="grow"></span>
      ${isLive && (isFollowing ? html`<span class="row"><${Spinner} />${t('Live', '实时')}</span>`
      : html`<${Button} kind="quiet" small icon="arrow-down" onClick=${() => onSelect('')}>${t('Follow', '跟随最新')}<//>`)}
    </div>`}
  </section>`;
}

/**
 * @param {{id: string, step: Step, inside?: number, index: number, count: number, isSelected: boolean, total: number, isLive: boolean,
 *   onSelect: (step: string) => void}} props
 */
function Row({ id, step, inside, index, count, isSelected, total, isLive, onSelect }) {
  const { tone, icon, label } = markOf(step, isLive);
  const share = (/** @type {number} */ time) => `${(100 * time) / (total || 1)}%`;
  const click = (/** @type {MouseEvent & {currentTarget: HTMLElement}} */ event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    /** @type {HTMLElement | null} */ (event.currentTarget.closest('[role=listbox]'))?.focus({ preventScroll: true });
    onSelect(step.step);
  };
  const isTimed = step.step !== START && step.status !== 'waiting';
  return html`<a id="step-${index}" role="option" tabindex="-1" aria-selected=${isSelected} aria-posinset=${index + 1} aria-setsize=${count}
    class=${classes('run-step', `tone-${tone}`, step.inherited && 'inherited', partsOf(step.step).branch !== undefined && 'task')}
    data-step=${step.step} href=${link(['runs', id], { step: step.step })} onClick=${click}>
    <span class="run-indent" style=${{ width: Math.min(depthOf(step.step), 5) * INDENT }}></span>
    <span class="run-mark"><${Icon} name=${icon} size=${14} class=${icon === 'loader-circle' && 'spin'} /></span>
    <span class="run-lines grow">
      <span class="ellipsis"><${ShortStepName} path=${step.step} /><span class="visually-hidden">, ${label}</span></span>
      ${isTimed && html`
        <small class="numeric">${showDuration(step.duration_us)}</small>
        <span class="run-bar"><i style=${{ left: `min(${share(step.start_us)}, 100% - 2px)`, width: share(step.duration_us) }}></i></span>`}
      <small class="run-gist ellipsis">${gist(step, inside) || label}</small>
    </span>
  </a>`;
}

/**
 * @param {Step} step
 * @param {number} [inside] How many steps a subgraph took.
 */
function gist({ failed_attempts: failures, fault, note, changed, effects }, inside) {
  if (fault) return `${failures > 1 ? `${counted(failures, 'failure', '次失败')}: ` : ''}${fault.message}`;
  if (inside) return [counted(inside, 'step', '步'), note].filter(Boolean).join(' · ');
  return note ?? [...new Set([...changed, ...Object.keys(effects)])].join(', ');
}
