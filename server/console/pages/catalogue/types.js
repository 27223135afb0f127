/**
 * What the catalogue's routes give.
 * @typedef {'metric' | 'dataset' | 'field' | 'filter' | 'value'} Kind
 * @typedef {{kind: Kind, id: string, name: string, names: string[], description: string | null}} Named
 * @typedef {Named & {definition: string}} Filter
 * @typedef {Filter & {format: import('../../core/format.js').Format, datasets: string[], balance: boolean, lower_is_better: boolean | null}} Metric
 * @typedef {Named & {title: string, dataset: string, role: string, unit: string | null, masked: boolean, expr: string | null, overlaps?: boolean}} Field
 * @typedef {import('../ask/types.js').Lineage} Lineage
 * @typedef {Metric & {times: Field[], dimensions: Field[], made_of: Metric[], factors: Metric[], used_by: Metric[], lineage: Lineage | null}} MetricDetail
 *
 * @typedef {object} DatasetFacts
 * @property {number} field_count
 * @property {string[]} key
 * @property {string | null} time
 * @property {string | null} label
 * @property {boolean} served
 * @property {string | null} source
 * @property {string | null} table
 * @property {string | null} sql
 * @property {string | null} where
 *
 * @typedef {Named & DatasetFacts} Dataset
 * @typedef {{from: string, to: string, on: [string, string][]}} Join
 * @typedef {Dataset & {fields: Field[], metrics: Metric[], joins: Join[], lineage: Lineage | null}} DatasetDetail
 */

export {};
