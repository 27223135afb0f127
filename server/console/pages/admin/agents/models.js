import { api } from '../../../core/api.js';
import { t } from '../../../core/i18n.js';
import { parseObject } from '../../../core/json.js';
import { html, useState } from '../../../core/ui.js';
import { Button } from '../../../parts/button.js';
import { Checkbox, TextArea, TextField } from '../../../parts/field.js';
import { Fold } from '../../../parts/layout.js';
import { minor } from '../../../parts/table.js';
import { toast } from '../../../parts/toast.js';
import { textColumn } from '../../catalogue/shared.js';
import { entryPath } from '../editing/change.js';
import { Choice, Group, IdField, NumberField } from '../editing/controls.js';
import { Editor } from '../editing/editor.js';
import { Trial } from '../editing/trial.js';
import { Entries, actionsColumn, useApi } from '../shared.js';

const PROVIDERS = {
  OpenAI: 'https://api.openai.com/v1',
  DeepSeek: 'https://api.deepseek.com/v1',
  Qwen: 'https://dashscope.aliyuncs.com/compatible-mode/v1',
  Ollama: 'http://127.0.0.1:11434/v1',
  vLLM: 'http://127.0.0.1:8000/v1',
  'llama.cpp': 'http://127.0.0.1:8080/v1',
};

export function Models() {
  const test = async (/** @type {string} */ id) => {
    const { ok, message } = await api.post(`${entryPath('models', id)}/test`);
    toast(message, ok ? 'good' : 'bad');
  };
  const columns = [
    textColumn(t('Model', '模型'), (it) => it.definition.model, 200),
    minor(textColumn(t('Address', '地址'), (it) => it.definition.url, 340, 'mono muted')),
    actionsColumn((it) => html`<${Button} kind="quiet" small icon="zap" onClick=${() => test(it.id)}>${t('Test', '测试')}<//>`, 110),
  ];
  const empty = { icon: 'cpu', title: t('The project names no model', '项目中还没有模型'),
    text: t('Questions work without one. A model helps with looser wording, and the platform still computes every number.', '没有模型也能提问。模型有助于理解更随意的说法，所有数字仍由平台计算。') };
  return html`<${Entries} section="models" label=${t('Models', '模型')} of=${useApi('models')} listKey="models" columns=${columns} add=${t('Add a model', '添加模型')} empty=${empty} />`;
}

/** @param {import('../editing/editor.js').Editing} props */
function Fields(props) {
  const { form, id } = props;
  const [embeds, setEmbeds] = useState(false);
  return html`<${Group} title=${t('Connection', '连接')} note=${t('Any server that speaks OpenAI’s API.', '任何兼容 OpenAI 接口的服务均可。')}>
      <${IdField} ...${props} placeholder="large" />
      <div class="stack tight">
        <${TextField} label=${t('Address', '地址')} mono required placeholder="https://…/v1" ...${form.bind('url')} />
        <div class="chips">${Object.entries(PROVIDERS).map(([name, url]) => html`<button type="button" class="chip" onClick=${() => form.set('url', url)}>${name}</button>`)}</div>
      </div>
      <div class="admin-grid">
        <${TextField} label=${t('The provider’s name for it', '服务商的模型名')} mono required ...${form.bind('model')} />
        <${TextField} label=${t('API key', 'API 密钥')} mono type=${form.draft.key?.startsWith('${') ? 'text' : 'password'} autocomplete="new-password" ...${form.bind('key')}
          hint=${t('Stored encrypted, and not in the project file.', '加密保存，不会写入项目文件。')} />
      </div>
      <${Checkbox} label=${t('Test it as an embedding model', '作为向量模型测试')} checked=${embeds} onChange=${setEmbeds} />
      <${Trial} kind="models" id=${id} body=${{ definition: form.draft, embedding: embeds || undefined }} />
    <//>
    <${Group} title=${t('Limits and price', '限额与价格')}>
      <div class="admin-grid">
        <${NumberField} label=${t('Longest reply, in tokens', '回复词元上限')} min="1" step="1" placeholder="8192" ...${form.bind('max_tokens')} />
        <${NumberField} label=${t('Context, in tokens', '上下文词元数')} min="1" step="1" ...${form.bind('context_tokens')} />
        <${NumberField} label=${t('Price of a million tokens in', '每百万输入词元价格')} min="0" ...${form.bind('price.input')} />
        <${NumberField} label=${t('Price of a million tokens out', '每百万输出词元价格')} min="0" ...${form.bind('price.output')} />
      </div>
      <${Fold} title=${t('More settings', '更多设置')}><div class="stack">
        <div class="admin-grid">
          <${NumberField} label=${t('Timeout, in seconds', '超时（秒）')} min="1" placeholder="120" ...${form.bind('timeout_seconds')} />
          <${Choice} label=${t('Tool calls', '工具调用')} none=${t('Automatic', '自动')} options=${['native', 'prompt']} ...${form.bind('tools')} />
        </div>
        <${Extra} ...${form.bind('extra')} />
        <${Checkbox} label=${t('Stream replies', '流式返回')} checked=${form.draft.stream !== false} onChange=${(/** @type {boolean} */ on) => form.set('stream', on ? undefined : false)} />
      </div><//>
    <//>`;
}

/** @param {{value: any, onChange: (value: unknown) => void, error?: string}} props Text that is no JSON yet stays text, which a save refuses. */
function Extra({ value, onChange, error }) {
  const [{ text, mistake }, setTyped] = useState({ text: typeof value === 'string' ? value : JSON.stringify(value), mistake: '' });
  const type = (/** @type {string} */ typed) => {
    try {
      onChange(typed.trim() && parseObject(typed));
      setTyped({ text: typed, mistake: '' });
    } catch (cause) {
      onChange(typed);
      setTyped({ text: typed, mistake: /** @type {Error} */ (cause).message });
    }
  };
  return html`<${TextArea} label=${t('Added to each request, as JSON', '每次请求附加的参数（JSON）')} mono rows="2" placeholder='{"enable_thinking": false}' value=${text} onChange=${type} error=${mistake || error} />`;
}

/** @param {object} props */
export const ModelEditor = (props) => html`<${Editor} ...${props} kind="models" newTitle=${t('Add a model', '添加模型')} Fields=${Fields} />`;
