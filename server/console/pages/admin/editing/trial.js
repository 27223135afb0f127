import { api } from '../../../core/api.js';
import { t } from '../../../core/i18n.js';
import { html, useState } from '../../../core/ui.js';
import { Button } from '../../../parts/button.js';
import { Notice } from '../../../parts/states.js';
import { entryPath } from './change.js';
import { same } from './definition.js';

/** @typedef {{ok: boolean, message: string, milliseconds?: number}} Tested */

/**
 * Tests a source or a model as it is typed. The result goes once that changes.
 * @param {{kind: string, id: string, body: object}} props
 */
export function Trial({ kind, id, body }) {
  const [tried, setTried] = useState(/** @type {{body: object, result: Tested} | null} */ (null));
  const test = async () => {
    setTried(null);
    const result = await api.post(`${entryPath(kind, id.trim() || 'new')}/test`, body).catch(({ message }) => ({ ok: false, message }));
    setTried({ body, result });
  };
  const result = same(tried?.body, body) && tried?.result;
  return html`<div class="stack tight" role="status">
    <div><${Button} icon="zap" onClick=${test}>${t('Test the connection', '测试连接')}<//></div>
    ${result && html`<${Notice} tone=${result.ok ? 'good' : 'bad'}>${result.message}${result.ok && html` <span class="muted">${result.milliseconds} ms</span>`}<//>`}
  </div>`;
}
