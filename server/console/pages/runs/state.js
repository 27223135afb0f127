import { useLoad } from '../../core/hooks.js';
import { t } from '../../core/i18n.js';
import { html } from '../../core/ui.js';
import { Loaded, Notice } from '../../parts/states.js';
import { readStep } from './follow.js';
import { START } from './steps.js';
import { Value } from './value.js';

/** @typedef {import('./types.js').Detail} Detail */

/** @param {{detail: Detail}} props */
export const State = ({ detail: { state, state_error: error, changes } }) => (error
  ? html`<${Notice} tone="warn">${t('The state cannot be rebuilt: ', '无法还原状态：')}${error}<//>`
  : html`<${Value} value=${state} changed=${changes.map((change) => change.at)} framed />`);

/** @param {{id: string}} props */
export function FinalState({ id }) {
  const loading = useLoad((signal) => readStep(id, START, signal), [id]);
  return html`
    <${Notice} tone="neutral">${t('This run was compacted, so only its final state is left.', '这次运行已被压缩，只保留了最终状态。')}<//>
    <${Loaded} of=${loading}>${(/** @type {Detail} */ detail) => html`<${State} detail=${detail} />`}<//>`;
}
