import { t } from '../../core/i18n.js';
import { html, useEffect, useId, useLayoutEffect, useRef, useState } from '../../core/ui.js';
import { Button } from '../../parts/button.js';
import { Select } from '../../parts/field.js';
import { Completions, useCompletions } from './completions.js';
import { chooseAgent } from './setting.js';
import { UploadButton } from './uploads.js';

/**
 * @param {object} props
 * @param {import('./conversation.js').Conversation} props.conversation
 * @param {import('./setting.js').Setting} props.setting
 * @param {boolean} props.isBusy
 * @param {boolean} props.isFirst
 * @param {() => void} [props.onWriteSql]
 */
export function Composer({ conversation, setting, isBusy, isFirst, onWriteSql }) {
  const id = useId();
  const box = useRef(/** @type {HTMLTextAreaElement | null} */ (null));
  const text = conversation.draft.use();
  // What stands before the caret, while it is being typed.
  const [typed, setTyped] = useState('');
  const [chosen, setChosen] = useState(-1);
  const completions = useCompletions(typed, setting.agent);
  const active = chosen < completions.length ? chosen : -1;

  useLayoutEffect(() => {
    const element = /** @type {HTMLTextAreaElement} */ (box.current);
    element.style.height = 'auto';
    element.style.height = `${element.scrollHeight}px`;
  }, [text]);
  // On a phone, the keyboard would cover the answer.
  const focus = () => void (matchMedia('(pointer: fine)').matches && box.current?.focus({ preventScroll: true }));
  useLayoutEffect(focus, [conversation]);
  useEffect(() => {
    // The option or the Stop button that had the focus is gone.
    if (document.activeElement === document.body) focus();
  }, [isBusy]);

  const submit = (/** @type {Event} */ event) => {
    event.preventDefault();
    const question = conversation.draft.value.trim();
    if (isBusy || !question) return;
    conversation.draft.set('');
    setTyped('');
    conversation.ask(question, { agent: setting.agent });
  };
  const onInput = (/** @type {InputEvent} */ event) => {
    const { value, selectionStart } = /** @type {HTMLTextAreaElement} */ (event.currentTarget);
    conversation.draft.set(value);
    setTyped(event.isComposing ? '' : value.slice(0, selectionStart));
    setChosen(-1);
  };
  const pick = (/** @type {import('./completions.js').Completion} */ { text: name, start, end }) => {
    const element = /** @type {HTMLTextAreaElement} */ (box.current);
    const space = /\p{Script=Han}/u.test(text + name) || text[end] === ' ' ? '' : ' ';
    element.setRangeText(name + space, start, end, 'end');
    conversation.draft.set(element.value);
    setTyped('');
  };
  const onKeyDown = (/** @type {KeyboardEvent} */ event) => {
    // These keys belong to the input method. Safari ends the composition before its last key, which has code 229.
    if (event.isComposing || event.keyCode === 229) return;
    const count = completions.length;
    if (count && (event.key === 'ArrowDown' || event.key === 'ArrowUp')) {
      setChosen(event.key === 'ArrowDown' ? (active + 1) % count : (Math.max(active, 0) + count - 1) % count);
    } else if (count && !event.shiftKey && (event.key === 'Tab' || (event.key === 'Enter' && active >= 0))) {
      pick(completions[Math.max(active, 0)]);
    } else if (event.key === 'Enter' && !event.shiftKey) {
      submit(event);
    } else {
      if (['Escape', 'ArrowLeft', 'ArrowRight', 'Home', 'End'].includes(event.key)) setTyped('');
      return;
    }
    event.preventDefault();
  };

  const isOpen = completions.length > 0;
  return html`<form class="composer" onSubmit=${submit}>
    <textarea ref=${box} rows="1" value=${text} maxlength=${setting.limits.question_characters} enterkeyhint="send"
      aria-label=${t('Question', '问题')} aria-autocomplete="list" aria-controls=${isOpen ? id : undefined}
      aria-activedescendant=${active >= 0 ? `${id}-${active}` : undefined}
      placeholder=${isFirst ? t('Ask about a metric, a trend or a change…', '问一个指标、趋势，或变化的原因…') : t('Follow up, or ask something new…', '继续追问，或提一个新问题…')}
      onInput=${onInput} oncompositionend=${onInput} onKeyDown=${onKeyDown} onBlur=${() => setTyped('')} onClick=${() => setTyped('')} />
    ${isOpen && html`<${Completions} id=${id} completions=${completions} active=${active} onPick=${pick} />`}
    <div class="row composer-tools">
      <${UploadButton} conversation=${conversation} setting=${setting} kind="quiet" small label=${t('Upload a file', '上传文件')} />
      ${onWriteSql && html`<${Button} kind="quiet" small icon="code" label=${t('Write SQL', '编写 SQL')} onClick=${onWriteSql} />`}
      ${setting.agents.length > 1 && html`<${Select} hideLabel label=${t('Agent', '智能体')} value=${setting.agent} onChange=${chooseAgent}
        options=${setting.agents.map(({ name, title }) => ({ value: name, label: title ?? name }))} />`}
      <span class="grow" />
      ${isBusy
        ? html`<${Button} key="stop" class="send" icon="square" label=${t('Stop', '停止')} onClick=${() => conversation.stop()} />`
        : html`<${Button} key="send" class="send" kind="primary" type="submit" icon="arrow-up" label=${t('Ask', '发送')} disabled=${!text.trim()} />`}
    </div>
  </form>`;
}
