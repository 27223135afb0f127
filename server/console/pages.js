/**
 * @typedef {object} PageModule
 * @property {import('./core/ui.js').Component<{path: string[], query: URLSearchParams}>} Page
 * @property {import('./core/ui.js').Component<{path: string[]}>} [Sidebar] Shown under the navigation.
 *
 * @typedef {object} PageEntry
 * @property {string} id The first segment of its address after /console/.
 * @property {import('./parts/icon.js').IconName} icon
 * @property {import('./core/i18n.js').Phrase} title
 * @property {boolean} [admin] Hidden from all but administrators.
 * @property {() => Promise<PageModule>} load
 */

/** @type {PageEntry[]} */
export const pages = [
  { id: 'ask', icon: 'message-circle', title: ['Ask', '问数'], load: () => import('./pages/ask/page.js') },
  { id: 'catalogue', icon: 'book-open', title: ['Catalogue', '数据目录'], load: () => import('./pages/catalogue/page.js') },
  { id: 'runs', icon: 'workflow', title: ['Runs', '运行记录'], load: () => import('./pages/runs/page.js') },
  { id: 'evaluation', icon: 'flask-conical', title: ['Evaluation', '评测'], admin: true, load: () => import('./pages/evaluation/page.js') },
  { id: 'admin', icon: 'settings', title: ['Administration', '管理'], admin: true, load: () => import('./pages/admin/page.js') },
];
