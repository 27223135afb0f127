import { useTitle } from '../core/hooks.js';
import { classes, html, useState } from '../core/ui.js';
import { Icon } from './icon.js';

/** @typedef {import('../core/ui.js').Children} Children */

/**
 * A page's heading and margins.
 * @param {{title: string, description?: Children, back?: {href: string, label: string}, actions?: Children, wide?: boolean, children: Children}} props
 */
export function PageFrame({ title, description, back, actions, wide, children }) {
  useTitle(title);
  return html`<div class=${classes('page', wide && 'wide')}>
    <div class="page-head">
      <div class="grow">
        ${back && html`<a class="page-back" href=${back.href}><${Icon} name="arrow-left" size=${14} />${back.label}</a>`}
        <h1>${title}</h1>
        ${description && html`<div class="muted">${description}</div>`}
      </div>
      ${actions && html`<div class="row wrap">${actions}</div>`}
    </div>
    ${children}
  </div>`;
}

/**
 * A section that folds out. Its children are rendered only while it is open.
 * @param {{title: Children, open?: boolean, children: Children}} props
 */
export function Fold({ title, open: startsOpen = false, children }) {
  const [open, setOpen] = useState(startsOpen);
  return html`<div class="fold">
    <button type="button" class="fold-title" aria-expanded=${open} onClick=${() => setOpen(!open)}>
      <${Icon} name="chevron-right" size=${14} class="chevron" />${title}
    </button>
    ${open && html`<div class="fold-body">${children}</div>`}
  </div>`;
}

/** @param {{items: [name: string, value: Children][]}} props Those with no value are left out. */
export const Facts = ({ items }) => html`<dl class="facts">
  ${items.map(([name, value]) => (value || value === 0) && html`<dt>${name}</dt><dd>${value}</dd>`)}
</dl>`;
