import { t } from '../../../core/i18n.js';
import { html } from '../../../core/ui.js';
import { Button } from '../../../parts/button.js';
import { Facts } from '../../../parts/layout.js';
import { Notice } from '../../../parts/states.js';
import { changedKeys } from './definition.js';

/** @typedef {import('./change.js').Definition} Definition */

/** @param {{base: Definition, mine: Definition, theirs: Definition, onMerge: () => void}} props */
export function Conflict({ base, mine, theirs, onMerge }) {
  const own = changedKeys(base, mine);
  const items = changedKeys(base, theirs).map((key) => [key, html`
    <code>${JSON.stringify(theirs[key]) ?? t('(removed)', '（已删除）')}</code>
    ${own.includes(key) && html` <b>${t('You changed this too, and yours would replace it.', '你也改了这一项，合并后以你的为准。')}</b>`}`]);
  return html`<div role="alert"><${Notice} tone="warn"><div class="stack tight">
    <b>${t('Someone changed this while you were editing. Nothing was saved. It now has:', '你编辑期间有人修改了它，因此尚未保存。它现在是：')}</b>
    <div class="admin-theirs" tabindex="0"><${Facts} items=${items} /></div>
    <div><${Button} small onClick=${onMerge}>${t('Put my changes on top', '合并我的修改')}<//></div>
  </div><//></div>`;
}
