// The parts of the API's objects that this page reads. docs/reference/command.md describes them all.

/**
 * @typedef {{name: string, title: string, kind: 'time' | 'dimension' | 'metric' | 'derived', format?: import('../../core/format.js').Format}} Column
 * @typedef {{kind: 'kpi' | 'line' | 'bar' | 'pie' | 'waterfall' | 'table', x?: string, series?: string, y: string[], gaps?: string[]}} Chart
 * @typedef {{columns: Column[], rows: any[][], truncated?: boolean, chart?: Chart | null}} Rows
 * @typedef {{words: string, kind: string, meaning: string, origin: string, source: string}} ReadAs
 * @typedef {{text: string, read_as?: number, id?: string}} Span
 * @typedef {{kind: string, label: string, text: string, contribution: number, splits?: {label: string, parts: Cause[]}[]}} Cause
 * @typedef {{layer: string, owner: string, column?: string}} Origin
 * @typedef {{from: Origin, to: Origin, kind: string, expressions: string[], filters: string[], place: string | null}} Flow
 * @typedef {{start: Origin[], nodes: Origin[], edges: Flow[], truncated: boolean}} Lineage
 * @typedef {Rows & {question: string, status: string, answer: string, basis: string, sql: string[], python?: string,
 *   data_hash: string, artifact_number: number | null}} Part
 */

/**
 * @typedef {object} Outcome
 * @property {'answered' | 'explained' | 'needs_input' | 'refused' | 'failed'} status
 * @property {string | null} run_id
 * @property {string} answer
 * @property {'en' | 'zh'} language
 * @property {string} [error]
 * @property {string} [commentary]
 * @property {string} [today]
 * @property {string[]} sql
 * @property {string[]} [logical_sql]
 * @property {string[]} [python]
 * @property {boolean} [exploratory]
 * @property {string | null} fingerprint
 * @property {string | null} data_hash
 * @property {ReadAs[]} [read_as]
 * @property {Span[]} [spans]
 * @property {string} [follows]
 * @property {string[]} [warnings]
 * @property {{id: string, label: string, recommended: boolean}[]} [options]
 * @property {{gate: string, words?: string, message: string}[]} [issues]
 * @property {{reused: boolean, taken_at: string}} [snapshot]
 * @property {{tree: Cause}} [attribution]
 * @property {Record<string, any>} [reconciliation]
 * @property {Lineage} [lineage]
 * @property {Part[]} [parts]
 * @property {{model: string, input_tokens: number, output_tokens: number}[]} [model_calls]
 *
 * @typedef {Rows & Outcome} Reply
 */

/**
 * One question in a chat. It is running until it has a reply or a failure.
 * @typedef {object} Turn
 * @property {string} key
 * @property {string} question
 * @property {boolean} [isSql]
 * @property {string} [runId]
 * @property {object} [request] What was sent, to be sent again if it did not arrive.
 * @property {Reply} [reply]
 * @property {string | null} [thumb]
 * @property {Error} [failure] Of the request, where the run itself gave no reply.
 * @property {{node: string, note: string}[]} [steps]
 * @property {string} [draft] What a model has written so far.
 */

export {};
