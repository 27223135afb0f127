import { api, download } from '../../core/api.js';
import { useLoad } from '../../core/hooks.js';
import { counted, t } from '../../core/i18n.js';
import { link, navigate } from '../../core/router.js';
import { html, useRef, useState } from '../../core/ui.js';
import { Button } from '../../parts/button.js';
import { confirm } from '../../parts/dialog.js';
import { PageFrame } from '../../parts/layout.js';
import { Menu } from '../../parts/menu.js';
import { Loaded, Notice } from '../../parts/states.js';
import { Tabs } from '../../parts/tabs.js';
import { toast } from '../../parts/toast.js';
import { CaseEditor } from './case-editor.js';
import { Cases } from './cases.js';
import { NameDialog } from './name-dialog.js';
import { Reports } from './reports.js';
import { backHome, evaluate, setLink, setPath } from './shared.js';

/** @typedef {import('./types.js').CaseSet} CaseSet */
/** @typedef {{case_ids: string[], warnings: string[]}} Changed */

/** @param {{id: string, query: URLSearchParams}} props */
export function SetPage({ id, query }) {
  const loading = useLoad((signal) => api.get(setPath(id), {}, { signal }), [id]);
  return html`<${Loaded} of=${loading}>${(/** @type {CaseSet} */ set) => html`<${OneSet} set=${set} query=${query} reload=${loading.reload} />`}<//>`;
}

/** @param {{set: CaseSet, query: URLSearchParams, reload: () => void}} props */
function OneSet({ set, query, reload }) {
  const [dialog, setDialog] = useState('');
  const [remark, setRemark] = useState(/** @type {{tone: string, text: string} | null} */ (null));
  const picker = useRef(/** @type {HTMLInputElement | null} */ (null));
  const [path, tab] = [setPath(set.id), query.get('tab') === 'reports' ? 'reports' : 'cases'];
  const edited = set.cases.find(({ id }) => id === query.get('case'));
  const close = () => {
    setDialog('');
    if (edited) navigate(setLink(set.id), { replace: true });
  };
  const onChange = (/** @type {string[]} */ warnings = []) => {
    setRemark(warnings.length ? { tone: 'warn', text: warnings.join('\n') } : null);
    reload();
  };
  // A file's mistakes come with their lines, and are too many for a toast.
  const add = (/** @type {Promise<Changed>} */ adding) => adding.then(({ case_ids: ids, warnings }) => {
    toast(ids.length ? t(`${counted(ids.length, 'case', '个用例')} saved`, `已保存 ${ids.length} 个用例`) : t('There is nothing new to add', '没有可添加的新用例'));
    onChange(warnings);
  }, (error) => setRemark({ tone: 'bad', text: error.message }));
  const upload = async (/** @type {{currentTarget: HTMLInputElement}} */ { currentTarget: input }) => {
    if (input.files?.length) await add(api.post(`${path}/import`, input.files[0]));
    input.value = '';
  };
  const remove = async () => {
    const text = t('Its cases go, and its reports stay.', '用例会被删除，报告会保留。');
    if (!(await confirm({ title: t(`Delete “${set.name}”?`, `删除“${set.name}”？`), text, action: t('Delete', '删除'), danger: true }))) return;
    await api.delete(path);
    navigate(link(['evaluation']));
  };
  const actions = html`
    <${Button} icon="plus" onClick=${() => setDialog('case')}>${t('Add a case', '添加用例')}<//>
    <${Button} kind="primary" icon="play" disabled=${!set.cases.length} onClick=${() => evaluate(set.id)}>${t('Run all', '全部运行')}<//>
    <${Menu} small=${false} label=${t('More', '更多')} items=${[
      { icon: 'upload', label: t('Import a file of cases', '从文件导入用例'), onSelect: () => picker.current?.click() },
      { icon: 'thumbs-down', label: t('Add answers with a thumb down', '添加被点踩的回答'), onSelect: () => add(api.post(`${path}/from-feedback`)) },
      { icon: 'download', label: t('Export', '导出'), onSelect: () => download(`${path}/export`, `${set.name}.jsonl`) },
      { icon: 'pencil', label: t('Rename', '重命名'), onSelect: () => setDialog('name') },
      { icon: 'trash', label: t('Delete', '删除'), danger: true, onSelect: remove },
    ]} />`;

  return html`<${PageFrame} title=${set.name} back=${backHome()} actions=${actions}>
    <input type="file" hidden accept=".jsonl,.json,.ndjson" ref=${picker} onChange=${upload} />
    ${remark && html`<${Notice} tone=${remark.tone}>${remark.text}<//>`}
    <${Tabs} label=${set.name} value=${tab} onChange=${(/** @type {string} */ to) => navigate(setLink(set.id, { tab: to }), { replace: true })}
      items=${[{ id: 'cases', label: t('Cases', '用例'), count: set.cases.length }, { id: 'reports', label: t('Reports', '报告') }]}>
      <div class="stack">${tab === 'reports' ? html`<${Reports} set=${set.id} />` : html`<${Cases} set=${set} onImport=${() => picker.current?.click()} />`}</div>
    <//>
    ${(edited || dialog === 'case') && html`<${CaseEditor} key=${edited?.id} set=${set.id} edited=${edited} onChange=${onChange} onClose=${close} />`}
    ${dialog === 'name' && html`<${NameDialog} title=${t('Rename the set', '重命名评测集')} action=${t('Save', '保存')} name=${set.name}
      onSubmit=${(/** @type {string} */ name) => api.put(path, { name }).then(reload)} onClose=${close} />`}
  <//>`;
}
