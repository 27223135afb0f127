import { api } from '../../../core/api.js';
import { counted, t } from '../../../core/i18n.js';
import { link } from '../../../core/router.js';
import { html, useState } from '../../../core/ui.js';
import { Button } from '../../../parts/button.js';
import { Fold } from '../../../parts/layout.js';
import { Loaded } from '../../../parts/states.js';
import { Table } from '../../../parts/table.js';
import { Panel } from '../../../shell/memory.js';
import { Part, textColumn } from '../../catalogue/shared.js';
import { Group } from '../editing/controls.js';
import { actionsColumn, ago, together, useApi } from '../shared.js';

/** @typedef {import('../shared.js').TableColumn} TableColumn */

export function Memory() {
  const memory = together(useApi('memory'), useApi('memory/history'), useApi('memory/episodes'));
  const [editing, setEditing] = useState(false);
  const close = () => {
    setEditing(false);
    memory.reload();
  };
  /** @type {TableColumn[]} */
  const versionColumns = [
    { title: t('When', '时间'), width: 120, value: (it) => it.saved_at, render: (it) => ago(it.saved_at) },
    textColumn(t('Notes', '内容'), (it) => it.notes.map((/** @type {{text: string}} */ { text }) => text).join(' · '), 420),
    actionsColumn(({ version }) => version !== memory.data.version
      && html`<${Button} kind="quiet" small onClick=${() => api.post('/api/memory/rollback', { version }).then(memory.reload)}>${t('Restore', '恢复')}<//>`, 100),
  ];
  /** @type {TableColumn[]} */
  const episodeColumns = [
    { title: t('Question', '问题'), width: 280, value: (it) => it.question, render: (it) => html`<a href=${link(['runs', it.run_id])}>${it.question}</a>` },
    textColumn(t('Stopped at', '遇到的问题'), (it) => it.issue?.message, 260),
    textColumn(t('Feedback', '反馈'), ({ feedback }) => feedback.map((/** @type {any} */ it) => it.correction ?? (it.thumb === 'up' ? t('Helpful', '有帮助') : t('Not helpful', '没帮助'))).join(' · '), 200),
    { title: t('When', '时间'), width: 120, value: (it) => it.at, render: (it) => ago(it.at) },
  ];
  const show = (/** @type {{notes: {text: string}[], versions: unknown[], episodes: unknown[]}} */ { notes, versions, episodes }) => html`
    <${Group} title=${t('Your notes', '我的记忆')} note=${t('Each person has their own, which nobody else can read here.', '每个人都有自己的记忆，其他人在这里看不到。')}
      action=${html`<${Button} icon="pencil" onClick=${() => setEditing(true)}>${t('Edit', '编辑')}<//>`}>
      ${notes.length ? html`<ul class="admin-notes">${notes.map(({ text }) => html`<li>${text}</li>`)}</ul>` : html`<p class="faint">${t('Nothing is remembered yet.', '还没有任何记忆。')}</p>`}
      ${versions.length > 0 && html`<${Fold} title=${counted(versions.length, 'version', '个历史版本')}><${Table} label=${t('Versions', '历史版本')} columns=${versionColumns} rows=${versions} /><//>`}
    <//>
    ${episodes.length > 0 && html`<${Part} title=${t('Your recent questions', '我最近的提问')}><${Table} label=${t('Your recent questions', '我最近的提问')} columns=${episodeColumns} rows=${episodes} /><//>`}`;
  return html`<${Loaded} of=${memory}>${show}<//>${editing && html`<${Panel} onClose=${close} />`}`;
}
