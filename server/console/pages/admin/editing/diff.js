import { t } from '../../../core/i18n.js';
import { html } from '../../../core/ui.js';

const MOST_LINES = 3000;

/** @param {{text: string}} props In the unified format. */
export function Diff({ text }) {
  if (!text) return html`<p class="muted">${t('Nothing would change.', '没有任何改动。')}</p>`;
  const lines = text.trimEnd().split('\n');
  const left = lines.length - MOST_LINES;
  return html`<pre class="admin-diff" tabindex="0">
    ${lines.slice(0, MOST_LINES).map((line) => html`<div class=${{ '+': 'tone-good', '-': 'tone-bad', '@': 'faint' }[line[0]]}>${line}</div>`)}
    ${left > 0 && html`<div class="faint">${t(`… and ${left} more lines`, `… 还有 ${left} 行`)}</div>`}
  </pre>`;
}
