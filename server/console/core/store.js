import { useLayoutEffect, useReducer } from './ui.js';

/**
 * A value that components share.
 * @template T
 */
export class Store {
  /** @type {Set<() => void>} */
  #listeners = new Set();

  /** @param {T} value */
  constructor(value) {
    this.value = value;
  }

  /** @param {T} value */
  set(value) {
    this.value = value;
    for (const listener of this.#listeners) listener();
  }

  /** @param {() => void} listener */
  subscribe(listener) {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  /** A hook: the value, and a new render whenever it changes. */
  use() {
    const [, redraw] = useReducer((/** @type {number} */ count) => count + 1, 0);
    useLayoutEffect(() => this.subscribe(() => redraw(null)), [this]);
    return this.value;
  }
}
