import { useEffect, useLayoutEffect, useState } from './ui.js';

/**
 * @template T
 * @typedef {{data?: T, error?: Error, loading: boolean, reload: () => void}} Loading
 */

/**
 * Loads when `inputs` change, and drops answers that come late. `reload` keeps the old data on show.
 * @template T
 * @param {(signal: AbortSignal) => Promise<T>} load
 * @param {unknown[]} inputs
 * @returns {Loading<T>}
 */
export function useLoad(load, inputs) {
  const [attempt, setAttempt] = useState(0);
  const [outcome, setOutcome] = useState(
    /** @type {{data?: T, error?: Error, inputs?: unknown[], attempt?: number}} */ ({}),
  );
  useLayoutEffect(() => {
    const controller = new AbortController();
    const settle = (/** @type {object} */ result) => {
      if (!controller.signal.aborted) setOutcome({ ...result, inputs, attempt });
    };
    load(controller.signal).then((data) => settle({ data }), (error) => settle({ error }));
    return () => controller.abort();
  }, [...inputs, attempt]);
  const reload = () => setAttempt((count) => count + 1);
  if (!outcome.inputs?.every((input, at) => Object.is(input, inputs[at]))) return { loading: true, reload };
  const loading = outcome.attempt !== attempt;
  return { data: outcome.data, error: loading ? undefined : outcome.error, loading, reload };
}

/**
 * The value once it has stopped changing.
 * @template T
 * @param {T} value
 */
export function useDebounced(value, milliseconds = 200) {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), milliseconds);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}

/** @param {string | undefined} title */
export function useTitle(title) {
  useEffect(() => {
    if (title) document.title = `${title} · askgraph`;
  }, [title]);
}

/**
 * The rows of one height that a scrolling element shows, with a few to spare.
 * @param {{current: HTMLElement | null}} scroller
 * @param {number} count
 * @param {number} rowHeight
 */
export function useVisibleRows(scroller, count, rowHeight) {
  const SPARE = 8;
  const [top, setTop] = useState(0);
  const [shown, setShown] = useState(20);
  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element) return undefined;
    const measure = () => {
      setTop(Math.floor(element.scrollTop / rowHeight));
      setShown(Math.ceil(element.clientHeight / rowHeight));
    };
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    element.addEventListener('scroll', measure, { passive: true });
    return () => {
      observer.disconnect();
      element.removeEventListener('scroll', measure);
    };
  }, [rowHeight]);
  return { first: Math.max(0, Math.min(top, count - shown) - SPARE), end: Math.min(count, top + shown + SPARE) };
}
