import { api } from '../../core/api.js';
import { showBytes } from '../../core/format.js';
import { t } from '../../core/i18n.js';
import { html, useRef } from '../../core/ui.js';
import { Button } from '../../parts/button.js';
import { confirm } from '../../parts/dialog.js';
import { Icon } from '../../parts/icon.js';
import { toast, toastError } from '../../parts/toast.js';

/** @typedef {import('./conversation.js').Conversation} Conversation */
/** @typedef {import('./setting.js').Setting} Setting */
/** @typedef {{id: string, file_name: string, bytes: number, datasets: {name: string, fields: string[]}[]}} Upload */

/**
 * @param {File[]} files
 * @param {Conversation} conversation
 * @param {Setting} setting
 */
export async function upload(files, conversation, { limits }) {
  conversation.update({ isUploading: true });
  for (const file of files) {
    try {
      const most = showBytes(limits.upload_bytes);
      if (file.size > limits.upload_bytes) throw new Error(t(`${file.name} is larger than ${most}.`, `${file.name} 超过了 ${most}。`));
      await conversation.keep();
      /** @type {Upload} */
      const added = await api.post('/api/uploads', file, { query: { session_id: conversation.id, name: file.name } });
      await conversation.loadUploads();
      const names = added.datasets.map(({ name }) => `“${name}”`).join(t(', ', '、'));
      toast(t(`You can now ask about ${names}.`, `现在可以针对${names}提问了。`));
    } catch (error) {
      toastError(error);
    }
  }
  conversation.update({ isUploading: false });
}

/** @param {{conversation: Conversation, setting: Setting}} props Other properties are the button's. */
export function UploadButton({ conversation, setting, ...button }) {
  const input = useRef(/** @type {HTMLInputElement | null} */ (null));
  const onChange = (/** @type {{currentTarget: HTMLInputElement}} */ { currentTarget: chooser }) => {
    upload([...(chooser.files ?? [])], conversation, setting);
    chooser.value = '';
  };
  return html`
    <input ref=${input} type="file" hidden multiple accept=".csv,.tsv,.xlsx,.xlsm,.xlsb,.xls,.ods,.parquet" onChange=${onChange} />
    <${Button} icon="paperclip" busy=${conversation.use().isUploading} onClick=${() => input.current?.click()} ...${button} />`;
}

/** @param {{conversation: Conversation, file: Upload}} props */
export function UploadedFile({ conversation, file }) {
  const remove = async () => {
    const title = t(`Remove ${file.file_name}?`, `移除 ${file.file_name}？`);
    const text = t('The answers that came from it stay.', '已有的回答会保留。');
    if (!(await confirm({ title, text, action: t('Remove', '移除'), danger: true }))) return;
    await api.delete(`/api/uploads/${encodeURIComponent(file.id)}`, { query: { session_id: conversation.id } });
    await conversation.loadUploads();
  };
  return html`<li class="item">
    <${Icon} name="file-spreadsheet" />
    <div class="grow">
      <b>${file.file_name}</b> <small class="faint">${showBytes(file.bytes)}</small>
      ${file.datasets.map(({ name, fields }) => html`<p class="muted text-sm">${name}: ${fields.join(', ')}</p>`)}
    </div>
    <${Button} kind="quiet" small icon="trash" label=${t(`Remove ${file.file_name}`, `移除 ${file.file_name}`)} onClick=${remove} />
  </li>`;
}
