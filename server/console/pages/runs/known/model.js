// A call of a language model, as the question workflow records it.

import { counted, t } from '../../../core/i18n.js';
import { html } from '../../../core/ui.js';
import { Code } from '../../../parts/code.js';
import { Facts, Fold } from '../../../parts/layout.js';
import { Notice } from '../../../parts/states.js';
import { Value } from '../value.js';

/** @typedef {{text: string, reasoning?: string, calls: {name: string, arguments: unknown}[]}} Turn */

/** @param {import('../types.js').Effect} effect */
export function modelView({ kind, request, response }) {
  const { messages, tools } = request?.[1] ?? {};
  if (kind !== 'model' || !Array.isArray(messages) || !Array.isArray(tools)) return undefined;
  const { turn, call } = response?.Ok ?? {};
  const failure = response?.Err ?? turn?.Err;
  return html`
    ${call && html`<${Facts} items=${[
      [t('Model', '模型'), call.model],
      [t('Tokens', '词元'), t(`${call.input_tokens} in, ${call.output_tokens} out`, `输入 ${call.input_tokens}，输出 ${call.output_tokens}`)],
      [t('Cost', '费用'), call.cost?.toFixed(4)],
    ]} />`}
    <div>
      ${messages.map((message, at) => html`<${Message} message=${message} open=${at === messages.length - 1} />`)}
      ${tools.length > 0 && html`<${Fold} title=${counted(tools.length, 'tool', '个工具')}>
        <${Value} value=${Object.fromEntries(tools.map(({ name, ...tool }) => [name, tool]))} />
      <//>`}
      <${Fold} title=${t('Reply', '模型回复')} open>
        ${failure ? html`<${Notice} tone="bad">${failure.message}<//>` : turn?.Ok && html`<${Spoken} turn=${turn.Ok} />`}
      <//>
    </div>`;
}

/** @param {{message: {system?: string, user?: string, assistant?: Turn, tool?: {content: string}}, open: boolean}} props */
function Message({ message: { system, user, assistant, tool }, open }) {
  if (assistant) return html`<${Fold} title=${t('Earlier reply', '此前的回复')} open=${open}><${Spoken} turn=${assistant} /><//>`;
  const title = tool ? t('Tool result', '工具结果') : user === undefined ? t('System prompt', '系统提示词') : t('Prompt', '提示词');
  return html`<${Fold} title=${title} open=${open}><${Code} text=${system ?? user ?? tool?.content ?? ''} /><//>`;
}

/** @param {{turn: Turn}} props */
const Spoken = ({ turn: { text, reasoning, calls } }) => html`<div class="stack tight">
  ${reasoning && html`<${Fold} title=${t('Reasoning', '推理过程')}><${Code} text=${reasoning} /><//>`}
  ${text && html`<${Code} text=${text} />`}
  ${calls.map((call) => html`<${Value} value=${{ [call.name]: call.arguments }} open=${4} framed />`)}
</div>`;
