import { useLoad } from '../../../core/hooks.js';
import { locale, t } from '../../../core/i18n.js';
import { html, useState } from '../../../core/ui.js';
import { Badge } from '../../../parts/badge.js';
import { Button } from '../../../parts/button.js';
import { Code } from '../../../parts/code.js';
import { TextField } from '../../../parts/field.js';
import { Popover } from '../../../parts/menu.js';
import { Notice } from '../../../parts/states.js';
import { PERIODS, alternativesTo } from './alternatives.js';
import { kindName, kindOf, sourceName, toneOf } from './ledger.js';

/** @typedef {import('../types.js').Reply} Reply */
/** @typedef {(question: string) => void} Ask */

const MOST_OFFERED = 8;

/**
 * The question, with each span marked by what it was bound to.
 * @param {{turn: import('../types.js').Turn, agent?: string, onChange?: Ask}} props
 */
export function Question({ turn: { question, isSql, reply }, agent, onChange }) {
  if (isSql) return html`<h2 class="visually-hidden">SQL</h2><${Code} language="sql" text=${question} />`;
  if (!reply?.spans?.length) return html`<h2 class="question">${withFault(question, reply?.issues?.[0]?.words)}</h2>`;
  const { spans, read_as: ledger = [] } = reply;
  const elsewhere = ledger.filter((entry) => entry.origin === 'earlier' && entry.words);
  return html`<div>
    <h2 class="visually-hidden">${question}</h2>
    <div class="question" lang=${locale(reply.language)}>
      ${spans.map(({ text, read_as: at }, place) => (at === undefined ? text : html`
        <${Mark} reply=${reply} entry=${ledger[at]} place=${place} agent=${agent} onChange=${onChange} />`))}
    </div>
    ${elsewhere.length > 0 && html`<p class="inherited">
      ${t('Still applies', '沿用上文')}
      ${elsewhere.map((entry) => html`<${Badge} tone=${toneOf(entry)} title=${entry.meaning}>${entry.words}<//>`)}
    </p>`}
  </div>`;
}

/**
 * Underlines the words that a gate stopped at.
 * @param {string} question
 * @param {string} [words]
 */
function withFault(question, words) {
  const at = words && words !== question ? question.indexOf(words) : -1;
  return !words || at < 0 ? question : [question.slice(0, at), html`<u>${words}</u>`, question.slice(at + words.length)];
}

/** @typedef {{reply: Reply, entry: import('../types.js').ReadAs, place: number, agent?: string, onChange?: Ask}} MarkProps */

/** @param {MarkProps} props */
function Mark(props) {
  const { reply, entry, place, onChange } = props;
  const trigger = (/** @type {object} */ attributes) => html`<button type="button" class="mark tone-${toneOf(entry)}"
    title=${entry.meaning} ...${attributes}>
    <span>${reply.spans?.[place].text}</span>${' '}<small>${kindName(entry)}</small>
  </button>`;
  return html`<${Popover} label=${t('How this was read', '这几个词的含义')} trigger=${trigger}>
    ${(/** @type {() => void} */ close) => html`<div class="binding stack tight">
      <div class="row">
        <${Badge} tone=${toneOf(entry)}>${kindName(entry)}<//><small class="faint">${sourceName(entry.source)}</small>
      </div>
      <p>${entry.meaning}</p>
      ${onChange && html`<${Rewording} ...${props} onChange=${(/** @type {string} */ question) => {
        close();
        onChange(question);
      }} />`}
    </div>`}
  <//>`;
}

/** @param {MarkProps & {onChange: Ask}} props */
function Rewording({ reply, entry, place, agent, onChange }) {
  const spans = reply.spans ?? [];
  const [typed, setTyped] = useState('');
  const alternatives = useLoad(() => alternativesTo(spans[place], reply, agent), []);
  const replace = (/** @type {string} */ words) => {
    const texts = spans.map(({ text }) => text);
    const [before, after] = [texts.slice(0, place).join(''), texts.slice(place + 1).join('')];
    // The "in" of "in 2024" goes with the span, and does not suit "yesterday".
    const bare = before.replace(/\b(in|on|for|during) $/i, '');
    const start = !words ? bare.replace(/ $/, '') : (PERIODS.en.includes(words) ? bare : before) + words;
    onChange((start + after).trim());
  };
  const fitting = (alternatives.data ?? []).filter(({ label }) => label.toLowerCase().includes(typed.trim().toLowerCase()));
  // Without its metric a question reads as a follow-up, which would bring the metric back.
  const mayGo = !reply.follows && kindOf(entry) !== 'metric' && spans.length > 1;
  const submit = (/** @type {Event} */ event) => {
    event.preventDefault();
    replace(fitting.find(({ label }) => label.toLowerCase() === typed.trim().toLowerCase())?.words ?? typed.trim());
  };
  return html`
    <form class="row rewording" onSubmit=${submit}>
      <${TextField} hideLabel label=${t('Other words', '换个说法')} value=${typed} onChange=${setTyped} required
        placeholder=${t(`In place of “${spans[place].text}”`, `替换“${spans[place].text}”`)} />
      <${Button} type="submit" icon="arrow-right" label=${t('Ask again', '重新提问')} />
    </form>
    ${alternatives.error && html`<${Notice} tone="warn">${alternatives.error.message}<//>`}
    <div class="alternatives">
      ${fitting.slice(0, MOST_OFFERED).map(({ label, words }) =>
        html`<button type="button" class="menu-item" onClick=${() => replace(words)}>${label}</button>`)}
      ${mayGo && html`<button type="button" class="menu-item muted" onClick=${() => replace('')}>
        ${t('Ask without it', '去掉它再问')}
      </button>`}
    </div>`;
}
