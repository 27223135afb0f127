import { html, loadStyle } from '../../core/ui.js';
import { ReportComparison } from './compare.js';
import { Home } from './home.js';
import { ReportPage } from './report.js';
import { SetPage } from './set.js';

await loadStyle(import.meta.resolve('./evaluation.css'));

/** @param {{path: string[], query: URLSearchParams}} props */
export function Page({ path: [kind, id, verb, earlier], query }) {
  if (kind === 'sets' && id) return html`<${SetPage} key=${id} id=${id} query=${query} />`;
  if (kind !== 'reports' || !id) return html`<${Home} />`;
  if (verb === 'compare' && earlier) return html`<${ReportComparison} id=${id} earlier=${earlier} />`;
  return html`<${ReportPage} key=${id} id=${id} query=${query} />`;
}
