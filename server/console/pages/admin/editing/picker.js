import { t } from '../../../core/i18n.js';
import { html, useMemo, useState } from '../../../core/ui.js';
import { Button } from '../../../parts/button.js';
import { Checkbox, SearchField } from '../../../parts/field.js';
import { Segmented } from '../../../parts/tabs.js';
import { matching } from '../../catalogue/reading.js';
import { Note, onEnter } from './controls.js';
import { listOf } from './definition.js';

/** @typedef {{id: string, name?: string, names?: string[], description?: string | null, extra?: import('../../../core/ui.js').Children}} Option */

const MOST_SHOWN = 200;
const SEARCHED_FROM = 9;

/**
 * Some of many. Those that were chosen at first come first, and one that is no longer offered can still be taken out.
 * @param {{label: string, options: Option[], chosen: string[], onChange: (chosen: string[]) => void}} props
 */
export function Picker({ label, options, chosen, onChange }) {
  const [text, setText] = useState('');
  const first = useMemo(() => new Set(chosen), []);
  const [offered, picked] = [new Set(options.map(({ id }) => id)), new Set(chosen)];
  const all = [...[...first].filter((id) => !offered.has(id)).map((id) => /** @type {Option} */ ({ id })), ...options];
  const found = matching(all, text).toSorted((a, b) => Number(first.has(b.id)) - Number(first.has(a.id)));
  const put = (/** @type {Option[]} */ some, /** @type {boolean} */ on) => {
    const ids = new Set(some.map(({ id }) => id));
    onChange([...(on ? picked.union(ids) : picked.difference(ids))]);
  };
  const areAllOn = found.every(({ id }) => picked.has(id));
  if (!all.length) return html`<p class="faint text-sm">${t('There are none to choose from.', '没有可选项。')}</p>`;
  return html`<div class="admin-picker" role="group" aria-label=${label}>
    ${all.length >= SEARCHED_FROM && html`<${SearchField} label=${t('Search', '搜索')} value=${text} onChange=${setText} onKeyDown=${onEnter()} />`}
    <ul class="plain-list">
      ${found.slice(0, MOST_SHOWN).map((option) => html`<li class="row" key=${option.id}>
        <${Checkbox} checked=${picked.has(option.id)} onChange=${(/** @type {boolean} */ on) => put([option], on)} label=${html`${option.id}
          ${option.name && option.name.toLowerCase() !== option.id.replaceAll('_', ' ').toLowerCase() && html` <span class="faint">${option.name}</span>`}`} />
        ${option.extra}
      </li>`)}
      ${found.length > MOST_SHOWN && html`<li class="faint">${t(`Search to reach the other ${found.length - MOST_SHOWN}.`, `还有 ${found.length - MOST_SHOWN} 项，请搜索。`)}</li>`}
      ${!found.length && html`<li class="faint">${t('Nothing matches.', '没有匹配项。')}</li>`}
    </ul>
    <div class="row">
      <small class="grow faint">${t(`${chosen.length} of ${all.length} chosen`, `已选 ${chosen.length} / ${all.length}`)}</small>
      ${found.length > 1 && html`<${Button} kind="quiet" small onClick=${() => put(found, !areAllOn)}>${areAllOn ? t('Choose none', '全不选') : t('Choose all', '全选')}<//>`}
    </div>
  </div>`;
}

/**
 * A list that grants all when it is left out, and none when it is empty.
 * @param {{label: string, form: import('./form.js').Form, name: string, options: Option[]}} props
 */
export function Grant({ label, form, name, options }) {
  const isAll = form.draft[name] === undefined;
  const [earlier, setEarlier] = useState(/** @type {string[]} */ ([]));
  const choose = (/** @type {string} */ mode) => {
    if (isAll === (mode === 'all')) return;
    if (!isAll) setEarlier(listOf(form.draft[name]));
    form.set(name, isAll ? earlier : undefined);
  };
  const { onChange, error } = form.bind(name);
  return html`<div class="stack tight">
    <div class="row"><b class="grow text-sm">${label}</b>
      <${Segmented} label=${label} value=${isAll ? 'all' : 'some'} onChange=${choose}
        items=${[{ id: 'all', label: t('All', '全部') }, { id: 'some', label: t('Only these', '仅限所选') }]} />
    </div>
    ${!isAll && html`<${Picker} label=${label} options=${options} chosen=${listOf(form.draft[name])} onChange=${onChange} />`}
    <${Note} error=${error} />
  </div>`;
}
