// /console/catalogue/KIND lists the metrics, datasets or filters, and /console/catalogue/KIND/ID shows one,
// or one of the `fields`. `?q=` searches them all.

import { html, loadStyle } from '../../core/ui.js';
import { DatasetPage } from './dataset.js';
import { FieldPage } from './field.js';
import { FilterPage } from './filter.js';
import { Home } from './home.js';
import { MetricPage } from './metric.js';
import { Absent } from './shared.js';

await Promise.all(['./catalogue.css', '../ask/answer/answer.css'].map((sheet) => loadStyle(import.meta.resolve(sheet))));

const DETAILS = new Map(Object.entries({ metrics: MetricPage, datasets: DatasetPage, fields: FieldPage, filters: FilterPage }));

/** @param {{path: string[], query: URLSearchParams}} props */
export function Page({ path: [kind, id], query }) {
  if (!id) return html`<${Home} tab=${kind} text=${query.get('q') ?? ''} />`;
  return html`<${DETAILS.get(kind) ?? Absent} key=${id} id=${id} query=${query} />`;
}
