import { api } from '../../core/api.js';
import { showAgo } from '../../core/format.js';
import { useLoad } from '../../core/hooks.js';
import { counted, t } from '../../core/i18n.js';
import { navigate } from '../../core/router.js';
import { html, useState } from '../../core/ui.js';
import { Button } from '../../parts/button.js';
import { PageFrame } from '../../parts/layout.js';
import { Empty, Loaded } from '../../parts/states.js';
import { NameDialog } from './name-dialog.js';
import { Reports } from './reports.js';
import { evaluate, setLink } from './shared.js';

/** @typedef {import('./types.js').SetHead} SetHead */

export function Home() {
  const [isNaming, setNaming] = useState(false);
  const loading = useLoad((signal) => api.get('/api/eval/sets', {}, { signal }), []);
  const create = async (/** @type {string} */ name) => navigate(setLink((await api.post('/api/eval/sets', { name })).id));
  const newSet = html`<${Button} icon="plus" onClick=${() => setNaming(true)}>${t('New set', '新建评测集')}<//>`;
  return html`<${PageFrame} title=${t('Evaluation', '评测')} actions=${newSet}
    description=${t('Ask questions whose answers you know, and see which node is behind each one that goes wrong.', '用已知答案的问题来检验，并找出每个错误出在哪个节点。')}>
    <${Loaded} of=${loading}>${(/** @type {{sets: SetHead[]}} */ { sets }) => (sets.length
      ? html`<ul class="eval-sets plain-list">${sets.map((set) => html`<${SetCard} key=${set.id} set=${set} />`)}</ul>`
      : html`<${Empty} icon="flask-conical" title=${t('No sets yet', '还没有评测集')}>
        ${t('A set holds questions with their right answers. Write them here, or import a file of cases.', '评测集由问题及其正确答案组成，可以在这里编写，也可以从文件导入。')}
      <//>`)}
    <//>
    <h2 class="eval-heading">${t('Reports', '评测报告')}</h2>
    <${Reports} />
    ${isNaming && html`<${NameDialog} title=${t('New set', '新建评测集')} action=${t('Create', '创建')} onSubmit=${create} onClose=${() => setNaming(false)} />`}
  <//>`;
}

/** @param {{set: SetHead}} props */
const SetCard = ({ set }) => html`<li class="card row">
  <div class="grow">
    <a class="ellipsis eval-title" href=${setLink(set.id)}>${set.name}</a>
    <span class="text-sm faint">${counted(set.case_count, 'case', '个用例')}${set.changed_at && ` · ${showAgo(set.changed_at)}`}</span>
  </div>
  <${Button} small icon="play" disabled=${!set.case_count} onClick=${() => evaluate(set.id)}>${t('Run', '运行')}<//>
</li>`;
