import { api } from '../../../core/api.js';
import { t } from '../../../core/i18n.js';
import { link } from '../../../core/router.js';
import { html, useState } from '../../../core/ui.js';
import { Button } from '../../../parts/button.js';
import { Dialog } from '../../../parts/dialog.js';
import { Form } from '../../../parts/field.js';
import { Empty, Loaded } from '../../../parts/states.js';
import { Table, minor } from '../../../parts/table.js';
import { toast } from '../../../parts/toast.js';
import { useCatalogue } from '../../catalogue/reading.js';
import { LIST_HEIGHT, textColumn } from '../../catalogue/shared.js';
import { Suggesting } from '../editing/controls.js';
import { Toolbar, actionsColumn, ago, useApi } from '../shared.js';

/** @typedef {{words: string, count: number, users: string[], question: string, run_id: string, at: string}} Gap */

export function Gaps() {
  const gaps = useApi('knowledge-gaps');
  const [taught, teach] = useState(/** @type {Gap | null} */ (null));
  /** @type {import('../shared.js').TableColumn[]} */
  const columns = [
    { title: t('Words', '词语'), width: 150, value: (it) => it.words, render: (it) => html`<b>${it.words}</b>` },
    { title: t('Times', '次数'), width: 80, numeric: true, value: (it) => it.count },
    { title: t('Latest question', '最近的问题'), width: 280, minor: true, value: (it) => it.question, render: (it) => html`<a href=${link(['runs', it.run_id])}>${it.question}</a>` },
    minor(textColumn(t('Users', '用户'), (it) => it.users.join(', '), 140)),
    { title: t('When', '时间'), width: 120, minor: true, value: (it) => it.at, render: (it) => ago(it.at) },
    actionsColumn((it) => html`<${Button} small onClick=${() => teach(it)}>${t('Explain', '解释')}<//>`, 110),
  ];
  const note = t('Words that questions stopped at, the most frequent first.', '提问时没能理解的词，按出现次数排列。');
  const show = (/** @type {{gaps: Gap[]}} */ { gaps: rows }) => (rows.length
    ? html`<${Toolbar} note=${note} /><${Table} label=${t('Knowledge gaps', '知识缺口')} columns=${columns} rows=${rows} maxHeight=${LIST_HEIGHT} />`
    : html`<${Empty} icon="circle-check" title=${t('No gaps are open', '没有知识缺口')}>${t('Words that a question stops at are listed here.', '提问时没能理解的词会列在这里。')}<//>`);
  return html`<${Loaded} of=${gaps}>${show}<//>${taught && html`<${Teach} gap=${taught} onClose=${() => teach(null)} onDone=${gaps.reload} />`}`;
}

/** @param {{gap: Gap, onClose: () => void, onDone: () => void}} props */
function Teach({ gap: { words, run_id: run }, onClose, onDone }) {
  const [meant, setMeant] = useState('');
  const names = useCatalogue('indicators').data?.indicators.map((/** @type {{name: string}} */ { name }) => name) ?? [];
  const save = async () => {
    const { proposed } = await api.post('/api/feedback', { run_id: run, kind: 'synonym', correction: `${words} means ${meant}` });
    for (const { id } of proposed) await api.post(`/api/review/${id}/approve`);
    toast(t('Approved. It applies from the next question.', '已批准，从下一个问题起生效。'));
    onDone();
    onClose();
  };
  const actions = (/** @type {boolean} */ busy) => html`
    <${Button} href=${link(['admin', 'metrics', 'new'], { name: words })}>${t('It is a new metric', '这是一个新指标')}<//>
    <${Button} kind="primary" type="submit" busy=${busy}>${t('Apply for everyone', '对所有人生效')}<//>`;
  return html`<${Dialog} title=${t(`What does “${words}” mean?`, `“${words}”是什么意思？`)} onClose=${onClose}><${Form} onSubmit=${save} actions=${actions}>
    <${Suggesting} label=${t('It means', '它是指')} required autofocus suggestions=${names} value=${meant} onChange=${setMeant}
      hint=${t('The name of a metric or a field, a stored value, or a period.', '指标或字段的名称、某个取值，或一个时间段。')} />
  <//><//>`;
}
