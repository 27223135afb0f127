// /console/ask is a new chat, /console/ask/CHAT an earlier one, and /console/ask/run/RUN one answer alone.
// `?q=` puts a question in the box, and never sends it.

import { useLoad, useTitle } from '../../core/hooks.js';
import { t } from '../../core/i18n.js';
import { link, navigate } from '../../core/router.js';
import { html, loadStyle, useEffect, useLayoutEffect, useMemo } from '../../core/ui.js';
import { Loaded } from '../../parts/states.js';
import { Chat } from './chat.js';
import { loadChats } from './chats.js';
import { Conversation, conversationOf } from './conversation.js';
import { useSetting } from './setting.js';
import { Transcript } from './transcript.js';

export { Sidebar } from './sidebar.js';

/** @typedef {import('./setting.js').Setting} Setting */

await Promise.all(['./chat.css', './answer/answer.css'].map((sheet) => loadStyle(import.meta.resolve(sheet))));

/** @param {{path: string[], query: URLSearchParams}} props */
export function Page({ path, query }) {
  const setting = useSetting();
  useEffect(() => void loadChats(), []);
  return html`<${Loaded} of=${setting}>
    ${(/** @type {Setting} */ loaded) => (path[0] === 'run' && path[1]
      ? html`<${OneRun} key=${path[1]} id=${path[1]} setting=${loaded} />`
      : html`<${OneChat} id=${path[0]} query=${query} setting=${loaded} />`)}
  <//>`;
}

/** @param {{id?: string, query: URLSearchParams, setting: Setting}} props */
function OneChat({ id, query, setting }) {
  // Each navigation has a new `query`, so "New chat" also clears a first question that failed.
  const conversation = useMemo(() => conversationOf(id), [id, query]);
  const draft = query.get('q');
  const { isSaved } = conversation.use();
  useLayoutEffect(() => {
    conversation.load();
    if (draft) conversation.draft.set(draft);
  }, [conversation, draft]);
  useLayoutEffect(() => {
    if (isSaved && !id) navigate(link(['ask', conversation.id]), { replace: true });
  }, [isSaved]);
  return html`<${Chat} key=${conversation.id} conversation=${conversation} setting=${setting} />`;
}

/** @param {{id: string, setting: Setting}} props */
function OneRun({ id, setting }) {
  const conversation = useMemo(() => new Conversation(), []);
  const asker = useLoad(() => conversation.loadRun(id), []);
  useTitle(t('A question', '提问'));
  return html`<${Loaded} of=${asker}>
    ${(/** @type {string} */ principal) => {
      const name = principal.replace(/^\w+:/, '');
      return html`<div class="chat">
        <div class="chat-head"><h1 class="chat-title">${t(`Asked by ${name}`, `${name} 的提问`)}</h1></div>
        <${Transcript} conversation=${conversation} setting=${setting} mayAsk=${false} />
      </div>`;
    }}
  <//>`;
}
