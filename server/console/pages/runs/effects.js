import { showDuration } from '../../core/format.js';
import { t } from '../../core/i18n.js';
import { html, useState } from '../../core/ui.js';
import { Badge } from '../../parts/badge.js';
import { Empty } from '../../parts/states.js';
import { Segmented } from '../../parts/tabs.js';
import { modelView } from './known/model.js';
import { queryView } from './known/sql.js';
import { More, Value } from './value.js';

/** @typedef {import('./types.js').Effect} EffectRecord */

const FIRST_SHOWN = 20;

/** Each gives a view of an effect whose shape it knows. Any other is shown as JSON. */
const ownView = (/** @type {EffectRecord} */ effect) => (effect.failed ? undefined : queryView(effect) ?? modelView(effect));

export const hasOwnView = (/** @type {EffectRecord} */ effect) => ownView(effect) !== undefined;

/** @param {{effects: EffectRecord[]}} props */
export function Effects({ effects }) {
  const [shown, setShown] = useState(FIRST_SHOWN);
  if (!effects.length) {
    return html`<${Empty} icon="plug" title=${t('No effects', '没有外部调用')}>
      ${t('This step did not call the outside world.', '这一步没有访问外部系统。')}
    <//>`;
  }
  return html`
    ${effects.slice(0, shown).map((effect) => html`<${Effect} effect=${effect} />`)}
    <${More} left=${effects.length - shown} onClick=${() => setShown(shown * 2)} />`;
}

/** @param {{effect: EffectRecord}} props */
export function Effect({ effect }) {
  const [form, setForm] = useState('view');
  const view = ownView(effect);
  return html`<div class="run-effect">
    <div class="row wrap">
      <h3>${effect.kind}</h3>
      <span class="faint text-sm">${showDuration(effect.duration_us)}</span>
      ${effect.attempt > 1 && html`<${Badge}>${t(`Attempt ${effect.attempt}`, `第 ${effect.attempt} 次尝试`)}<//>`}
      ${effect.failed && html`<${Badge} tone="bad">${t('Failed', '失败')}<//>`}
      ${effect.reused && html`<${Badge} tone="info">${t('Reused from the origin', '沿用原运行的结果')}<//>`}
      <span class="grow"></span>
      ${view && html`<${Segmented} label=${t('Form', '显示方式')} value=${form} onChange=${setForm}
        items=${[{ id: 'view', label: t('Readable', '易读') }, { id: 'json', label: 'JSON' }]} />`}
    </div>
    ${view && form === 'view' ? view : html`<${Value} value=${{ request: effect.request, response: effect.response }} open=${3} />`}
  </div>`;
}
