import { api } from '../../../core/api.js';
import { t } from '../../../core/i18n.js';
import { html, useState } from '../../../core/ui.js';
import { Button } from '../../../parts/button.js';
import { Dialog } from '../../../parts/dialog.js';
import { Form, Select, TextArea } from '../../../parts/field.js';
import { Notice } from '../../../parts/states.js';
import { toast } from '../../../parts/toast.js';

/** @typedef {{proposed: {id: number, caution?: string}[], only_a_note?: string}} Receipt */

/** @param {{runId: string, unknownWords?: string, thumb?: string | null, onThumb: (thumb: string) => void}} props */
export function Feedback({ runId, unknownWords, thumb, onThumb }) {
  const [correcting, setCorrecting] = useState(false);
  const send = async (/** @type {{thumb: string}} */ feedback) => {
    const receipt = await api.post('/api/feedback', { run_id: runId, ...feedback });
    onThumb(feedback.thumb);
    return receipt;
  };
  const praise = () => send({ thumb: 'up' }).then(() => toast(t('Thank you', '感谢反馈')));
  return html`
    <${Button} kind="quiet" small icon="thumbs-up" label=${t('This is right', '回答正确')} aria-pressed=${thumb === 'up'} onClick=${praise} />
    <${Button} kind="quiet" small icon="thumbs-down" label=${t('This is wrong', '回答有误')} aria-pressed=${thumb === 'down'}
      onClick=${() => setCorrecting(true)} />
    ${correcting && html`<${Correction} unknownWords=${unknownWords} send=${send} onClose=${() => setCorrecting(false)} />`}`;
}

/** @param {{unknownWords?: string, send: (feedback: object) => Promise<Receipt>, onClose: () => void}} props */
function Correction({ unknownWords, send, onClose }) {
  const [text, setText] = useState('');
  const [kind, setKind] = useState('');
  const [receipt, setReceipt] = useState(/** @type {Receipt | null} */ (null));
  const title = t('What should it have been?', '正确的应该是什么？');
  const submit = async () => {
    const given = await send({ thumb: 'down', correction: text.trim() || undefined, kind: (text.trim() && kind) || undefined });
    if (given.proposed.length) return setReceipt(given);
    toast(t('Thank you', '感谢反馈'));
    return onClose();
  };
  if (receipt) {
    const cautions = [receipt.only_a_note, ...receipt.proposed.map(({ caution }) => caution)];
    return html`<${Dialog} title=${title} onClose=${onClose}><div class="stack">
      <${Notice} tone="good">${t('Your correction is waiting for review. Once an administrator approves it, it applies to everyone.',
        '你的更正已提交审核，管理员批准后对所有人生效。')}<//>
      ${cautions.map((caution) => caution && html`<${Notice} tone="warn">${caution}<//>`)}
    </div><//>`;
  }
  const kinds = [
    { value: '', label: t('Work it out for me', '自动判断') },
    { value: 'synonym', label: t('What a word means', '某个词的含义') },
    { value: 'question', label: t('A better wording of the question', '更准确的问法') },
    { value: 'sql', label: t('The SQL that answers it', '正确的 SQL') },
    { value: 'note', label: t('A note', '备注') },
  ];
  const word = unknownWords ?? t('a word', '某个词');
  const actions = (/** @type {boolean} */ busy) => html`
    <${Button} onClick=${onClose}>${t('Cancel', '取消')}<//>
    <${Button} kind="primary" type="submit" busy=${busy}>${t('Send', '提交')}<//>`;
  return html`<${Dialog} title=${title} onClose=${onClose}>
    <${Form} onSubmit=${submit} actions=${actions}>
      <${TextArea} label=${t('Correction', '更正')} autofocus mono=${kind === 'sql'} value=${text} onChange=${setText}
        placeholder=${t(`${word} means …`, `${word}是指……`)}
        hint=${t('Leave it empty to say only that the answer is wrong.', '留空则只标记回答有误。')} />
      <${Select} label=${t('Kind', '类型')} options=${kinds} value=${kind} onChange=${setKind} />
    <//>
  <//>`;
}
