import { classes, html, useId, useLayoutEffect, useRef, useState } from '../core/ui.js';
import { Button } from './button.js';
import { Icon } from './icon.js';
import { moveFocus } from './tabs.js';
import { toastError } from './toast.js';

/** @typedef {import('../core/ui.js').Children} Children */

const MARGIN = 8;

/**
 * A panel beside the button that opens it. The browser closes it on Escape or a click elsewhere.
 * @param {object} props
 * @param {(attributes: object) => Children} props.trigger Spread the attributes on a button.
 * @param {(close: () => void) => Children} props.children
 * @param {string} props.label
 * @param {'start' | 'end'} [props.align]
 * @param {'dialog' | 'menu'} [props.role]
 */
export function Popover({ trigger, children, label, align = 'start', role = 'dialog' }) {
  const id = useId();
  const panel = useRef(/** @type {HTMLElement | null} */ (null));
  const [open, setOpen] = useState(false);
  useLayoutEffect(() => {
    const [element, anchor] = [panel.current, document.getElementById(`${id}-trigger`)];
    if (!open || !element || !anchor) return undefined;
    const follow = () => place(element, anchor.getBoundingClientRect(), align);
    const observer = new ResizeObserver(follow);
    observer.observe(element);
    addEventListener('scroll', follow, true);
    addEventListener('resize', follow);
    follow();
    /** @type {HTMLElement | null} */ (element.querySelector('input, button, a'))?.focus({ preventScroll: true });
    return () => {
      observer.disconnect();
      removeEventListener('scroll', follow, true);
      removeEventListener('resize', follow);
    };
  }, [open]);
  const onKeyDown = (/** @type {KeyboardEvent} */ event) =>
    role === 'menu' && moveFocus(event, 'button', ['ArrowUp', 'ArrowDown']);
  return html`
    ${trigger({ id: `${id}-trigger`, popovertarget: id, 'aria-haspopup': role, 'aria-expanded': open })}
    <div id=${id} ref=${panel} popover="auto" class=${classes('popover', role === 'menu' && 'menu')} role=${role}
      aria-label=${label} onKeyDown=${onKeyDown}
      onToggle=${(/** @type {ToggleEvent} */ event) => setOpen(event.newState === 'open')}>
      ${open && children(() => panel.current?.hidePopover())}
    </div>`;
}

/**
 * @param {HTMLElement} panel
 * @param {DOMRect} anchor
 * @param {'start' | 'end'} align
 */
function place(panel, anchor, align) {
  const { offsetWidth: width, offsetHeight: height } = panel;
  const left = align === 'start' ? anchor.left : anchor.right - width;
  const fitsBelow = anchor.bottom + height + 2 * MARGIN < innerHeight;
  panel.style.left = `${Math.max(MARGIN, Math.min(left, innerWidth - width - MARGIN))}px`;
  panel.style.top = `${Math.max(MARGIN, fitsBelow ? anchor.bottom + 6 : anchor.top - height - 6)}px`;
}

/** @typedef {{label: string, icon?: import('./icon.js').IconName, danger?: boolean, onSelect: () => unknown}} MenuItem */

/** @param {MenuItem & {close: () => void, role?: string}} props */
export function MenuButton({ label, icon, danger, onSelect, close, role }) {
  const select = () => {
    close();
    Promise.try(onSelect).catch(toastError);
  };
  return html`<button type="button" role=${role} class=${classes('menu-item', danger && 'danger')} onClick=${select}>
    ${icon && html`<${Icon} name=${icon} />`}<span>${label}</span>
  </button>`;
}

/**
 * A button with a list of actions. Other properties are the button's.
 * @param {import('./button.js').ButtonProps & {label: string, items: (MenuItem | false)[], align?: 'start' | 'end'}} props
 */
export function Menu({ items, align = 'end', ...button }) {
  const trigger = (/** @type {object} */ attributes) =>
    html`<${Button} kind="quiet" small icon="ellipsis" ...${button} ...${attributes} />`;
  return html`<${Popover} role="menu" label=${button.label} align=${align} trigger=${trigger}>
    ${(/** @type {() => void} */ close) =>
      items.map((item) => item && html`<${MenuButton} role="menuitem" close=${close} ...${item} />`)}
  <//>`;
}
