import { signedOut, viewingAs } from '../core/api.js';
import { useLoad } from '../core/hooks.js';
import { language, t } from '../core/i18n.js';
import { link, route } from '../core/router.js';
import { refreshSession, session, viewAs } from '../core/session.js';
import { html, useEffect, useErrorBoundary, useState } from '../core/ui.js';
import { pages } from '../pages.js';
import { Button } from '../parts/button.js';
import { Confirmation, Dialog } from '../parts/dialog.js';
import { Icon } from '../parts/icon.js';
import { Empty, Failed, Loaded, Loading } from '../parts/states.js';
import { Toasts } from '../parts/toast.js';
import { Brand, Navigation } from './navigation.js';
import { SignIn } from './sign-in.js';

export function App() {
  language.use();
  const { me, error } = session.use();
  let content = html`<${Loading} />`;
  if (signedOut.use()) content = html`<${SignIn} />`;
  else if (me) content = html`<${Shell} me=${me} />`;
  else if (error) content = html`<main><${ViewingAs} /><${Failed} error=${error} retry=${refreshSession} /></main>`;
  return html`${content}<${Confirmation} /><${Toasts} />`;
}

/** @param {{me: import('../core/session.js').Me}} props */
function Shell({ me }) {
  const place = route.use();
  const [menuOpen, setMenuOpen] = useState(false);
  useEffect(() => setMenuOpen(false), [place]);
  const offered = pages.filter((page) => (me.admin || !page.admin) && (me.pages?.includes(page.id) ?? true));
  const page = place.page ? offered.find(({ id }) => id === place.page) : offered[0];
  const module = useLoad(async () => page?.load(), [page]);
  const Sidebar = module.data?.Sidebar;
  const navigation = () => html`<${Navigation} me=${me} pages=${offered} current=${page}>
    ${Sidebar && html`<${Sidebar} path=${place.path} />`}
  <//>`;
  const skip = () => document.querySelector('main')?.focus();

  return html`<div class="shell">
    <button type="button" class="skip button primary" onClick=${skip}>${t('Skip to the content', '跳到正文')}</button>
    <aside class="sidebar" aria-label=${t('Sidebar', '侧栏')}><${Brand} />${navigation()}</aside>
    <header class="topbar">
      <${Button} kind="quiet" icon="menu" label=${t('Menu', '菜单')} onClick=${() => setMenuOpen(true)} /><${Brand} />
    </header>
    ${menuOpen && html`<${Dialog} class="drawer left" title="askgraph" onClose=${() => setMenuOpen(false)}>${navigation()}<//>`}
    <main tabindex="-1">
      <${ViewingAs} />
      <div class="content" key=${page?.id}>
        ${page ? html`<${Guarded} place=${place}><${Loaded} of=${module}>
          ${(/** @type {import('../pages.js').PageModule} */ { Page }) => html`<${Page} path=${place.path} query=${place.query} />`}
        <//><//>` : html`<${NotFound} />`}
      </div>
    </main>
  </div>`;
}

/**
 * A page that throws leaves the navigation working.
 * @param {{place: unknown, children: import('../core/ui.js').Children}} props
 */
function Guarded({ place, children }) {
  const [error, reset] = useErrorBoundary((thrown) => console.error(thrown));
  useEffect(() => void (error && reset()), [place]);
  return error ? html`<${Failed} error=${error} retry=${reset} />` : children;
}

const NotFound = () => html`<${Empty} icon="compass" title=${t('There is no such page', '页面不存在')}
  action=${html`<${Button} href=${link([])}>${t('Go to the start', '返回首页')}<//>`}>
  ${t('The address is wrong, or the page is for administrators.', '地址有误，或该页面仅对管理员开放。')}
<//>`;

const ViewingAs = () => viewingAs && html`<div class="viewing-as tone-warn">
  <${Icon} name="eye" />
  <span>${t(`You are viewing as ${viewingAs}, with their rights.`, `你正以 ${viewingAs} 的身份和权限查看。`)}</span>
  <${Button} small onClick=${() => viewAs(null)}>${t('Stop', '退出')}<//>
</div>`;
