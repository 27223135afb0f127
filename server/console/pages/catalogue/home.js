import { t } from '../../core/i18n.js';
import { link, navigate } from '../../core/router.js';
import { isAdmin } from '../../core/session.js';
import { html } from '../../core/ui.js';
import { Button } from '../../parts/button.js';
import { SearchField } from '../../parts/field.js';
import { PageFrame } from '../../parts/layout.js';
import { Empty, Loaded } from '../../parts/states.js';
import { Table, minor } from '../../parts/table.js';
import { Tabs } from '../../parts/tabs.js';
import { useCatalogue } from './reading.js';
import { Hits } from './search.js';
import { LIST_HEIGHT, addressOf, alsoCalled, nameColumn, textColumn } from './shared.js';

const about = () => minor(textColumn(t('Description', '说明'), (it) => it.description, 280));
const names = () => minor(textColumn(t('Also called', '别名'), alsoCalled, 220));
const definition = () => textColumn(t('Definition', '口径'), (it) => it.definition, 280, 'mono muted');

export const metricColumns = () => [nameColumn(), definition(), about(), names()];

/** @param {{tab?: string, text: string}} props */
export function Home({ tab, text }) {
  const fields = { title: t('Fields', '字段数'), numeric: true, width: 80, value: (/** @type {any} */ it) => it.field_count };
  const lists = [
    { id: 'metrics', label: t('Metrics', '指标'), of: useCatalogue('indicators'), key: 'indicators', columns: metricColumns(),
      none: t('There are no metrics', '没有指标') },
    { id: 'datasets', label: t('Datasets', '数据集'), of: useCatalogue('business-datasets'), key: 'datasets',
      columns: [nameColumn(), { ...about(), width: 420 }, names(), fields], none: t('There are no datasets', '没有数据集') },
    { id: 'filters', label: t('Definitions', '业务口径'), of: useCatalogue('catalogue/filters'), key: 'filters',
      columns: [nameColumn(), { ...definition(), width: 380 }, names(), about()], none: t('No conditions have been given a name', '还没有命名的筛选口径') },
  ];
  const list = lists.find(({ id }) => id === tab) ?? lists[0];
  const go = (/** @type {string} */ to, q = '') => navigate(link(['catalogue', to], { q }), { replace: true });
  const manage = isAdmin() && html`<${Button} href=${link(['admin', list.id])}>${t('Add in Administration', '前往管理页添加')}<//>`;
  const table = (/** @type {any} */ data) => (data[list.key].length
    ? html`<${Table} key=${list.id} label=${list.label} columns=${list.columns} rows=${data[list.key]} maxHeight=${LIST_HEIGHT}
        onRowClick=${(/** @type {any} */ row) => navigate(addressOf(row))} />`
    : html`<${Empty} icon="book-open" title=${list.none} action=${manage}>
        ${!isAdmin() && t('The project has none, or none that your role includes.', '项目中没有，或不在你的权限范围内。')}
      <//>`);
  return html`<${PageFrame} title=${t('Catalogue', '数据目录')} description=${t('What you can ask about, and what each word means.', '可以问什么，以及每个词的含义。')}>
    <div class="catalogue-search">
      <${SearchField} label=${t('Search metrics, datasets, fields and values', '搜索指标、数据集、字段和取值')} maxlength="200"
        value=${text} onChange=${(/** @type {string} */ typed) => go(list.id, typed)} />
    </div>
    ${text.trim() ? html`<${Hits} text=${text.trim()} />` : html`
      <${Tabs} label=${t('Kinds', '类别')} value=${list.id} onChange=${go}
        items=${lists.map(({ id, label, of, key }) => ({ id, label, count: of.data?.[key].length }))}>
        <${Loaded} of=${list.of}>${table}<//>
      <//>`}
  <//>`;
}
