import { t } from '../../../core/i18n.js';
import { html } from '../../../core/ui.js';
import { Checkbox, TextArea, TextField } from '../../../parts/field.js';
import { Loaded } from '../../../parts/states.js';
import { minor } from '../../../parts/table.js';
import { Segmented } from '../../../parts/tabs.js';
import { useCatalogue } from '../../catalogue/reading.js';
import { textColumn } from '../../catalogue/shared.js';
import { Choice, Group, IdField, NumberField, Pairs, Suggesting } from '../editing/controls.js';
import { listOf } from '../editing/definition.js';
import { Editor } from '../editing/editor.js';
import { Grant, Picker } from '../editing/picker.js';
import { Entries, granted, together, useApi } from '../shared.js';

/** @typedef {import('../editing/form.js').Form} Form */
/** @typedef {{id: string}[]} Listed */

const isOpen = (/** @type {import('../editing/change.js').Definition} */ { roles, users }) => roles === undefined && users === undefined;

export function Agents() {
  const audience = (/** @type {any} */ { definition: it }) => (isOpen(it) ? t('Everyone', '所有人') : [...listOf(it.roles), ...listOf(it.users)].join(', ') || t('Administrators', '仅管理员'));
  const columns = [
    minor(textColumn(t('Title', '标题'), (it) => it.definition.title, 180)),
    textColumn(t('Model', '模型'), ({ definition: it, has_a_model: has }) => it.heavy ?? it.light ?? (has ? t('The environment’s', '来自环境变量') : t('None', '无')), 150),
    minor(textColumn(t('Datasets', '数据集'), (it) => granted(it.definition.datasets), 100)),
    minor(textColumn(t('Metrics', '指标'), (it) => granted(it.definition.metrics), 100)),
    minor(textColumn(t('Open to', '可用范围'), audience, 200)),
  ];
  return html`<${Entries} section="agents" label=${t('Agents', '智能体')} of=${useApi('themes')} listKey="themes" columns=${columns}
    add=${t('Add an agent', '添加智能体')} empty=${{ icon: 'bot', title: t('There are no agents', '还没有智能体') }} />`;
}

/** @param {import('../editing/editor.js').Editing} props */
function Fields(props) {
  const { form } = props;
  const offered = together(useApi('models'), useApi('skills'), useApi('roles'), useApi('users'), useCatalogue('business-datasets'), useCatalogue('indicators'));
  const show = (/** @type {Record<string, any[]>} */ { models, skills, roles, users, datasets, indicators }) => html`
    <${Group} title=${t('Agent', '智能体')}>
      <${IdField} ...${props} placeholder="sales" />
      <div class="admin-grid">
        <${TextField} label=${t('Title', '标题')} ...${form.bind('title')} /><${TextField} label=${t('Description', '说明')} ...${form.bind('description')} />
      </div>
    <//>
    <${Group} title=${t('What it covers', '覆盖范围')} note=${t('A question gets what both the agent and the user’s role allow.', '提问只能用到智能体和用户角色都允许的内容。')}>
      <${Grant} label=${t('Datasets', '数据集')} form=${form} name="datasets" options=${datasets} />
      <${Grant} label=${t('Metrics', '指标')} form=${form} name="metrics" options=${indicators} />
      <${Pairs} label=${t('Vocabulary', '专用词汇')} names=${[t('Word', '词语'), t('Means', '含义')]} add=${t('Add a word', '添加词语')} ...${form.bind('vocabulary')}
        hint=${t('A word, and the metric, dataset or dataset.field that it means here.', '某个词在这里指哪个指标、数据集或“数据集.字段”。')}
        valueCell=${(/** @type {any} */ bound) => html`<${Suggesting} ...${bound} placeholder=${bound.label} suggestions=${[...indicators, ...datasets].map(({ id }) => id)} />`} />
    <//>
    <${Thinking} form=${form} models=${models} skills=${skills.filter(({ kind }) => kind === 'skill').map(({ name }) => ({ id: name }))} />
    <${Audience} form=${form} roles=${roles} users=${users} />`;
  return html`<${Loaded} of=${offered}>${show}<//>`;
}

/** @param {{form: Form, models: Listed, skills: Listed}} props */
function Thinking({ form, models, skills }) {
  const model = (/** @type {string} */ label, /** @type {string} */ key) =>
    html`<${Choice} label=${label} none=${t('Not set', '未设置')} options=${models.map(({ id }) => id)} ...${form.bind(key)} />`;
  return html`<${Group} title=${t('Models and instructions', '模型与提示词')} note=${t('With no model, it answers from the project’s names alone.', '不配置模型时，仅依据项目中的名称回答。')}>
    <div class="admin-grid three">
      ${model(t('Light model', '轻量模型'), 'light')}${model(t('Heavy model', '主力模型'), 'heavy')}${model(t('Embedding model', '向量模型'), 'embedding')}
    </div>
    <${TextArea} label=${t('Prompt', '提示词')} rows="5" hint=${t('Further instructions. They cannot widen anyone’s rights.', '补充指令，不会扩大任何人的权限。')} ...${form.bind('prompt')} />
    <${Grant} label=${t('Skills', '技能')} form=${form} name="skills" options=${skills} />
    <div class="admin-grid three">
      <${NumberField} label=${t('Tokens for a run', '每次运行词元上限')} min="1" step="1" placeholder="60000" ...${form.bind('budget.tokens')} />
      <${NumberField} label=${t('Turns in a loop', '循环轮数上限')} min="1" step="1" placeholder="12" ...${form.bind('budget.turns')} />
      <${NumberField} label=${t('Cost of a run', '每次运行费用上限')} min="0" placeholder=${t('No limit', '不限')} ...${form.bind('budget.cost')} />
    </div>
    <${Checkbox} label=${t('Rows and values may be sent to the model’s provider', '允许将数据行和取值发送给模型服务商')} checked=${form.draft.send_rows !== false}
      onChange=${(/** @type {boolean} */ on) => form.set('send_rows', on ? undefined : false)} />
  <//>`;
}

/** @param {{form: Form, roles: Listed, users: Listed}} props */
function Audience({ form, roles, users }) {
  const open = isOpen(form.draft);
  const choose = (/** @type {string} */ mode) => {
    if (open === (mode === 'all')) return;
    form.set('roles', open ? [] : undefined);
    form.set('users', undefined);
  };
  const title = t('Who may use it', '谁可以使用');
  const modes = html`<${Segmented} label=${title} value=${open ? 'all' : 'some'} onChange=${choose}
    items=${[{ id: 'all', label: t('Everyone', '所有人') }, { id: 'some', label: t('Only these', '仅限所选') }]} />`;
  const list = (/** @type {string} */ label, /** @type {string} */ key, /** @type {Listed} */ options) => html`<div class="stack tight">
    <b class="text-sm">${label}</b><${Picker} label=${label} options=${options} chosen=${listOf(form.draft[key])} onChange=${form.bind(key).onChange} />
  </div>`;
  return html`<${Group} title=${title} action=${modes} note=${t('Administrators always may. To hold people to a narrow agent, restrict the others too.', '管理员始终可用。若要把某些人限定在一个智能体内，其他智能体也需设限。')}>
    ${!open && html`<div class="admin-grid">${list(t('Roles', '角色'), 'roles', roles)}${list(t('Users', '用户'), 'users', users)}</div>`}
  <//>`;
}

/** @param {object} props */
export const AgentEditor = (props) => html`<${Editor} ...${props} kind="themes" newTitle=${t('Add an agent', '添加智能体')} Fields=${Fields} />`;
