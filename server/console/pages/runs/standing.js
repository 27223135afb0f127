// What a run says where it stopped, and the way to make it go on.

import { t } from '../../core/i18n.js';
import { parseJson } from '../../core/json.js';
import { isAdmin } from '../../core/session.js';
import { html, useState } from '../../core/ui.js';
import { Button } from '../../parts/button.js';
import { Code } from '../../parts/code.js';
import { Form, TextField } from '../../parts/field.js';
import { Icon } from '../../parts/icon.js';
import { setGoing } from './follow.js';
import { stepName } from './status.js';
import { Value } from './value.js';

/** @typedef {(body: object) => Promise<void>} Resume */

const APPROVE = 'approve';

/** @param {import('./follow.js').Followed & {onChange: () => void}} props */
export function Standing({ run: { id, reply }, outline: { status, ending }, onChange }) {
  /** @type {Resume} */
  const resume = (body) => setGoing(id, 'resume', body).then(onChange);
  const goOn = (/** @type {string} */ label) => html`<${Button} small icon="play" onClick=${() => resume({})}>${label}<//>`;

  if (status === 'failed') {
    const step = stepName(ending?.path ?? '');
    return html`<${Banner} tone="bad" icon="circle-x" title=${t(`Failed at ${step}`, `在 ${step} 失败`)} action=${goOn(t('Retry', '重试'))}>
      <p>${ending?.message}</p>
    <//>`;
  }
  if (status === 'interrupted') {
    return html`<${Banner} title=${t('Its process stopped before it ended', '进程在运行结束前停止了')} action=${goOn(t('Recover', '恢复'))} />`;
  }
  if (status === 'paused' && reply?.options?.length) return html`<${Options} reply=${reply} resume=${resume} />`;
  if (status === 'paused') {
    const held = ending?.breakpoints?.join(', ');
    return html`<div class="run-gates">
      ${ending?.gates?.map((gate) => html`<${OpenGate} key=${gate.path} ...${gate} resume=${resume} />`)}
      ${held && html`<${Banner} title=${t(`Held at a breakpoint before ${held}`, `停在 ${held} 之前的断点`)} action=${goOn(t('Continue', '继续'))} />`}
    </div>`;
  }
  return status === 'finished' && reply?.answer ? html`<p class="run-answer" title=${reply.answer}>${reply.answer}</p>` : null;
}

/**
 * @param {{tone?: string, icon?: import('../../parts/icon.js').IconName, title: string,
 *   action?: import('../../core/ui.js').Children, children?: import('../../core/ui.js').Children}} props
 */
const Banner = ({ tone = 'warn', icon = 'circle-pause', title, action, children }) => html`
  <section class="run-banner tone-${tone}" aria-label=${title}>
    <${Icon} name=${icon} />
    <div class="grow stack tight"><b>${title}</b>${children}</div>
    ${action}
  </section>`;

/** @param {{reply: {answer: string, logical_sql?: string[], options: {id: string, label: string, recommended: boolean}[]}, resume: Resume}} props */
const Options = ({ reply, resume }) => html`<div class="run-gates"><${Banner} title=${reply.answer}>
  ${reply.logical_sql?.map((text) => html`<${Code} language="sql" text=${text} />`)}
  ${(isAdmin() || reply.options[0].id !== APPROVE) && html`<div class="row wrap">${reply.options.map(({ id, label, recommended }) => html`
    <${Button} small kind=${recommended || id === APPROVE ? 'primary' : 'plain'} onClick=${() => resume({ option_id: id })}>${label}<//>`)}
  </div>`}
<//></div>`;

/** @param {{path: string, prompt: unknown, resume: Resume}} props */
function OpenGate({ path, prompt, resume }) {
  const [text, setText] = useState('');
  const actions = (/** @type {boolean} */ busy) => html`<${Button} kind="primary" type="submit" busy=${busy}>${t('Answer', '回答')}<//>`;
  return html`<${Banner} title=${t(`${path} waits for an answer`, `${path} 正在等待回答`)}>
    ${typeof prompt === 'string' ? html`<p>${prompt}</p>` : html`<${Value} value=${prompt} />`}
    <${Form} onSubmit=${() => resume({ gate: path, answer: jsonOrText(text) })} actions=${actions}>
      <${TextField} mono required hideLabel label=${t(`Answer for ${path}`, `${path} 的回答`)} value=${text} onChange=${setText}
        placeholder=${t('JSON, or else plain text', 'JSON，否则按纯文本处理')} />
    <//>
  <//>`;
}

/** @param {string} text */
function jsonOrText(text) {
  try {
    return parseJson(text);
  } catch {
    return text;
  }
}
