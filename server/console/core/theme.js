import { Store } from './store.js';

/** @typedef {'system' | 'light' | 'dark'} Theme */

const root = document.documentElement;
const prefersDark = matchMedia('(prefers-color-scheme: dark)');
const resolve = () => (theme.value === 'system' ? prefersDark.matches : theme.value === 'dark');

export const theme = new Store(/** @type {Theme} */ (root.dataset.theme));
export const isDark = new Store(resolve());

/** @param {Theme} chosen */
export function setTheme(chosen) {
  localStorage.setItem('askgraph.theme', chosen);
  root.dataset.theme = chosen;
  theme.set(chosen);
  isDark.set(resolve());
}

/**
 * A token's colour in the present theme, for a canvas, which cannot read CSS variables.
 * @param {string} token Such as `--accent`.
 */
export function colourOf(token) {
  const probe = document.body.appendChild(document.createElement('i'));
  probe.style.color = `var(${token})`;
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}

prefersDark.addEventListener('change', () => isDark.set(resolve()));
