import { ApiError } from '../../core/api.js';
import { useTitle } from '../../core/hooks.js';
import { t } from '../../core/i18n.js';
import { link } from '../../core/router.js';
import { classes, html, useState } from '../../core/ui.js';
import { Button } from '../../parts/button.js';
import { Empty, Failed, Loading } from '../../parts/states.js';
import { chats } from './chats.js';
import { Composer } from './composer.js';
import { isRunning } from './conversation.js';
import { SqlDialog } from './sql-dialog.js';
import { Transcript } from './transcript.js';
import { upload } from './uploads.js';
import { Examples, Greeting } from './welcome.js';
import { Workspace } from './workspace.js';

/** @param {{conversation: import('./conversation.js').Conversation, setting: import('./setting.js').Setting}} props */
export function Chat({ conversation, setting }) {
  const { turns, uploads, isLoaded, isSaved, error, title: loadedTitle } = conversation.use();
  const [drawer, setDrawer] = useState('');
  const [sql, setSql] = useState(/** @type {string | null} */ (null));
  const [isOver, setIsOver] = useState(false);
  const listed = chats.use().list?.find(({ id }) => id === conversation.id);
  const title = listed?.title || loadedTitle || turns[0]?.question || t('New chat', '新对话');
  useTitle(title);
  if (error instanceof ApiError && error.status === 404) return html`<${Missing} />`;
  if (!isLoaded) return error ? html`<${Failed} error=${error} retry=${() => conversation.load()} />` : html`<${Loading} />`;

  const [isFirst, isBusy, { agent }] = [turns.length === 0, turns.some(isRunning), setting];
  const onEditSql = setting.user.may_explore && !isBusy ? setSql : undefined;
  const onDrag = (/** @type {DragEvent} */ event) => {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    setIsOver(event.type === 'dragover');
    if (event.type === 'drop') upload([...event.dataTransfer.files], conversation, setting);
  };
  const Heading = isFirst ? 'p' : 'h1';
  return html`<div class=${classes('chat', isFirst && 'first', isOver && 'dropping')} onDragOver=${onDrag} onDragLeave=${onDrag} onDrop=${onDrag}>
    <div class="chat-head">
      <${Heading} class="grow ellipsis chat-title">${!isFirst && title}<//>
      ${isSaved && html`<${Button} kind="quiet" small icon="panel-right" onClick=${() => setDrawer('results')}>${t('Workspace', '工作区')}<//>`}
    </div>
    ${isFirst
      ? html`<${Greeting} />`
      : html`<${Transcript} conversation=${conversation} setting=${setting} mayAsk=${!isBusy} onEditSql=${onEditSql} />`}
    <div class="chat-foot">
      ${uploads.length > 0 && html`<div class="row wrap chat-files">
        ${uploads.map((file) => html`<${Button} small icon="file-spreadsheet" onClick=${() => setDrawer('files')}>
          <span class="ellipsis">${file.file_name}</span>
        <//>`)}
      </div>`}
      <${Composer} conversation=${conversation} setting=${setting} isBusy=${isBusy} isFirst=${isFirst}
        onWriteSql=${onEditSql && (() => setSql(''))} />
    </div>
    ${isFirst && html`<${Examples} setting=${setting} onAsk=${(/** @type {string} */ text) => conversation.ask(text, { agent })} />`}
    ${drawer && html`<${Workspace} conversation=${conversation} setting=${setting} initialTab=${drawer} onClose=${() => setDrawer('')} />`}
    ${sql !== null && html`<${SqlDialog} initial=${sql} onClose=${() => setSql(null)}
      onRun=${(/** @type {string} */ text) => conversation.ask(text, { agent, isSql: true })} />`}
  </div>`;
}

const Missing = () => html`<${Empty} icon="message-circle" title=${t('There is no such chat', '对话不存在')}
  action=${html`<${Button} href=${link(['ask'])}>${t('Begin a new one', '开始新对话')}<//>`}>
  ${t('It was deleted, or it is someone else’s.', '它已被删除，或属于其他用户。')}
<//>`;
