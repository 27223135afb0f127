import { classes, h, html } from '../core/ui.js';
import { icons } from '../vendor/icons.js';

/** @typedef {keyof typeof icons} IconName */

/** @param {{name: IconName, size?: number, class?: string}} props */
export function Icon({ name, size = 16, class: extra }) {
  return html`<svg class=${classes('icon', extra)} width=${size} height=${size} viewBox="0 0 24 24" aria-hidden="true">
    ${icons[name].map(([tag, attributes]) => h(tag, attributes))}
  </svg>`;
}

export const Spinner = () => html`<${Icon} name="loader-circle" class="spin" />`;
