import { t } from '../../../core/i18n.js';
import { html } from '../../../core/ui.js';
import { minor } from '../../../parts/table.js';
import { textColumn } from '../../catalogue/shared.js';
import { Group, IdField, Naming } from '../editing/controls.js';
import { listOf } from '../editing/definition.js';
import { Editor } from '../editing/editor.js';
import { Entries, useApi } from '../shared.js';
import { Condition } from './condition.js';

export function Filters() {
  const columns = [
    textColumn(t('Condition', '条件'), (it) => it.definition.where, 380, 'mono muted'),
    minor(textColumn(t('Also called', '别名'), (it) => listOf(it.definition.names).join(' · '), 280)),
  ];
  const empty = { icon: 'funnel', title: t('No conditions have been given a name', '还没有命名的筛选口径'),
    text: t('Say once what “large orders” are, and every question means the same by it.', '定义一次“大额订单”，之后所有问题都按同一口径理解。') };
  return html`<${Entries} section="filters" label=${t('Definitions', '业务口径')} of=${useApi('filters')} listKey="filters" columns=${columns}
    add=${t('Add a definition', '添加业务口径')} empty=${empty} />`;
}

/** @param {import('../editing/editor.js').Editing} props */
const Fields = (props) => html`
  <${Group} title=${t('What is it called?', '它叫什么？')}><${IdField} ...${props} placeholder=${t('Large orders', '大额订单')} /><${Naming} form=${props.form} /><//>
  <${Group} title=${t('Which rows does it mean?', '指哪些数据？')}><${Condition} label=${t('Condition', '条件')} required ...${props.form.bind('where')} /><//>`;

/** @param {object} props */
export const FilterEditor = (props) => html`<${Editor} ...${props} kind="filters" newTitle=${t('Add a definition', '添加业务口径')} isSpoken Fields=${Fields} />`;
