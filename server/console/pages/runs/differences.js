import { t } from '../../core/i18n.js';
import { html, useState } from '../../core/ui.js';
import { More, Value } from './value.js';

const FIRST_SHOWN = 30;

/** `/rows/0/name` as `rows[0].name`. */
const readable = (/** @type {string} */ pointer) => pointer.split('/').slice(1)
  .map((key) => (/^\d+$/.test(key) ? `[${key}]` : `.${key.replaceAll('~1', '/').replaceAll('~0', '~')}`))
  .join('').replace(/^\./, '');

/**
 * Each place with what was there and what is. With `sides`, the two stand next to each other under those names.
 * @param {{differences: import('./types.js').Difference[], count?: number, sides?: [string, string]}} props
 */
export function Differences({ differences, count = differences.length, sides }) {
  const [shown, setShown] = useState(FIRST_SHOWN);
  if (!count) return html`<p class="faint text-sm">${sides ? t('No differences.', '没有差异。') : t('Nothing changed.', '没有变化。')}</p>`;
  const [before, after] = sides ?? [t('before', '之前'), t('after', '之后')];
  /** @type {(tone: string, sign: string, name: string, value: unknown) => unknown} */
  const side = (tone, sign, name, value) => (value === undefined
    ? sides && html`<div class="difference-side faint text-sm">${t('not there', '不存在')}</div>`
    : html`<div class="difference-side tone-${tone}">
      <span class="difference-sign" role="img" aria-label=${name}>${sides ? name : sign}</span><${Value} value=${value} open=${sides ? 3 : 2} />
    </div>`);
  return html`<div class="differences ${sides && 'beside'}">
    ${differences.slice(0, shown).map(({ at, left, right }) => html`<div class="difference" key=${at}>
      ${at && html`<code>${readable(at)}</code>`}
      ${side(sides ? 'info' : 'bad', '−', before, left)}${side(sides ? 'violet' : 'good', '+', after, right)}
    </div>`)}
    <${More} left=${differences.length - shown} onClick=${() => setShown(shown * 3)} />
    ${count > differences.length && shown >= differences.length && html`<p class="faint text-sm">
      ${t(`These are the first ${differences.length} of ${count}.`, `以上是 ${count} 处中的前 ${differences.length} 处。`)}
    </p>`}
  </div>`;
}
