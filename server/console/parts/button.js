import { t } from '../core/i18n.js';
import { classes, html, useState } from '../core/ui.js';
import { Icon, Spinner } from './icon.js';
import { toast, toastError } from './toast.js';

/**
 * @typedef {object} ButtonProps
 * @property {'primary' | 'plain' | 'quiet' | 'danger'} [kind]
 * @property {boolean} [small]
 * @property {import('./icon.js').IconName} [icon]
 * @property {string} [label] Names a button that shows only its icon.
 * @property {string} [href] Makes it a link.
 * @property {boolean} [busy]
 * @property {(event: MouseEvent) => unknown} [onClick] While a promise from it is pending the button
 *   is busy, and a failure shows as a toast.
 * @property {string} [class]
 * @property {import('../core/ui.js').Children} [children]
 */

/** @param {ButtonProps} props */
export function Button({ kind = 'plain', small, icon, label, href, busy, onClick, class: extra, children, ...rest }) {
  const [pending, setPending] = useState(false);
  const isBusy = busy || pending;
  const click = (/** @type {MouseEvent} */ event) => {
    if (isBusy) return event.preventDefault();
    const outcome = onClick?.(event);
    if (!(outcome instanceof Promise)) return undefined;
    setPending(true);
    return outcome.catch(toastError).finally(() => setPending(false));
  };
  return html`<${href ? 'a' : 'button'}
    class=${classes('button', kind, small && 'small', !children && 'square', extra)}
    type=${href ? undefined : 'button'} href=${href} aria-label=${label} title=${label}
    aria-busy=${isBusy || undefined} onClick=${click} ...${rest}>
    ${isBusy ? html`<${Spinner} />` : icon && html`<${Icon} name=${icon} />`}${children}
  <//>`;
}

/** @param {string} text */
export async function copy(text) {
  // Browsers keep the clipboard from pages that are served over plain HTTP.
  if (!isSecureContext) throw new Error(t('Copying needs HTTPS. Select the text instead.', '复制需要 HTTPS，请手动选择文本。'));
  await navigator.clipboard.writeText(text);
  toast(t('Copied', '已复制'));
}

/** @param {{text: string, label?: string}} props */
export const CopyButton = ({ text, label = t('Copy', '复制') }) =>
  html`<${Button} kind="quiet" small icon="copy" label=${label} onClick=${() => copy(text)} />`;
