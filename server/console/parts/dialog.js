import { t } from '../core/i18n.js';
import { Store } from '../core/store.js';
import { classes, html, useId, useLayoutEffect, useRef } from '../core/ui.js';
import { Button } from './button.js';

/**
 * It is open for as long as it is rendered.
 * @typedef {object} DialogProps
 * @property {string} title
 * @property {() => void} onClose
 * @property {boolean} [wide]
 * @property {string} [class]
 * @property {import('../core/ui.js').Children} [footer]
 * @property {import('../core/ui.js').Children} children
 */

/** @param {DialogProps} props */
export function Dialog({ title, onClose, wide, class: kind = 'dialog', footer, children }) {
  const element = useRef(/** @type {HTMLDialogElement | null} */ (null));
  const id = useId();
  useLayoutEffect(() => {
    const dialog = element.current;
    dialog?.showModal();
    return () => dialog?.close();
  }, []);
  const onBackdrop = (/** @type {Event} */ event) => event.target === element.current && onClose();
  const onCancel = (/** @type {Event} */ event) => {
    // A file input's own cancel event bubbles up to here.
    if (event.target !== element.current) return;
    event.preventDefault();
    onClose();
  };
  return html`<dialog ref=${element} class=${classes(kind, wide && 'wide')} aria-labelledby=${id}
    onCancel=${onCancel} onMouseDown=${onBackdrop}>
    <div class="dialog-head">
      <h2 id=${id}>${title}</h2>
      <${Button} kind="quiet" icon="x" label=${t('Close', '关闭')} onClick=${onClose} />
    </div>
    <div class="dialog-body">${children}</div>
    ${footer && html`<div class="dialog-foot">${footer}</div>`}
  </dialog>`;
}

/** @param {DialogProps} props */
export const Drawer = (props) => html`<${Dialog} class="drawer" ...${props} />`;

/** @typedef {{title: string, text?: string, action: string, danger?: boolean}} Question */

/** @type {Store<(Question & {settle: (agreed: boolean) => void}) | null>} */
const asked = new Store(null);

/**
 * Whether the person agrees.
 * @param {Question} question
 * @returns {Promise<boolean>}
 */
export const confirm = (question) => new Promise((settle) => asked.set({ ...question, settle }));

export function Confirmation() {
  const question = asked.use();
  if (!question) return null;
  const answer = (/** @type {boolean} */ agreed) => () => {
    asked.set(null);
    question.settle(agreed);
  };
  const footer = html`
    <${Button} autofocus onClick=${answer(false)}>${t('Cancel', '取消')}<//>
    <${Button} kind=${question.danger ? 'danger' : 'primary'} onClick=${answer(true)}>${question.action}<//>`;
  return html`<${Dialog} title=${question.title} onClose=${answer(false)} footer=${footer}>
    <p class="muted">${question.text}</p>
  <//>`;
}
