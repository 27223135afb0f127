import { html, loadStyle } from '../../core/ui.js';
import { Comparison } from './compare.js';
import { RunList } from './list.js';
import { RunPage } from './run.js';

await loadStyle(import.meta.resolve('./runs.css'));

/** @param {{path: string[], query: URLSearchParams}} props */
export function Page({ path: [id, verb, other], query }) {
  if (!id) return html`<${RunList} query=${query} />`;
  if (verb === 'compare' && other) return html`<${Comparison} key="${id} ${other}" ids=${[id, other]} query=${query} />`;
  return html`<${RunPage} key=${id} id=${id} query=${query} />`;
}
