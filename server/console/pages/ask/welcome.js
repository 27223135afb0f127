import { language, t } from '../../core/i18n.js';
import { session } from '../../core/session.js';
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
  </div>`;
}
