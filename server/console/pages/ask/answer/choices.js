import { t } from '../../../core/i18n.js';
import { link } from '../../../core/router.js';
import { isAdmin } from '../../../core/session.js';
import { html } from '../../../core/ui.js';
import { Badge } from '../../../parts/badge.js';
import { Button, copy } from '../../../parts/button.js';
import { Icon } from '../../../parts/icon.js';

/** @typedef {import('../types.js').Reply} Reply */

/** @param {Reply | undefined} reply */
export const awaitsApproval = (reply) => reply?.status === 'needs_input' && reply.options?.[0]?.id === 'approve';

/**
 * People choose by the name, so a formula after it is quieter.
 * @param {string} label
 */
function nameFirst(label) {
  const at = label.indexOf(' = ');
  return at < 0 ? label : html`<b>${label.slice(0, at)}</b> <span class="choice-formula">${label.slice(at + 1)}</span>`;
}

/**
 * The options of a run that waits.
 * @param {{reply: Reply, onChoose: (option: string) => void}} props
 */
export function Choices({ reply, onChoose }) {
  const options = reply.options ?? [];
  if (!awaitsApproval(reply)) {
    return html`<div class="choices" role="group" aria-label=${reply.answer}>
      ${options.map(({ id, label, recommended }) => html`<button type="button" class="choice" onClick=${() => onChoose(id)}>
        <span class="grow">${nameFirst(label)}</span>
        ${recommended && options.length > 1 && html`<${Badge} tone="accent">${t('Suggested', '推荐')}<//>`}
        <${Icon} name="arrow-right" />
      </button>`)}
    </div>`;
  }
  const address = location.origin + link(['ask', 'run', String(reply.run_id)]);
  return html`<div class="row wrap">
    ${isAdmin()
      ? options.map(({ id, label }, at) => html`<${Button} kind=${at ? 'plain' : 'primary'} onClick=${() => onChoose(id)}>${label}<//>`)
      : html`<${Button} icon="link" onClick=${() => copy(address)}>${t('Copy a link for an administrator', '复制链接发给管理员')}<//>`}
  </div>`;
}
