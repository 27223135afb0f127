import { Store } from '../core/store.js';
import { html, useLayoutEffect, useRef } from '../core/ui.js';
import { Icon } from './icon.js';

/** @type {Store<{text: string, tone: 'good' | 'bad'}[]>} */
const toasts = new Store([]);

/**
 * @param {string} text
 * @param {'good' | 'bad'} tone
 */
export function toast(text, tone = 'good') {
  const added = { text, tone };
  toasts.set([...toasts.value.filter((it) => it.text !== text).slice(-2), added]);
  setTimeout(() => toasts.set(toasts.value.filter((it) => it !== added)), tone === 'bad' ? 9000 : 3000);
}

/** @param {unknown} error */
export const toastError = (error) => toast(error instanceof Error ? error.message : String(error), 'bad');

export function Toasts() {
  const shown = toasts.use();
  const element = useRef(/** @type {HTMLElement | null} */ (null));
  // Showing it again lifts it above a dialog that has opened since.
  useLayoutEffect(() => {
    element.current?.hidePopover();
    element.current?.showPopover();
  }, [shown]);
  return html`<div class="toasts" popover="manual" role="status" ref=${element}>
    ${shown.map(({ text, tone }) => html`<div class="toast ${tone}" key=${text}>
      <${Icon} name=${tone === 'bad' ? 'circle-alert' : 'circle-check'} /><span>${text}</span>
    </div>`)}
  </div>`;
}
