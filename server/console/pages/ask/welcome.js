import { api } from '../../core/api.js';
import { useLoad } from '../../core/hooks.js';
import { language, t } from '../../core/i18n.js';
import { link } from '../../core/router.js';
import { isAdmin, session } from '../../core/session.js';
import { html } from '../../core/ui.js';
import { Icon } from '../../parts/icon.js';
import { Notice } from '../../parts/states.js';

export function Greeting() {
  const problem = session.value.me?.problem;
  return html`<div class="greeting">
    <h1>${t('What would you like to know?', '想了解什么？')}</h1>
    <p class="muted">${t('Ask in English or Chinese. Each answer shows how it was read, and the SQL behind it.',
      '用中文或英文提问。每个回答都会标明问题是如何理解的，并附上 SQL。')}</p>
    ${problem && html`<${Notice} tone="warn">${problem}<//>`}
  </div>`;
}

/** @param {{setting: import('./setting.js').Setting, onAsk: (question: string) => void}} props */
export function Examples({ setting, onAsk }) {
  return html`<div class="examples">
    <ul class="plain-list" aria-label=${t('Example questions', '示例问题')}>
      ${setting.examples[language.value].map((question) => html`<li>
        <button type="button" class="choice" onClick=${() => onAsk(question)}>
          <span class="grow">${question}</span><${Icon} name="arrow-right" />
        </button>
      </li>`)}
    </ul>
    <button type="button" class="fold-title" onClick=${() => onAsk(t('What can I ask?', '我能问什么？'))}>
      <${Icon} name="book-open" size=${14} />${t('What can I ask?', '我能问什么？')}
    </button>
    ${isAdmin() && html`<${DemoNote} />`}
  </div>`;
}

/** Tells a first visitor whose figures these are. It is only a hint, so a failure to load shows nothing. */
function DemoNote() {
  const { data } = useLoad((signal) => api.get('/api/project', {}, { signal }), []);
  return data?.has_the_demo && html`<p class="demo-note faint text-sm">
    ${t('The demo’s data is made up. ', '演示数据均为虚构。')}
    <a href=${link(['admin', 'sources', 'new'])}>${t('Connect your own', '连接你自己的数据')}</a>
  </p>`;
}
