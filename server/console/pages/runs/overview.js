// What is worth knowing about a step, most pressing first.

import { showDuration } from '../../core/format.js';
import { t } from '../../core/i18n.js';
import { html } from '../../core/ui.js';
import { Badge } from '../../parts/badge.js';
import { Facts } from '../../parts/layout.js';
import { Notice } from '../../parts/states.js';
import { Differences } from './differences.js';
import { Effect, hasOwnView } from './effects.js';
import { Gates, gatesOf } from './known/gates.js';
import { Statements, statementsOf } from './known/sql.js';
import { stepName } from './status.js';
import { hasFinished } from './steps.js';
import { Value } from './value.js';

const MOST_EFFECTS = 10;

/** @param {{title: string, children: import('../../core/ui.js').Children}} props */
const Section = ({ title, children }) => html`<div class="stack tight"><h3 class="run-label">${title}</h3>${children}</div>`;

/** @param {{step: import('./types.js').Step, detail: import('./types.js').Detail, gate?: {prompt: unknown}}} props */
export function Overview({ step, detail, gate }) {
  const { update, failures, answer, edits, events, changes } = detail;
  const [gates, statements] = [gatesOf(update), statementsOf(update)];
  const isRepeat = gates.some(({ gate, message }) => update.note === `${gate}: ${message}`);
  const note = typeof update?.note === 'string' && !isRepeat && update.note;
  const notable = detail.effects.filter((effect) => effect.failed || hasOwnView(effect)).slice(0, MOST_EFFECTS);
  /** @type {(title: string, isDue: unknown, content: () => import('../../core/ui.js').Children) => unknown} */
  const section = (title, isDue, content) => Boolean(isDue) && html`<${Section} title=${title}>${content()}<//>`;

  return html`
    ${note && html`<p class="run-note">${note}</p>`}
    ${step.status === 'failed' && step.fault && !failures.length && html`<${Notice} tone="bad">${step.fault.message}<//>`}
    ${section(t('Failed attempts', '失败的尝试'), failures.length, () => html`<ol class="run-findings plain-list">
      ${failures.map(({ attempt, fault, retry_at: retry }) => html`<li>
        <${Badge} tone=${retry ? 'warn' : 'bad'}>${attempt} · ${fault.class}<//><span>${fault.message}</span>
      </li>`)}
    </ol>`)}
    ${section(t('Gates', '校验关卡'), gates.length, () => html`<${Gates} results=${gates} />`)}
    ${section(t('It asks', '它的提问'), gate, () => html`<${Value} value=${gate?.prompt} open=${2} framed />`)}
    ${section(t('Answer', '收到的回答'), answer !== null, () => html`<${Value} value=${answer} />`)}
    ${section('SQL', statements.length, () => html`<${Statements} statements=${statements} />`)}
    ${notable.map((effect) => html`<${Effect} effect=${effect} />`)}
    ${section(t('Events', '事件'), events.length, () => html`<${Value} value=${events.map(({ name, data }) => ({ [name]: data }))} open=${3} />`)}
    ${section(t('Edited by a fork', '分叉时的修改'), edits.length, () => edits.map((edit) => html`<${Value} value=${edit} />`))}
    ${section(t('Changes to the state', '状态的变化'), hasFinished(step), () => (detail.state_error
      ? html`<${Notice} tone="warn">${detail.state_error}<//>`
      : html`<${Differences} differences=${changes} count=${detail.change_count} />`))}
    <${Section} title=${t('Timing and route', '耗时与路径')}><${Facts} items=${facts(step, detail)} /><//>`;
}

/**
 * @param {import('./types.js').Step} step
 * @param {import('./types.js').Detail} detail
 */
function facts(step, { exit, effects }) {
  const outside = effects.filter((effect) => !effect.reused).reduce((sum, effect) => sum + effect.duration_us, 0);
  const origin = (step.inherited && t('The run that this one was forked from', '分叉所源自的运行')) || (step.cached && t('The node’s cache', '节点缓存'));
  return [
    [t('Began at', '开始于'), `+${showDuration(step.start_us)}`],
    [t('Took', '耗时'), step.status !== 'waiting' && showDuration(step.duration_us)],
    [t('In effects', '外部调用耗时'), outside > 0 && showDuration(outside)],
    [t('Came after', '上游'), step.from.map(stepName).join(', ')],
    [t('Jumped to', '跳转到'), typeof exit === 'object' && exit?.jump],
    [t('Taken from', '结果来自'), origin],
  ];
}
