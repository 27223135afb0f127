import { html, render } from './core/ui.js';
import { refreshSession } from './core/session.js';
import { App } from './shell/app.js';

// The content security policy sends every write of markup here. ECharts only empties elements.
// @ts-expect-error TypeScript's DOM library lacks Trusted Types.
window.trustedTypes?.createPolicy('default', {
  createHTML: (/** @type {string} */ markup) => (markup === '' ? '' : null),
});

refreshSession();
render(html`<${App} />`, document.body);
