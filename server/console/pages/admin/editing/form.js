import { mistakesIn } from './change.js';
import { withValue } from './definition.js';

/** @typedef {import('./change.js').Definition} Definition */
/** @typedef {ReturnType<typeof formOver>} Form */

/**
 * Ties controls to a definition. `bind(path)` gives a control's value, its `onChange` and its error.
 * @param {() => Definition} current
 * @param {(definition: Definition) => void} onChange
 * @param {Error} [failure] A mistake is shown at the control that holds the first name which it quotes.
 */
export function formOver(current, onChange, failure) {
  const draft = current();
  const at = (/** @type {string} */ path) => path.split('.').reduce((/** @type {any} */ inner, key) => inner?.[key], draft);
  const set = (/** @type {string} */ path, /** @type {unknown} */ value) => onChange(withValue(current(), path, value));
  const mistakeAt = (/** @type {string} */ path) => failure && mistakesIn(failure.message).find(({ text }) => {
    const quoted = text.match(/`([^`]+)`/)?.[1];
    return quoted && (quoted === path || JSON.stringify(at(path))?.includes(JSON.stringify(quoted).slice(1, -1)));
  })?.text;
  const bind = (/** @type {string} */ path) =>
    ({ value: at(path) ?? '', onChange: (/** @type {unknown} */ value) => set(path, value), error: mistakeAt(path) });
  return { draft, set, bind };
}
