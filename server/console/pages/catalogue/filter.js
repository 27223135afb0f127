import { t } from '../../core/i18n.js';
import { html } from '../../core/ui.js';
import { Code } from '../../parts/code.js';
import { Facts, PageFrame } from '../../parts/layout.js';
import { useCatalogue } from './reading.js';
import { Absent, Actions, Found, alsoCalled, backTo } from './shared.js';

/** @param {{id: string}} props */
export function FilterPage({ id }) {
  const show = (/** @type {{filters: import('./types.js').Filter[]}} */ { filters }) => {
    const filter = filters.find((it) => it.id === id);
    if (!filter) return html`<${Absent} />`;
    const question = t(`What is the definition of ${filter.name}?`, `${filter.name}的定义是什么？`);
    const usual = t('A named condition. Put its name in a question to keep only these rows.', '命名的筛选条件。在问题中写出它的名称，即只统计符合条件的数据。');
    return html`<${PageFrame} title=${filter.name} description=${filter.description ?? usual} back=${backTo('filters')}
      actions=${html`<${Actions} question=${question} edit=${['filters', id]} />`}>
      <div class="card stack">
        <${Code} text=${filter.definition} language="sql" /><${Facts} items=${[[t('Also called', '别名'), alsoCalled(filter)]]} />
      </div>
    <//>`;
  };
  return html`<${Found} of=${useCatalogue('catalogue/filters')}>${show}<//>`;
}
