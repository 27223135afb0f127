import { api } from '../../core/api.js';
import { useDebounced, useLoad } from '../../core/hooks.js';
import { t } from '../../core/i18n.js';
import { html, useEffect } from '../../core/ui.js';
import { Icon } from '../../parts/icon.js';

/** @typedef {{kind: keyof typeof ICONS, text: string, start: number, end: number, detail: string}} Completion */

const ICONS = { metric: 'sigma', dataset: 'table', field: 'list', filter: 'funnel', value: 'tag' };

/**
 * What would finish `text`. A list for older text is never given, since its places would be wrong.
 * @param {string} text
 * @param {string} agent
 * @returns {Completion[]}
 */
export function useCompletions(text, agent) {
  const settled = useDebounced(text, 80);
  const { data, reload } = useLoad(
    async (signal) => (settled.trim() ? api.get('/api/completions', { text: settled, agent, limit: 6 }, { signal }) : null),
    [settled, agent],
  );
  useEffect(() => {
    const timer = data?.pending ? setTimeout(reload, 600) : undefined;
    return () => clearTimeout(timer);
  }, [data]);
  return (settled === text && data?.completions) || [];
}

/** @param {{id: string, completions: Completion[], active: number, onPick: (completion: Completion) => void}} props */
export function Completions({ id, completions, active, onPick }) {
  const kinds = { metric: t('metric', '指标'), dataset: t('dataset', '数据集'), filter: t('filter', '筛选') };
  return html`<div class="completions" id=${id} role="listbox" aria-label=${t('Completions', '补全建议')}
    onMouseDown=${(/** @type {Event} */ event) => event.preventDefault()}>
    ${completions.map((completion, at) => html`<div id="${id}-${at}" class="menu-item" role="option"
      aria-selected=${at === active} onClick=${() => onPick(completion)}>
      <${Icon} name=${ICONS[completion.kind]} size=${14} />
      <span class="ellipsis">${completion.text}</span>
      <small class="faint grow ellipsis">
        ${completion.kind === 'value' || completion.kind === 'field' ? completion.detail : kinds[completion.kind]}
      </small>
      ${at === Math.max(active, 0) && html`<kbd aria-hidden="true">Tab</kbd>`}
    </div>`)}
  </div>`;
}
