import { useLoad } from '../../../core/hooks.js';
import { t } from '../../../core/i18n.js';
import { link, navigate } from '../../../core/router.js';
import { html, useState } from '../../../core/ui.js';
import { Badge } from '../../../parts/badge.js';
import { Button } from '../../../parts/button.js';
import { Code } from '../../../parts/code.js';
import { Drawer, confirm } from '../../../parts/dialog.js';
import { Loaded } from '../../../parts/states.js';
import { Table } from '../../../parts/table.js';
import { Tabs } from '../../../parts/tabs.js';
import { toast } from '../../../parts/toast.js';
import { LIST_HEIGHT, textColumn } from '../../catalogue/shared.js';
import { changeName } from '../actions.js';
import { change, entryPath } from '../editing/change.js';
import { Diff } from '../editing/diff.js';
import { ago, useApi, usePages } from '../shared.js';

/** @typedef {{number: number, version: string, saved_at: string, by: string | null, action: string, subject: string}} Version */

const versionLink = (version = '') => link(['admin', 'versions'], { version });

/** @param {{query: URLSearchParams}} props `?version=` opens one. */
export function Versions({ query }) {
  const versions = usePages('project/versions', { limit: 100 });
  const opened = query.get('version');
  const show = (/** @type {{pages: {versions: Version[]}[]}} */ { pages }) => {
    const rows = pages.flatMap((page) => page.versions);
    /** @type {import('../shared.js').TableColumn[]} */
    const columns = [
      { title: t('Version', '版本'), width: 210, value: (it) => it.number, render: (it) => html`<a class="mono" href=${versionLink(it.version)}>${it.version}</a>
        ${it === rows[0] && html` <${Badge} tone="good">${t('Serving', '当前')}<//>`}` },
      textColumn(t('Change', '改动'), (it) => `${changeName(it.action)} ${it.subject}`, 320, ''),
      textColumn(t('By', '修改人'), (it) => it.by ?? t('Outside the console', '控制台之外'), 140),
      { title: t('When', '时间'), width: 140, value: (it) => it.saved_at, render: (it) => ago(it.saved_at) },
    ];
    return html`<${Table} label=${t('Versions', '历史版本')} columns=${columns} rows=${rows} maxHeight=${LIST_HEIGHT}
      onRowClick=${(/** @type {Version} */ it) => navigate(versionLink(it.version))} />${versions.more}`;
  };
  return html`<${Loaded} of=${versions}>${show}<//>${opened && html`<${One} key=${opened} version=${opened} onRestored=${versions.reload} />`}`;
}

/** @param {{version: string, onRestored: () => void}} props */
function One({ version, onRestored }) {
  const path = `${entryPath('project/versions', version)}/rollback`;
  const trial = useLoad((signal) => change('POST', path, { dryRun: true, signal }), []);
  const file = useApi(`project/versions/${encodeURIComponent(version)}`);
  const [tab, setTab] = useState('diff');
  const close = () => navigate(versionLink(), { replace: true });
  const restore = async () => {
    const text = t('Every later change is undone, also to users and their rights. The present version stays in this list.', '此后的所有改动都会被撤销，包括用户及其权限。当前版本仍会保留在列表中。');
    if (!(await confirm({ title: t('Go back to this version?', '回滚到这个版本？'), text, action: t('Go back', '回滚'), danger: true }))) return;
    await change('POST', path, { version: trial.data?.version }).finally(trial.reload);
    toast(t('That version is serving again.', '已回滚到该版本。'));
    onRestored();
    close();
  };
  const footer = html`<${Button} kind="primary" icon="rotate-ccw" disabled=${!trial.data?.changed} onClick=${restore}>${t('Go back to this version', '回滚到此版本')}<//>`;
  return html`<${Drawer} wide title=${t(`Version ${version}`, `版本 ${version}`)} onClose=${close} footer=${footer}>
    <${Tabs} label=${t('Version', '版本')} value=${tab} onChange=${setTab} items=${[{ id: 'diff', label: t('What going back would change', '回滚带来的改动') }, { id: 'text', label: t('Text', '内容') }]}>
      <${Loaded} of=${tab === 'diff' ? trial : file}>${(/** @type {any} */ it) => (tab === 'diff' ? html`<${Diff} text=${it.diff} />` : html`<${Code} text=${it.text} language="yaml" />`)}<//>
    <//>
  <//>`;
}
