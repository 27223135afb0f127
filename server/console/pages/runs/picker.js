import { showAgo } from '../../core/format.js';
import { t } from '../../core/i18n.js';
import { link } from '../../core/router.js';
import { html, useState } from '../../core/ui.js';
import { Badge } from '../../parts/badge.js';
import { Dialog } from '../../parts/dialog.js';
import { SearchField } from '../../parts/field.js';
import { Empty, Loaded } from '../../parts/states.js';
import { RUN_ID, matches, useRuns } from './list.js';
import { RunBadge, titleOf } from './status.js';

/** @typedef {import('./types.js').Run} Run */

const MOST_SHOWN = 30;

/**
 * Offers runs to compare one with: its origin and its forks, then those of the same title, then the newest.
 * @param {{run: Run, onClose: () => void}} props
 */
export function RunPicker({ run, onClose }) {
  const [search, setSearch] = useState('');
  const listed = useRuns({});
  const origin = run.forked_from?.run;
  const kinship = (/** @type {Run} */ other) =>
    (other.id === origin && t('Its origin', '原运行')) || (other.forked_from?.run === run.id && t('Its fork', '它的分叉'));
  const nearness = (/** @type {Run} */ other) => 2 * Number(Boolean(kinship(other))) + Number(other.title === run.title);
  // The older run stands on the left.
  const address = (/** @type {string} */ other) => link(['runs', ...(other < run.id ? [other, 'compare', run.id] : [run.id, 'compare', other])]);
  const choices = (/** @type {{runs: Run[]}} */ { runs }) => {
    const found = runs.filter((other) => other.id !== run.id && matches(other, search)).sort((a, b) => nearness(b) - nearness(a));
    const byId = [search.trim() || origin].find((id) => id && RUN_ID.test(id) && !found.some((other) => other.id === id));
    if (!found.length && !byId) return html`<${Empty} icon="search" title=${t('No other run matches', '没有其他匹配的运行')} />`;
    return html`<ul class="plain-list run-choices">
      ${byId && html`<li><a href=${address(byId)}><span class="grow mono">${byId}</span></a></li>`}
      ${found.slice(0, MOST_SHOWN).map((other) => html`<li key=${other.id}><a href=${address(other.id)}>
        <span class="grow"><span class="ellipsis">${titleOf(other)}</span><small class="faint">${showAgo(other.started_at)}</small></span>
        ${kinship(other) && html`<${Badge} tone="info">${kinship(other)}<//>`}<${RunBadge} run=${other} />
      </a></li>`)}
    </ul>`;
  };
  return html`<${Dialog} title=${t('Compare with', '选择要对比的运行')} onClose=${onClose}><div class="stack tight">
    <${SearchField} autofocus label=${t('Search, or paste a run’s id', '搜索，或粘贴运行 ID')} value=${search} onChange=${setSearch} />
    <${Loaded} of=${listed}>${choices}<//>
  </div><//>`;
}
