// /console/admin/SECTION is a list, SECTION/new adds to it, and SECTION/edit/ID edits an entry.

import { api } from '../../core/api.js';
import { useLoad } from '../../core/hooks.js';
import { t } from '../../core/i18n.js';
import { link, navigate } from '../../core/router.js';
import { html, loadStyle, useLayoutEffect } from '../../core/ui.js';
import { Icon } from '../../parts/icon.js';
import { PageFrame } from '../../parts/layout.js';
import { Empty, Notice } from '../../parts/states.js';
import { Tabs } from '../../parts/tabs.js';
import { areas } from './sections.js';

await Promise.all(['../catalogue/catalogue.css', './admin.css'].map((sheet) => loadStyle(import.meta.resolve(sheet))));

const areaOf = (id = 'overview') => areas.find(({ sections }) => sections.some((it) => it.id === id));

/** @param {{path: string[]}} props */
export const Sidebar = ({ path }) => html`<nav class="navigation admin-navigation" aria-label=${t('Administration', '管理')}>
  ${areas.map((area) => html`<a class="nav-item" href=${link(['admin', area.sections[0].id])} aria-current=${area === areaOf(path[0]) ? 'true' : undefined}>
    <${Icon} name=${area.icon} size=${15} />${t(...area.title)}
  </a>`)}
</nav>`;

/** @param {{path: string[], query: URLSearchParams}} props */
export function Page({ path, query }) {
  const [name = 'overview', verb, id] = path;
  const area = areaOf(name);
  const found = area?.sections.find((it) => it.id === name);
  const View = verb ? new Map(Object.entries(found?.pages ?? {})).get(verb) : found?.List;
  useLayoutEffect(() => document.querySelector('.content')?.scrollTo(0, 0), [path.join('/')]);
  if (!area || !found || !View) return html`<${Empty} icon="compass" title=${t('There is no such page', '页面不存在')} />`;
  const view = html`<${View} key=${path.join('/')} id=${id} query=${query} section=${{ id: name, label: t(...found.title) }} />`;
  if (verb) return view;
  const content = html`<div class="stack">${view}</div>`;
  return html`<${PageFrame} title=${t(...area.title)} description=${t(...area.about)}>
    ${name !== 'project' && html`<${BrokenFile} place=${name} />`}
    ${area.sections.length === 1 ? content : html`<${Tabs} label=${t(...area.title)} value=${name}
      items=${area.sections.map((it) => ({ id: it.id, label: t(...it.title) }))}
      onChange=${(/** @type {string} */ to) => navigate(link(['admin', to]))}>${content}<//>`}
  <//>`;
}

/** @param {{place: string}} props */
function BrokenFile({ place }) {
  const { data } = useLoad((signal) => api.get('/api/project', {}, { signal }), [place]);
  return data?.problem && html`<${Notice} tone="warn">
    ${t('The project file on disk does not load, so its last good version is serving. ', '磁盘上的项目文件无法加载，当前使用的是上一个正常版本。')}
    <a href=${link(['admin', 'project'])}>${t('See the mistakes', '查看错误')}</a>
  <//>`;
}
