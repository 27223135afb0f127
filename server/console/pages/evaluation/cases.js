import { counted, t } from '../../core/i18n.js';
import { navigate } from '../../core/router.js';
import { html, useMemo, useState } from '../../core/ui.js';
import { Button } from '../../parts/button.js';
import { SearchField, Select } from '../../parts/field.js';
import { Empty } from '../../parts/states.js';
import { Table } from '../../parts/table.js';
import { referenceOf, references } from './case-form.js';
import { evaluate, setLink } from './shared.js';

/** @typedef {import('./types.js').Case} Case */

/** @param {{set: import('./types.js').CaseSet, onImport: () => void}} props */
export function Cases({ set, onImport }) {
  const [search, setSearch] = useState('');
  const [tag, setTag] = useState('');
  const tags = useMemo(() => [...new Set(set.cases.flatMap((it) => it.tags ?? []))].sort(), [set]);
  const found = useMemo(() => set.cases.filter((it) =>
    (!tag || it.tags?.includes(tag)) && `${it.id} ${it.question}`.toLowerCase().includes(search.trim().toLowerCase())), [set, search, tag]);
  if (!set.cases.length) {
    return html`<${Empty} icon="flask-conical" title=${t('This set has no cases', '这个评测集还没有用例')}
      action=${html`<${Button} icon="upload" onClick=${onImport}>${t('Import a file of cases', '从文件导入用例')}<//>`}>
      ${t('A case is a question and what is known about its answer.', '一个用例就是一个问题，加上对其答案的预期。')}
    <//>`;
  }
  const address = (/** @type {Case} */ it) => setLink(set.id, { case: it.id });
  /** @type {import('../../parts/table.js').TableColumn[]} */
  const columns = [
    { title: t('Question', '问题'), width: 320, value: (it) => it.question, render: (it) => html`<a href=${address(it)} title=${it.question}>${it.question}</a>` },
    { title: 'ID', width: 130, minor: true, value: (it) => it.id, render: (it) => html`<span class="mono muted">${it.id}</span>` },
    { title: t('Judged by', '判定依据'), width: 150, value: (it) => references()[referenceOf(it)] },
    { title: t('Tags', '标签'), width: 150, minor: true, value: (it) => it.tags?.join(', ') ?? '' },
  ];
  const chosen = () => (search.trim() ? { ids: found.map((it) => it.id) } : { tags: [tag] });
  return html`
    <div class="row wrap eval-filters">
      <${SearchField} label=${t('Search the cases', '搜索用例')} value=${search} onChange=${setSearch} />
      ${tags.length > 0 && html`<${Select} hideLabel label=${t('Tag', '标签')} value=${tag} onChange=${setTag}
        options=${[{ value: '', label: t('Any tag', '全部标签') }, ...tags.map((value) => ({ value, label: value }))]} />`}
      ${found.length > 0 && found.length < set.cases.length && html`<${Button} icon="play" onClick=${() => evaluate(set.id, chosen())}>
        ${t(`Run ${counted(found.length, 'case', '个用例')}`, `运行这 ${found.length} 个`)}
      <//>`}
    </div>
    <${Table} label=${t('Cases', '用例')} rows=${found} columns=${columns} maxHeight="max(320px, 100dvh - 260px)"
      onRowClick=${(/** @type {Case} */ it) => navigate(address(it))} />`;
}
