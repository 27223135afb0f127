import { api } from '../../core/api.js';
import { t } from '../../core/i18n.js';
import { html, useState } from '../../core/ui.js';
import { Button } from '../../parts/button.js';
import { Drawer, confirm } from '../../parts/dialog.js';
import { Form, Select, TextArea, TextField } from '../../parts/field.js';
import { fromForm, references, toForm } from './case-form.js';
import { evaluate, setPath } from './shared.js';

/** @param {{set: string, edited?: import('./types.js').Case, onChange: (warnings?: string[]) => void, onClose: () => void}} props */
export function CaseEditor({ set, edited, onChange, onClose }) {
  const original = edited ?? { sql: '' };
  const [form, setForm] = useState(() => toForm(original));
  const field = (/** @type {keyof typeof form} */ key) =>
    ({ value: form[key], onChange: (/** @type {string} */ value) => setForm((before) => ({ ...before, [key]: value })) });
  const path = `${setPath(set)}/cases${edited ? `/${encodeURIComponent(edited.id)}` : ''}`;
  const isChanged = JSON.stringify(form) !== JSON.stringify(toForm(original));

  const save = async () => {
    onChange((await (edited ? api.put : api.post)(path, fromForm(form, original))).warnings);
    onClose();
  };
  const remove = async () => {
    if (!(await confirm({ title: t('Delete this case?', '删除这个用例？'), text: edited?.question, action: t('Delete', '删除'), danger: true }))) return;
    await api.delete(path);
    onChange();
    onClose();
  };
  const leave = async () => {
    if (!isChanged || await confirm({ title: t('Discard your changes?', '放弃修改？'), action: t('Discard', '放弃'), danger: true })) onClose();
  };
  const actions = (/** @type {boolean} */ busy) => html`
    ${edited && html`
      <${Button} kind="quiet" icon="trash" label=${t('Delete this case', '删除这个用例')} onClick=${remove} /><span class="grow"></span>
      <${Button} icon="play" disabled=${isChanged} onClick=${() => evaluate(set, { ids: [edited.id] })}>${t('Run this case', '运行此用例')}<//>`}
    <${Button} kind="primary" type="submit" busy=${busy}>${t('Save', '保存')}<//>`;

  return html`<${Drawer} title=${edited ? t('Edit the case', '编辑用例') : t('Add a case', '添加用例')} onClose=${leave}>
    <${Form} onSubmit=${save} actions=${actions}>
      <${TextArea} label=${t('Question', '问题')} rows="2" required autofocus ...${field('question')} />
      <${Select} label=${t('Judged by', '判定依据')} ...${field('reference')}
        options=${Object.entries(references()).map(([value, label]) => ({ value, label }))} />
      ${form.reference === 'sql' && html`<${TextArea} label=${t('Reference query', '参考 SQL')} mono required spellcheck=${false} ...${field('sql')}
        hint=${t('In the source’s own SQL. It runs read-only, and the answer must have its rows.', '使用数据源自己的 SQL，以只读方式运行；回答的数据须与其一致。')} />`}
      ${form.reference === 'like' && html`<${TextArea} label=${t('Wording with the same answer', '答案相同的问法')} rows="2" required ...${field('like')} />`}
      <div class="eval-fields">
        <${TextField} label="ID" mono placeholder=${t('Made for you', '自动生成')} ...${field('id')} />
        <${TextField} label=${t('Asked on', '提问日期')} type="date" ...${field('today')} />
      </div>
      <${TextField} label=${t('Tags', '标签')} placeholder=${t('Separated by commas', '用逗号分隔')} ...${field('tags')} />
      <${TextArea} label=${t('Asked before it', '此前的提问')} rows="2" placeholder=${t('For a follow-up: one question a line', '用于追问，每行一个问题')} ...${field('before')} />
      <${TextArea} label=${t('Other keys, as JSON', '其他字段（JSON）')} mono rows="5" spellcheck=${false} ...${field('others')}
        placeholder='{"expected": {"must_run": ["execute"]}}'
        hint=${t('Such as expected, rows, ordered, as, agent and note.', '例如 expected、rows、ordered、as、agent 和 note。')} />
    <//>
  <//>`;
}
