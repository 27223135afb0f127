import { html } from '../core/ui.js';
import { Icon } from './icon.js';

/** @typedef {'neutral' | 'accent' | 'good' | 'warn' | 'bad' | 'info'} Tone */

/** @param {{tone?: Tone, icon?: import('./icon.js').IconName, title?: string, children: import('../core/ui.js').Children}} props */
export const Badge = ({ tone = 'neutral', icon, title, children }) =>
  html`<span class="badge tone-${tone}" title=${title}>${icon && html`<${Icon} name=${icon} size=${12} />`}${children}</span>`;
