import { t } from '../../../core/i18n.js';
import { useState } from '../../../core/ui.js';
import { confirm } from '../../../parts/dialog.js';

/** Unsaved edits. They may hold a password, so they stay in this tab's memory. @type {Map<string, unknown>} */
const unsaved = new Map();

addEventListener('beforeunload', (event) => unsaved.size && event.preventDefault());

/**
 * State that is still there after a visit to another page, until it is set to `undefined`.
 * @template T
 * @param {string} key
 * @returns {[T | undefined, (value: T | undefined) => void, () => T | undefined]} The last gives it as it is now.
 */
export function useKept(key) {
  const [, redraw] = useState({});
  const current = () => /** @type {T | undefined} */ (unsaved.get(key));
  const keep = (/** @type {T | undefined} */ value) => {
    if (value === undefined) unsaved.delete(key);
    else unsaved.set(key, value);
    redraw({});
  };
  return [current(), keep, current];
}

export const confirmDiscard = () =>
  confirm({ title: t('Discard your changes?', '放弃修改？'), text: t('What you typed here is lost.', '你在这里输入的内容将会丢失。'), action: t('Discard', '放弃'), danger: true });
