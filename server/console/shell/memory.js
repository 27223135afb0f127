import { api } from '../core/api.js';
import { useLoad } from '../core/hooks.js';
import { t } from '../core/i18n.js';
import { html, useState } from '../core/ui.js';
import { Button } from '../parts/button.js';
import { Dialog, confirm } from '../parts/dialog.js';
import { Form, TextField } from '../parts/field.js';
import { Empty, Loaded } from '../parts/states.js';

/** @param {{onClose: () => void}} props */
export function Panel({ onClose }) {
  const memory = useLoad((signal) => api.get('/api/memory', {}, { signal }), []);
  const [text, setText] = useState('');
  const add = async () => {
    await api.post('/api/memory/notes', { text });
    setText('');
    memory.reload();
  };
  const erase = async () => {
    const question = { title: t('Forget everything?', '清空全部记忆？'), text: t('This cannot be undone.', '此操作无法撤销。') };
    if (await confirm({ ...question, action: t('Forget', '清空'), danger: true })) await api.delete('/api/memory').then(memory.reload);
  };
  const actions = (/** @type {boolean} */ busy) => html`
    ${memory.data?.version > 0 && html`
      <${Button} kind="quiet" onClick=${erase}>${t('Forget everything', '全部清空')}<//>
      <${Button} kind="quiet" onClick=${() => api.post('/api/memory/rollback').then(memory.reload)}>${t('Undo', '撤销')}<//>`}
    <span class="grow" />
    <${Button} kind="primary" type="submit" busy=${busy}>${t('Remember', '记住')}<//>`;
  const list = (/** @type {{notes: {id: number, text: string}[]}} */ { notes }) => (notes.length
    ? html`<ul class="plain-list">${notes.map((note) => html`<li class="item" key=${note.id}>
        <span class="grow">${note.text}</span>
        <${Button} kind="quiet" small icon="trash" label=${t('Forget this note', '删除这条记忆')}
          onClick=${() => api.delete(`/api/memory/notes/${note.id}`).then(memory.reload)} />
      </li>`)}</ul>`
    : html`<${Empty} icon="brain" title=${t('Nothing is remembered yet', '还没有任何记忆')} />`);
  return html`<${Dialog} title=${t('Your memory', '我的记忆')} onClose=${onClose}><div class="stack">
    <${Loaded} of=${memory}>${list}<//>
    <${Form} onSubmit=${add} actions=${actions}>
      <${TextField} label=${t('New note', '新的记忆')} required autofocus maxlength="500" value=${text} onChange=${setText}
        hint=${t('Notes apply only to your questions. “WORDS means NAME” gives a metric or a field a name of your own.',
          '记忆只影响你自己的提问。写成“某个词是指某个名称”，即可给指标或字段起别名。')} />
    <//>
  </div><//>`;
}
