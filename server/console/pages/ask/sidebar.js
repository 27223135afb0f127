import { api } from '../../core/api.js';
import { t } from '../../core/i18n.js';
import { link, navigate } from '../../core/router.js';
import { html, useState } from '../../core/ui.js';
import { Button } from '../../parts/button.js';
import { Dialog, confirm } from '../../parts/dialog.js';
import { Form, TextField } from '../../parts/field.js';
import { Spinner } from '../../parts/icon.js';
import { Menu } from '../../parts/menu.js';
import { Failed, Loading } from '../../parts/states.js';
import { chatPath, chats, loadChats } from './chats.js';
import { forget } from './conversation.js';

/** @typedef {import('./chats.js').Chat} Chat */

/** @param {Chat} chat */
function ageOf({ updated_at: updated }) {
  const daysBack = (new Date().setHours(0, 0, 0, 0) - new Date(updated).getTime()) / 86_400_000;
  if (daysBack <= 0) return t('Today', '今天');
  if (daysBack <= 1) return t('Yesterday', '昨天');
  return daysBack <= 7 ? t('Last 7 days', '最近 7 天') : t('Earlier', '更早');
}

/** @param {{path: string[]}} props */
export function Sidebar({ path: [current] }) {
  const { list, nextBefore, error } = chats.use();
  return html`
    <${Button} class="new-chat" icon="square-pen" href=${link(['ask'])}>${t('New chat', '新对话')}<//>
    <div class="chats" role="navigation" aria-label=${t('Chats', '对话')}>
      ${!list && (error ? html`<${Failed} error=${error} retry=${() => loadChats()} />` : html`<${Loading} />`)}
      ${list?.length === 0 && html`<p class="chats-age">${t('Your chats will be listed here.', '你的对话会显示在这里。')}</p>`}
      ${[...Map.groupBy(list ?? [], ageOf)].map(([age, group]) => html`
        <p class="chats-age">${age}</p>
        <ul class="plain-list">${group.map((chat) => html`<${Listed} key=${chat.id} chat=${chat} isCurrent=${chat.id === current} />`)}</ul>`)}
      ${nextBefore && html`<${Button} kind="quiet" small onClick=${() => loadChats(nextBefore)}>${t('Show more', '显示更多')}<//>`}
    </div>`;
}

/** @param {{chat: Chat, isCurrent: boolean}} props */
function Listed({ chat, isCurrent }) {
  const [renaming, setRenaming] = useState(false);
  const title = chat.title || t('New chat', '新对话');
  const remove = async () => {
    const text = t(`“${title}” goes for good, with its answers and files.`, `“${title}”及其回答和文件将被永久删除。`);
    if (!(await confirm({ title: t('Delete this chat?', '删除这个对话？'), text, action: t('Delete', '删除'), danger: true }))) return;
    await api.delete(chatPath(chat.id));
    forget(chat.id);
    if (isCurrent) navigate(link(['ask']), { replace: true });
    await loadChats();
  };
  const items = [
    { label: t('Rename', '重命名'), icon: 'pencil', onSelect: () => setRenaming(true) },
    { label: t('Delete', '删除'), icon: 'trash', danger: true, onSelect: remove },
  ];
  return html`<li class="chats-item">
    <a class="nav-item" href=${link(['ask', chat.id])} title=${title} aria-current=${isCurrent ? 'page' : undefined}>
      <span class="grow ellipsis">${title}</span>${chat.running && html`<${Spinner} />`}
    </a>
    <${Menu} label=${t(`Actions for “${title}”`, `“${title}”的操作`)} align="start" items=${items} />
    ${renaming && html`<${Renaming} chat=${chat} onClose=${() => setRenaming(false)} />`}
  </li>`;
}

/** @param {{chat: Chat, onClose: () => void}} props */
function Renaming({ chat, onClose }) {
  const [title, setTitle] = useState(chat.title);
  const save = async () => {
    await api.patch(chatPath(chat.id), { title });
    await loadChats();
    onClose();
  };
  const actions = (/** @type {boolean} */ busy) => html`
    <${Button} onClick=${onClose}>${t('Cancel', '取消')}<//>
    <${Button} kind="primary" type="submit" busy=${busy}>${t('Save', '保存')}<//>`;
  return html`<${Dialog} title=${t('Rename the chat', '重命名对话')} onClose=${onClose}>
    <${Form} onSubmit=${save} actions=${actions}>
      <${TextField} label=${t('Title', '标题')} required autofocus maxlength="200" value=${title} onChange=${setTitle}
        onFocus=${(/** @type {{currentTarget: HTMLInputElement}} */ event) => event.currentTarget.select()} />
    <//>
  <//>`;
}
