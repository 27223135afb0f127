import { language, setLanguage, t } from '../core/i18n.js';
import { link } from '../core/router.js';
import { signOut } from '../core/session.js';
import { setTheme, theme } from '../core/theme.js';
import { html, useState } from '../core/ui.js';
import { Icon } from '../parts/icon.js';
import { MenuButton, Popover } from '../parts/menu.js';
import { Segmented } from '../parts/tabs.js';

/** @typedef {import('../pages.js').PageEntry} PageEntry */
/** @typedef {import('../core/session.js').Me} Me */

export const Brand = () =>
  html`<a class="brand" href=${link([])}><img src="/console/files/icon.svg" alt="" width="24" height="24" />askgraph</a>`;

/** @param {{me: Me, pages: PageEntry[], current?: PageEntry, children: import('../core/ui.js').Children}} props */
export const Navigation = ({ me, pages, current, children }) => html`
  <nav class="navigation" aria-label=${t('Pages', '页面')}>
    ${pages.map((page) => html`<a class="nav-item" href=${link([page.id])} aria-current=${page === current ? 'page' : undefined}>
      <${Icon} name=${page.icon} />${t(...page.title)}
    </a>`)}
  </nav>
  <div class="sidebar-own">${children}</div>
  <${Account} me=${me} />`;

export const LanguageSwitch = () => html`<${Segmented} label=${t('Language', '语言')} value=${language.value}
  onChange=${setLanguage} items=${[{ id: 'en', label: 'English' }, { id: 'zh', label: '中文' }]} />`;

const ThemeSwitch = () => html`<${Segmented} label=${t('Theme', '主题')} value=${theme.use()} onChange=${setTheme}
  items=${[
    { id: 'system', label: t('Auto', '自动'), icon: 'monitor' },
    { id: 'light', label: t('Light', '浅色'), icon: 'sun' },
    { id: 'dark', label: t('Dark', '深色'), icon: 'moon' },
  ]} />`;

/** @param {{me: Me}} props */
function Account({ me }) {
  const [opened, setOpened] = useState(/** @type {{Panel: unknown} | null} */ (null));
  const label = t('Account and settings', '账户与设置');
  const trigger = (/** @type {object} */ attributes) => html`<button type="button" class="account" title=${label} ...${attributes}>
    <span class="avatar" aria-hidden="true">${[...me.name][0]}</span>
    <span class="grow">
      <b class="ellipsis">${me.name}</b>
      <small class="ellipsis">${me.admin ? t('Administrator', '管理员') : me.role}</small>
    </span>
    <${Icon} name="settings-2" />
  </button>`;
  return html`<${Popover} label=${label} trigger=${trigger}>
    ${(/** @type {() => void} */ close) => html`<div class="account-panel">
      <${LanguageSwitch} /><${ThemeSwitch} />
      <div>
        ${!me.pages && html`
          <${MenuButton} icon="brain" label=${t('Your memory', '我的记忆')} onSelect=${() => import('./memory.js').then(setOpened)} close=${close} />
          <${MenuButton} icon="key-round" label=${t('API tokens', 'API 令牌')} onSelect=${() => import('./tokens.js').then(setOpened)} close=${close} />`}
        <${MenuButton} icon="log-out" label=${t('Sign out', '退出登录')} onSelect=${signOut} close=${close} />
      </div>
    </div>`}
  <//>
  ${opened && html`<${opened.Panel} onClose=${() => setOpened(null)} />`}`;
}
