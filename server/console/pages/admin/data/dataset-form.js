// A dataset's definition, in a draft or in the project.

import { t } from '../../../core/i18n.js';
import { html, useState } from '../../../core/ui.js';
import { Button } from '../../../parts/button.js';
import { SearchField, TextField } from '../../../parts/field.js';
import { roleName } from '../../catalogue/shared.js';
import { Choice, Naming, Pairs, Tags, onEnter } from '../editing/controls.js';
import { idFor } from '../editing/definition.js';
import { formOver } from '../editing/form.js';

/** @typedef {import('../editing/form.js').Form} Form */

const MOST_SHOWN = 40;

/** @param {{form: Form}} props */
export function DatasetBasics({ form }) {
  const fields = Object.entries(form.draft.fields ?? {});
  const none = t('None', '无');
  return html`<${Naming} form=${form} />
    <div class="admin-grid">
      <${Choice} label=${t('Periods apply to', '默认时间字段')} none=${none} ...${form.bind('time')} options=${fields.filter(([, it]) => it?.role === 'time').map(([id]) => id)} />
      <${Choice} label=${t('A row is shown by', '显示名称字段')} none=${none} ...${form.bind('label')} options=${fields.map(([id]) => id)} />
      <${Tags} label=${t('Key', '主键')} ...${form.bind('key')} />
      <${TextField} label=${t('Only rows where', '固定条件')} mono ...${form.bind('where')} />
    </div>`;
}

/** @param {{form: Form}} props */
export function FieldRows({ form }) {
  const [text, setText] = useState('');
  const [opened, open] = useState('');
  const [added, setAdded] = useState('');
  const { fields = {} } = form.draft;
  const ids = Object.keys(fields).filter((id) => id.toLowerCase().includes(text.toLowerCase()));
  const roles = ['measure', 'time', 'id'].map((value) => ({ value, label: roleName(value) }));
  const row = (/** @type {string} */ id) => {
    const field = formOver(() => fields[id] ?? {}, (it) => form.set('fields', { ...fields, [id]: it }));
    const remove = () => form.set('fields', Object.fromEntries(Object.entries(fields).filter(([other]) => other !== id)));
    const role = field.bind('role');
    return html`<li key=${id}>
      <div class="admin-field">
        <code class="ellipsis" title=${id}>${id}</code>
        <${Choice} hideLabel label=${t(`Kind of ${id}`, `${id} 的类型`)} none=${roleName('dimension')} options=${roles} ...${role} value=${role.value === 'dimension' ? '' : role.value} />
        <${Tags} hideLabel label=${t(`Other names of ${id}`, `${id} 的别名`)} placeholder=${t('Also called…', '别名…')} ...${field.bind('names')} />
        <${Button} kind="quiet" icon=${opened === id ? 'chevron-up' : 'chevron-down'} label=${t(`More on ${id}`, `${id} 的更多设置`)}
          aria-expanded=${opened === id} onClick=${() => open(opened === id ? '' : id)} />
      </div>
      ${opened === id && html`<${FieldMore} form=${field} id=${id} onRemove=${remove} />`}
    </li>`;
  };
  const add = () => {
    const id = idFor(added);
    if (!id) return;
    if (!Object.hasOwn(fields, id)) form.set('fields', { ...fields, [id]: {} });
    if (Object.keys(fields).length >= MOST_SHOWN) setText(id);
    open(id);
    setAdded('');
  };
  return html`
    ${Object.keys(fields).length > MOST_SHOWN && html`<${SearchField} label=${t('Search the fields', '搜索字段')} value=${text} onChange=${setText} onKeyDown=${onEnter()} />`}
    <ul class="plain-list admin-fields" aria-label=${t('Fields', '字段')}>${ids.slice(0, MOST_SHOWN).map(row)}</ul>
    ${ids.length > MOST_SHOWN && html`<p class="faint text-sm">${t(`Search to reach the other ${ids.length - MOST_SHOWN}.`, `还有 ${ids.length - MOST_SHOWN} 项，请搜索。`)}</p>`}
    <div class="row">
      <${TextField} hideLabel label=${t('New field', '新字段')} placeholder=${t('New field', '新字段')} value=${added} onChange=${setAdded} onKeyDown=${onEnter(add)} />
      <${Button} icon="plus" disabled=${!idFor(added)} onClick=${add}>${t('Add', '添加')}<//>
    </div>`;
}

/** @param {{form: Form, id: string, onRemove: () => void}} props */
const FieldMore = ({ form, id, onRemove }) => html`<div class="stack admin-inset">
  <div class="admin-grid">
    <${TextField} label=${t('Description', '说明')} ...${form.bind('description')} />
    <${TextField} label=${t('Unit', '单位')} ...${form.bind('unit')} />
    <${TextField} label=${t('Column', '列')} mono placeholder=${id} ...${form.bind('column')} />
    <${TextField} label=${t('Or computed as', '或计算表达式')} mono ...${form.bind('expr')} />
  </div>
  <${Pairs} label=${t('Other names for its values', '取值的别名')} names=${[t('Stored value', '存储值'), t('Also called', '别名')]} add=${t('Add a value', '添加取值')}
    blank=${[]} valueCell=${(/** @type {any} */ bound) => html`<${Tags} ...${bound} placeholder=${bound.label} />`} ...${form.bind('values')} />
  <div><${Button} small icon="trash" onClick=${onRemove}>${t('Leave this field out', '移除该字段')}<//></div>
</div>`;
