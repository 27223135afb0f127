import { counted, t } from '../../core/i18n.js';
import { link } from '../../core/router.js';
import { html } from '../../core/ui.js';
import { Button } from '../../parts/button.js';
import { Icon } from '../../parts/icon.js';
import { Loaded } from '../../parts/states.js';
import { Part } from '../catalogue/shared.js';
import { changeName } from './actions.js';
import { ago, together, useApi } from './shared.js';

/** @typedef {import('../../parts/icon.js').IconName} IconName */

export function Overview() {
  const all = together(useApi('project'), useApi('users'), useApi('review?status=pending&limit=100'),
    useApi('knowledge-gaps'), useApi('project/versions?limit=5'));
  return html`<${Loaded} of=${all}>${(/** @type {any} */ facts) => html`<${Standing} ...${facts} />`}<//>`;
}

/**
 * @param {object} props
 * @param {boolean} props.has_the_demo
 * @param {number} props.sources
 * @param {number} props.datasets
 * @param {number} props.metrics
 * @param {unknown[]} props.users
 * @param {unknown[]} props.items
 * @param {{words: string}[]} props.gaps
 * @param {import('./project/versions.js').Version[]} props.versions
 */
function Standing({ has_the_demo: isDemo, sources, datasets, metrics, users, items, gaps, versions }) {
  /** @type {[string, IconName, string, number][]} */
  const figures = [
    ['sources', 'database', t('Sources', '数据源'), sources],
    ['datasets', 'table', t('Datasets', '数据集'), datasets],
    ['metrics', 'sigma', t('Metrics', '指标'), metrics],
    ['users', 'users', t('Users', '用户'), users.length],
  ];
  /** @type {(to: string[], icon: IconName, title: string, text: string) => unknown} */
  const line = (to, icon, title, text) => html`<li><a class="rows-item" href=${link(['admin', ...to])}>
    <span class="tile"><${Icon} name=${icon} /></span>
    <span class="grow"><b class="ellipsis">${title}</b><span class="muted text-sm">${text}</span></span>
    <${Icon} name="chevron-right" class="faint" />
  </a></li>`;
  const waiting = items.length < 100 ? String(items.length) : '100+';
  return html`
    ${isDemo && html`<div class="card row wrap admin-start">
      <div class="grow">
        <h2>${t('Ask about your own data', '用你自己的数据提问')}</h2>
        <p class="muted">${t('This is the demo. Connect a database or a file, and askgraph drafts the datasets and metrics for you.', '当前是演示数据。连接数据库或文件后，askgraph 会自动起草数据集和指标。')}</p>
      </div>
      <${Button} kind="primary" icon="plug" href=${link(['admin', 'sources', 'new'])}>${t('Connect a source', '连接数据源')}<//>
    </div>`}
    <div class="admin-figures">${figures.map(([to, icon, label, count]) => html`<a class="card" href=${link(['admin', to])}>
      <span class="row muted text-sm"><${Icon} name=${icon} size=${14} />${label}</span><b>${count.toLocaleString('en')}</b>
    </a>`)}</div>
    <div class="admin-halves">
      <${Part} title=${t('What to do next', '接下来')}><ul class="plain-list card flush rows">
        ${items.length > 0 && line(['review'], 'list-checks', t(`Review corrections (${waiting})`, `审核纠正（${waiting}）`), t('They apply to everyone once you approve.', '批准后对所有人生效。'))}
        ${gaps.length > 0 && line(['gaps'], 'circle-question-mark', counted(gaps.length, 'word was not understood', '个词没有被理解', 'words were not understood'), gaps.slice(0, 8).map(({ words }) => words).join(' · '))}
        ${line(['metrics', 'new'], 'sigma', t('Add a metric', '添加指标'), t('Define a figure once, and see its value before you save.', '统一定义口径，保存前即可预览数值。'))}
        ${line(['users', 'new'], 'user', t('Add a user', '添加用户'), t('Give them a role, and see what they see.', '分配角色，并以其身份查看。'))}
        ${line(['models'], 'cpu', t('Set up models', '配置模型'), t('Optional. A model reads what the names alone do not.', '可选。模型能理解名称之外的说法。'))}
      </ul><//>
      <${Part} title=${t('Recent changes', '最近的改动')}><ul class="plain-list card flush rows">
        ${versions.map((it) => html`<li><a class="rows-item" href=${link(['admin', 'versions'], { version: it.version })}>
          <span class="grow"><span class="ellipsis">${changeName(it.action)} <b>${it.subject}</b></span><span class="ellipsis faint text-sm">${it.by ?? t('Outside the console', '控制台之外')}</span></span>
          <span class="text-sm">${ago(it.saved_at)}</span>
        </a></li>`)}
      </ul><//>
    </div>`;
}
