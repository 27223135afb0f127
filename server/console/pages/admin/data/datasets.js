import { useLoad } from '../../../core/hooks.js';
import { t } from '../../../core/i18n.js';
import { link } from '../../../core/router.js';
import { html, useState } from '../../../core/ui.js';
import { Button } from '../../../parts/button.js';
import { Dialog } from '../../../parts/dialog.js';
import { Checkbox, Form, TextArea, TextField } from '../../../parts/field.js';
import { Loaded, Notice } from '../../../parts/states.js';
import { minor } from '../../../parts/table.js';
import { toast } from '../../../parts/toast.js';
import { useCatalogue } from '../../catalogue/reading.js';
import { textColumn } from '../../catalogue/shared.js';
import { change, entryPath } from '../editing/change.js';
import { Group } from '../editing/controls.js';
import { Diff } from '../editing/diff.js';
import { Editor } from '../editing/editor.js';
import { Entries, actionsColumn } from '../shared.js';
import { DatasetBasics, FieldRows } from './dataset-form.js';

export function Datasets() {
  const datasets = useCatalogue('business-datasets');
  const [syncing, sync] = useState('');
  const columns = [
    textColumn(t('Table', '数据表'), (it) => `${it.source} › ${it.table ?? 'SQL'}`, 220, 'mono muted'),
    minor(textColumn(t('Description', '说明'), (it) => it.description, 300)),
    { title: t('Fields', '字段数'), numeric: true, width: 80, minor: true, value: (/** @type {any} */ it) => it.field_count },
    actionsColumn((it) => !it.served && html`<${Button} kind="quiet" small icon="refresh-cw" onClick=${() => sync(it.id)}>${t('Sync', '同步')}<//>`, 110),
  ];
  const empty = { icon: 'table', title: t('There are no datasets', '还没有数据集'), text: t('They are drafted from a source’s tables.', '数据集由数据源的数据表起草而来。') };
  return html`<${Entries} section="datasets" label=${t('Datasets', '数据集')} of=${datasets} listKey="datasets" columns=${columns}
      add=${t('Add from a source', '从数据源添加')} addAt=${link(['admin', 'sources'])} empty=${empty} />
    ${syncing && html`<${Sync} id=${syncing} onClose=${() => sync('')} onDone=${datasets.reload} />`}`;
}

/** @param {{id: string, onClose: () => void, onDone: () => void}} props */
function Sync({ id, onClose, onDone }) {
  const [removeMissing, setRemoveMissing] = useState(false);
  const [path, body] = [`${entryPath('business-datasets', id)}/sync`, { remove_missing: removeMissing }];
  const trial = useLoad((signal) => change('POST', path, { body, dryRun: true, signal }), [removeMissing]);
  const apply = async () => {
    await change('POST', path, { body, version: trial.data?.version }).finally(trial.reload);
    toast(t(`Saved ${id}.`, `已保存 ${id}。`));
    onClose();
    onDone();
  };
  const actions = (/** @type {boolean} */ busy) => html`<${Button} kind="primary" type="submit" busy=${busy} disabled=${!trial.data?.changed}>${t('Apply', '应用')}<//>`;
  return html`<${Dialog} wide title=${t(`Bring ${id} up to its table`, `将 ${id} 与数据表同步`)} onClose=${onClose}><${Form} onSubmit=${apply} actions=${actions}>
    <${Loaded} of=${trial}>${(/** @type {import('../editing/change.js').Saved} */ { diff, notes }) =>
      html`${notes.length > 0 && html`<${Notice}>${notes.join('\n')}<//>`}<${Diff} text=${diff} />`}<//>
    <${Checkbox} label=${t('Also remove fields whose column is gone', '同时移除列已不存在的字段')} checked=${removeMissing} onChange=${setRemoveMissing} />
  <//><//>`;
}

/** @param {import('../editing/editor.js').Editing} props */
function Fields({ form, id }) {
  const [isQuery] = useState('sql' in form.draft);
  return html`<${Group} title=${t('Dataset', '数据集')}>
      ${isQuery ? html`<${TextArea} label="SQL" mono required ...${form.bind('sql')} />` : html`<${TextField} label=${t('Table', '数据表')} mono placeholder=${id} ...${form.bind('table')} />`}
      <${DatasetBasics} form=${form} />
    <//>
    <${Group} title=${t('Fields', '字段')} note=${t('Dimensions group and filter, measures add up, and dates take periods.', '维度用于分组和筛选，度量用于汇总，时间用于限定期间。')}><${FieldRows} form=${form} /><//>`;
}

/** @param {object} props */
export const DatasetEditor = (props) => html`<${Editor} ...${props} kind="business-datasets" cascade Fields=${Fields} />`;
