import { useLoad } from '../../core/hooks.js';
import { t } from '../../core/i18n.js';
import { parseObject } from '../../core/json.js';
import { link, navigate } from '../../core/router.js';
import { isAdmin } from '../../core/session.js';
import { html, useState } from '../../core/ui.js';
import { Button } from '../../parts/button.js';
import { Dialog } from '../../parts/dialog.js';
import { Form, TextArea } from '../../parts/field.js';
import { Fold } from '../../parts/layout.js';
import { Loaded } from '../../parts/states.js';
import { readStep, setGoing } from './follow.js';
import { State } from './state.js';
import { stepName } from './status.js';

/** @param {{id: string, step: string, onClose: () => void}} props */
export function ForkDialog({ id, step, onClose }) {
  const [edit, setEdit] = useState('');
  const loading = useLoad((signal) => readStep(id, step, signal), [step]);
  const submit = async () => navigate(link(['runs', await setGoing(id, 'fork', { step, edit: parseObject(edit) })]));
  const actions = (/** @type {boolean} */ busy) => html`
    <${Button} onClick=${onClose}>${t('Cancel', '取消')}<//>
    <${Button} kind="primary" type="submit" icon="git-fork" busy=${busy}>${t('Fork', '分叉')}<//>`;
  return html`<${Dialog} title=${t(`Fork after ${stepName(step)}`, `在 ${stepName(step)} 之后分叉`)} onClose=${onClose}>
    <${Form} onSubmit=${submit} actions=${actions}>
      <p class="muted">${t('A new run keeps everything up to here, and takes the later steps again. This run stays as it is.',
        '新的运行会保留到这里为止的一切，并重新执行之后的步骤。当前运行不受影响。')}</p>
      ${isAdmin() && html`
        <${TextArea} mono autofocus spellcheck=${false} label=${t('Edit the state first (optional)', '先修改状态（可选）')} value=${edit} onChange=${setEdit}
          placeholder='{"field": "value"}'
          hint=${t('A JSON merge patch: name only the fields to change. null removes one.', 'JSON 合并补丁：只写要修改的字段，null 表示删除。')} />
        <${Fold} title=${t('The state here', '此处的状态')}>
          <${Loaded} of=${loading}>${(/** @type {import('./types.js').Detail} */ detail) => html`<${State} detail=${detail} />`}<//>
        <//>`}
    <//>
  <//>`;
}
