import { t } from '../core/i18n.js';
import { html } from '../core/ui.js';
import { Button } from './button.js';
import { Icon, Spinner } from './icon.js';

/** @typedef {import('../core/ui.js').Children} Children */

/** @param {{icon?: import('./icon.js').IconName, title: string, action?: Children, children?: Children}} props */
export const Empty = ({ icon = 'inbox', title, action, children }) => html`<div class="state">
  <span class="state-icon"><${Icon} name=${icon} size=${20} /></span>
  <p class="state-title">${title}</p>
  ${children && html`<p class="muted">${children}</p>`}${action}
</div>`;

/**
 * It appears only after a moment, so that a quick load does not flicker.
 * @param {{label?: string}} props
 */
export const Loading = ({ label = t('Loading…', '加载中…') }) =>
  html`<div class="state loading" role="status"><${Spinner} />${label}</div>`;

/** @param {{error: Error, retry?: () => unknown}} props */
export const Failed = ({ error, retry }) => html`<div role="alert">
  <${Empty} icon="circle-alert" title=${t('This could not be loaded', '加载失败')}
    action=${retry && html`<${Button} icon="refresh-cw" onClick=${retry}>${t('Try again', '重试')}<//>`}>
    ${withCode(error.message)}
  <//>
</div>`;

/**
 * The loading and error states of `useLoad`, and then the children.
 * @template T
 * @param {{of: import('../core/hooks.js').Loading<T>, children: (data: T) => Children}} props
 */
export function Loaded({ of, children }) {
  if (of.error) return html`<${Failed} error=${of.error} retry=${of.reload} />`;
  return of.data === undefined ? html`<${Loading} />` : children(of.data);
}

const NOTICE_ICONS = { info: 'info', good: 'circle-check', warn: 'triangle-alert', bad: 'circle-alert', neutral: 'info' };

/** The server's messages put names between backticks. */
export const withCode = (/** @type {string} */ text) => text.split(/`([^`]+)`/).map((piece, at) => (at % 2 ? html`<code>${piece}</code>` : piece));

/** @param {{tone?: keyof typeof NOTICE_ICONS, children: Children}} props */
export const Notice = ({ tone = 'info', children }) => html`
  <div class="notice tone-${tone}" role=${tone === 'bad' ? 'alert' : undefined}>
    <${Icon} name=${NOTICE_ICONS[tone]} /><div>${typeof children === 'string' ? withCode(children) : children}</div>
  </div>`;
