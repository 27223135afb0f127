import { t } from '../../../core/i18n.js';
import { link } from '../../../core/router.js';
import { html, useState } from '../../../core/ui.js';
import { Badge } from '../../../parts/badge.js';
import { Button } from '../../../parts/button.js';
import { Dialog } from '../../../parts/dialog.js';
import { Checkbox, Form } from '../../../parts/field.js';
import { Empty, Loaded } from '../../../parts/states.js';
import { Table } from '../../../parts/table.js';
import { textColumn } from '../../catalogue/shared.js';
import { Group } from '../editing/controls.js';
import { Picker } from '../editing/picker.js';
import { together, useApi } from '../shared.js';

/** @typedef {{name: string, is_view: boolean, comment: string | null, datasets: string[]}} SourceTable */
/** @typedef {{source: string, onChosen: (choice: {tables: string[], keep_demo: boolean}) => Promise<void>}} Props */

/** With more than this, choosing all is seldom meant. */
const CHOSEN_AT_FIRST = 30;

const pathOf = (/** @type {string} */ source) => `data-sources/${encodeURIComponent(source)}`;

/** @param {Props} props */
export function Tables(props) {
  const loading = together(useApi(`${pathOf(props.source)}/tables`), useApi('project'));
  const show = (/** @type {{tables: SourceTable[], has_the_demo: boolean}} */ { tables, has_the_demo: isDemo }) => {
    const free = tables.filter(({ datasets }) => !datasets.length);
    if (free.length) return html`<${Choosing} ...${props} tables=${free} published=${tables.length - free.length} isDemo=${isDemo} />`;
    return html`<${Empty} icon="table" title=${tables.length ? t('Every table is already published', '所有数据表都已发布') : t('This source shows no tables', '该数据源没有可见的数据表')}
      action=${html`<${Button} href=${link(['admin', 'datasets'])}>${t('See the datasets', '查看数据集')}<//>`} />`;
  };
  return html`<${Loaded} of=${loading}>${show}<//>`;
}

/** @param {Props & {tables: SourceTable[], published: number, isDemo: boolean}} props */
function Choosing({ source, tables, published, isDemo, onChosen }) {
  const [chosen, setChosen] = useState(tables.length <= CHOSEN_AT_FIRST ? tables.filter((it) => !it.is_view).map(({ name }) => name) : []);
  const [keepDemo, setKeepDemo] = useState(false);
  const [looked, look] = useState('');
  const options = tables.map(({ name, comment, is_view: isView }) => ({ id: name, name: comment, description: comment, extra: html`
    ${isView && html`<${Badge}>${t('View', '视图')}<//>`}
    <${Button} kind="quiet" small aria-label=${t(`Columns of ${name}`, `${name} 的列`)} onClick=${() => look(name)}>${t('Columns', '查看列')}<//>` }));
  const actions = (/** @type {boolean} */ busy) =>
    html`<${Button} kind="primary" type="submit" busy=${busy} disabled=${!chosen.length}>${t('Draft the datasets', '起草数据集')}<//>`;
  const note = t('askgraph reads a sample of each, and drafts its names, keys, joins and metrics. Nothing is published yet.', 'askgraph 会抽样读取每张表，起草名称、主键、关联和指标。此时还不会发布。')
    + (published ? t(` Already published: ${published}.`, `另有 ${published} 张已发布。`) : '');
  return html`<${Form} onSubmit=${() => onChosen({ tables: chosen, keep_demo: keepDemo })} actions=${actions}>
      <${Group} title=${t('Which tables will people ask about?', '大家会问到哪些数据表？')} note=${note}>
        <${Picker} label=${t('Tables', '数据表')} options=${options} chosen=${chosen} onChange=${setChosen} />
        ${isDemo && html`<${Checkbox} label=${t('Keep the demo’s data beside mine', '同时保留演示数据')} checked=${keepDemo} onChange=${setKeepDemo} />`}
      <//>
    <//>
    ${looked && html`<${Columns} source=${source} table=${looked} onClose=${() => look('')} />`}`;
}

/** @param {{source: string, table: string, onClose: () => void}} props */
function Columns({ source, table, onClose }) {
  const columns = [
    textColumn(t('Column', '列'), (it) => it.name, 160, ''),
    textColumn(t('Type', '类型'), (it) => it.type + (it.is_key ? t(', key', '，主键') : ''), 140),
    textColumn(t('Comment', '注释'), (it) => it.comment, 200),
  ];
  return html`<${Dialog} wide title=${table} onClose=${onClose}>
    <${Loaded} of=${useApi(`${pathOf(source)}/columns?${new URLSearchParams({ table })}`)}>
      ${(/** @type {any} */ found) => html`<${Table} label=${table} columns=${columns} rows=${found.columns} />`}
    <//>
  <//>`;
}
