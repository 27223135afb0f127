import { api, download } from '../../core/api.js';
import { showAgo } from '../../core/format.js';
import { useLoad } from '../../core/hooks.js';
import { counted, t } from '../../core/i18n.js';
import { html, useState } from '../../core/ui.js';
import { Badge } from '../../parts/badge.js';
import { Button } from '../../parts/button.js';
import { Drawer } from '../../parts/dialog.js';
import { Icon } from '../../parts/icon.js';
import { Empty, Loaded } from '../../parts/states.js';
import { Tabs } from '../../parts/tabs.js';
import { Picture } from './answer/pictures.js';
import { Result, fileName } from './answer/result.js';
import { UploadButton, UploadedFile } from './uploads.js';

/** @typedef {{id: string, title: string, version: number, operation: string, created_at: string, row_count: number | null, media_type: string | null}} Artifact */
/** @typedef {{conversation: import('./conversation.js').Conversation, setting: import('./setting.js').Setting}} Props */

/** @param {Props & {initialTab: string, onClose: () => void}} props */
export function Workspace({ conversation, setting, initialTab, onClose }) {
  const [tab, setTab] = useState(initialTab);
  const { uploads } = conversation.use();
  const items = [{ id: 'results', label: t('Results', '结果') }, { id: 'files', label: t('Files', '文件'), count: uploads.length }];
  const add = html`<${UploadButton} conversation=${conversation} setting=${setting}>${t('Upload a file', '上传文件')}<//>`;
  const files = uploads.length
    ? html`<div class="stack">
        <ul class="plain-list">${uploads.map((file) => html`<${UploadedFile} key=${file.id} conversation=${conversation} file=${file} />`)}</ul>
        <div>${add}</div>
      </div>`
    : html`<${Empty} icon="paperclip" title=${t('No files in this chat', '本对话还没有文件')} action=${add}>
        ${t('Add a CSV, Excel or Parquet file to ask about it, or to reconcile it with your data.', '上传 CSV、Excel 或 Parquet 文件后，可以对它提问，或与项目数据对账。')}
      <//>`;
  return html`<${Drawer} wide title=${t('Workspace', '工作区')} onClose=${onClose}>
    <${Tabs} label=${t('Workspace', '工作区')} items=${items} value=${tab} onChange=${setTab}>
      ${tab === 'files' ? files : html`<${Results} chat=${conversation.id} />`}
    <//>
  <//>`;
}

/** @param {{chat: string, before?: string}} props */
function Results({ chat, before }) {
  const page = useLoad((signal) => api.get('/api/artifacts', { session_id: chat, before }, { signal }), [chat, before]);
  const [wantsMore, setWantsMore] = useState(false);
  return html`<${Loaded} of=${page}>
    ${(/** @type {{artifacts: Artifact[], next_before?: string}} */ { artifacts, next_before: next }) => html`
      ${!artifacts.length && !before && !next && html`<${Empty} icon="layers" title=${t('No results yet', '还没有结果')}>
        ${t('Each answer’s table is kept here, with its versions.', '每个回答的表格及其各个版本都会保存在这里。')}
      <//>`}
      <ul class="plain-list">${artifacts.map((artifact) => html`<${Kept} key=${artifact.id} artifact=${artifact} />`)}</ul>
      ${next && (wantsMore
        ? html`<${Results} chat=${chat} before=${next} />`
        : html`<${Button} kind="quiet" onClick=${() => setWantsMore(true)}>${t('Show earlier results', '显示更早的结果')}<//>`)}`}
  <//>`;
}

/** @param {string} operation */
const operationName = (operation) => ({
  query: t('Query', '查询'),
  snapshot: t('From the snapshot', '来自快照'),
  sql: 'SQL',
  python: 'Python',
  attribution: t('Attribution', '归因'),
  reconciliation: t('Reconciliation', '对账'),
  lineage: t('Lineage', '血缘'),
  catalogue: t('Catalogue', '目录'),
})[operation] ?? operation;

/** @param {{artifact: Artifact}} props */
function Kept({ artifact }) {
  const [open, setOpen] = useState(false);
  const { title, version, operation, created_at: created, row_count: rows } = artifact;
  const facts = [operationName(operation), rows != null && counted(rows, 'row', '行'), showAgo(created)];
  return html`<li class="kept">
    <button type="button" class="item" aria-expanded=${open} onClick=${() => setOpen(!open)}>
      <${Icon} name="chevron-right" class="chevron" />
      <span class="grow"><b class="ellipsis">${title}</b><small class="faint">${facts.filter(Boolean).join(' · ')}</small></span>
      <${Badge}>v${version}<//>
    </button>
    ${open && html`<${artifact.media_type ? KeptFile : KeptTable} artifact=${artifact} />`}
  </li>`;
}

/** @param {{artifact: Artifact}} props */
function KeptTable({ artifact: { id, title } }) {
  const table = useLoad((signal) => api.get(`/api/artifacts/${id}`, {}, { signal }), [id]);
  return html`<${Loaded} of=${table}>${(/** @type {object} */ result) => html`<${Result} result=${result} title=${title} artifact=${id} />`}<//>`;
}

/** @param {{artifact: Artifact}} props */
function KeptFile({ artifact: { id, title, media_type: type } }) {
  const extension = type?.split(/[/+]/)[1];
  const saveIt = () => download(`/api/artifacts/${id}/export`, `${fileName(title)}.${extension}`);
  return html`<div class="stack tight">
    ${type?.startsWith('image/') && html`<${Picture} id=${id} title=${title} />`}
    <div><${Button} small icon="download" onClick=${saveIt}>${t('Download', '下载')}<//></div>
  </div>`;
}
