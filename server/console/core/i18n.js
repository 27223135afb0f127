import { Store } from './store.js';

/** @typedef {'en' | 'zh'} Language */
/** @typedef {readonly [english: string, chinese: string]} Phrase */

const KEY = 'askgraph.language';
const preferred = localStorage.getItem(KEY) ?? navigator.language;

/** @type {Store<Language>} */
export const language = new Store(preferred.startsWith('zh') ? 'zh' : 'en');

/** For `Intl` and the `lang` attribute. */
export const locale = (of = language.value) => (of === 'zh' ? 'zh-CN' : 'en');

/** @param {Language} chosen */
export function setLanguage(chosen) {
  localStorage.setItem(KEY, chosen);
  document.documentElement.lang = locale(chosen);
  language.set(chosen);
}

/**
 * Text in the reader's language. Both stand where they are used, so neither can be missing.
 * Call it while rendering, and not when a module loads.
 * @param {string} english
 * @param {string} chinese
 */
export const t = (english, chinese) => (language.value === 'zh' ? chinese : english);

/**
 * As in `counted(3, 'row', '行')`.
 * @param {number} count
 * @param {string} english
 * @param {string} chinese
 */
export function counted(count, english, chinese, plural = `${english}s`) {
  const number = count.toLocaleString('en');
  return t(`${number} ${count === 1 ? english : plural}`, `${number} ${chinese}`);
}

document.documentElement.lang = locale();
