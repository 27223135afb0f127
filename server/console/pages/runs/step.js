import { useDebounced, useLoad } from '../../core/hooks.js';
import { t } from '../../core/i18n.js';
import { link } from '../../core/router.js';
import { classes, html, useRef, useState } from '../../core/ui.js';
import { Badge } from '../../parts/badge.js';
import { Button, copy } from '../../parts/button.js';
import { Empty, Loaded, Notice } from '../../parts/states.js';
import { Tabs } from '../../parts/tabs.js';
import { Effects } from './effects.js';
import { readStep } from './follow.js';
import { ForkDialog } from './fork.js';
import { Overview } from './overview.js';
import { State } from './state.js';
import { markOf, stepName } from './status.js';
import { START, hasFinished } from './steps.js';
import { Value } from './value.js';

/** @typedef {import('./types.js').Step} Step */
/** @typedef {import('./types.js').Detail} Detail */

/** A held arrow key passes steps faster than they are worth loading. */
const SETTLING_MS = 50;

/** @param {{id: string, step: Step, isLive: boolean, gate?: {prompt: unknown}, tab: string, onTab: (tab: string) => void}} props */
export function StepPanel({ id, step, isLive, gate, tab, onTab }) {
  const [forking, setForking] = useState('');
  const settled = useDebounced(step, SETTLING_MS);
  const loading = useLoad(async (signal) => ({ step: settled, detail: await readStep(id, settled.step, signal) }), [settled]);
  // The last step stays until the next has come, so that stepping neither flickers nor folds what was opened.
  const last = useRef(loading.data);
  const shown = (last.current = loading.data ?? last.current);
  const isBehind = !loading.error && shown?.step.step !== step.step;

  const { tone, label } = markOf(step, isLive);
  const effects = Object.values(step.effects).reduce((sum, count) => sum + count, 0);
  const tabs = [
    { id: 'overview', label: t('Overview', '概览') },
    { id: 'state', label: t('State', '状态') },
    { id: 'update', label: t('Update', '更新') },
    { id: 'effects', label: t('Effects', '外部调用'), count: effects || undefined },
  ];
  const chosen = tabs.some((it) => it.id === tab) ? tab : 'overview';
  const copyLink = () => copy(location.origin + link(['runs', id], { step: step.step, tab }));

  return html`<section class="run-pane run-detail" aria-label=${t('Step', '步骤')} aria-busy=${isBehind}>
    <div class="run-pane-head">
      <h2 class="ellipsis" title=${step.step}>${stepName(step.step)}</h2>
      <${Badge} tone=${tone}>${label}<//>
      <span class="grow"></span>
      <${Button} kind="quiet" small icon="link" label=${t('Copy a link to this step', '复制这一步的链接')} onClick=${copyLink} />
      ${hasFinished(step) && html`<${Button} small icon="git-fork" onClick=${() => setForking(step.step)}>${t('Fork from here', '从这里分叉')}<//>`}
    </div>
    <${Tabs} label=${t('About this step', '步骤详情')} items=${tabs} value=${chosen} onChange=${onTab}>
      <div class=${classes('run-body stack', isBehind && 'behind')} tabindex="0">
        <${Loaded} of=${{ ...loading, data: shown }}>${(/** @type {{step: Step, detail: Detail}} */ data) => body(chosen, data, gate)}<//>
      </div>
    <//>
    ${forking && html`<${ForkDialog} id=${id} step=${forking} onClose=${() => setForking('')} />`}
  </section>`;
}

/**
 * @param {string} tab
 * @param {{step: Step, detail: Detail}} shown
 * @param {{prompt: unknown}} [gate]
 */
function body(tab, { step, detail }, gate) {
  if (tab === 'effects') return html`<${Effects} key=${step.step} effects=${detail.effects} />`;
  if (tab === 'state' || (tab === 'overview' && step.step === START)) {
    return html`
      ${!hasFinished(step) && html`<${Notice} tone="neutral">${t('This step has not finished, so this is the run’s latest state.', '这一步尚未完成，下面是运行的最新状态。')}<//>`}
      <${State} detail=${detail} />`;
  }
  if (tab === 'overview') return html`<${Overview} key=${step.step} step=${step} detail=${detail} gate=${gate} />`;
  if (!detail.exit) return html`<${Empty} icon="circle-dashed" title=${t('This step has returned no update', '这一步没有返回更新')} />`;
  return html`<${Value} key=${step.step} value=${detail.update} open=${3} framed />`;
}
