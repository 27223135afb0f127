/**
 * @typedef {{id: string, name: string, case_count: number, changed_at: string | null}} SetHead
 * @typedef {{id: string, question: string, tags?: string[], before?: string[], today?: string, sql?: string | null, like?: string} & Record<string, unknown>} Case
 * @typedef {SetHead & {cases: Case[]}} CaseSet
 * @typedef {'right' | 'declined' | 'wrong' | 'failed' | 'unrecorded'} Outcome
 *
 * @typedef {object} Counts
 * @property {number} cases
 * @property {number} answerable
 * @property {number | null} strict_accuracy
 * @property {number | null} lenient_accuracy
 * @property {number | null} score
 * @property {{p50: number, p95: number} | null} latency_ms
 * @property {number} tokens
 * @property {number | null} cost
 * @typedef {Counts & Record<Outcome, number>} Tally
 *
 * @typedef {object} ReportHead
 * @property {string} id
 * @property {string} set_id
 * @property {string} set_name
 * @property {'running' | 'finished' | 'cancelled' | 'failed' | 'interrupted'} status
 * @property {string} started_at
 * @property {number} total
 * @property {number} done
 * @property {number} bad
 * @property {Tally | null} summary
 * @property {string | null} error
 *
 * @typedef {object} Blame
 * @property {string} node
 * @property {string | null} run_id
 * @property {string} step
 * @property {string | null} gate
 * @property {string} words
 * @property {string} reason
 * @property {string} expected
 * @property {string} actual
 * @property {'confirmed' | 'observed' | 'inferred' | 'residual'} certainty
 * @property {string | null} fork_run_id
 *
 * @typedef {object} CaseReport
 * @property {string} id
 * @property {string} question
 * @property {Outcome} outcome
 * @property {string | null} blamed_node
 * @property {Blame} [blame]
 * @property {string} [error]
 * @property {string | null} run_id
 * @property {string} answer
 * @property {string} [expected_rows]
 * @property {string} [actual_rows]
 * @property {string} [reference_sql]
 * @property {string[]} [sql]
 * @property {number | null} score
 * @property {number | null} milliseconds
 *
 * @typedef {{summary: Tally, by_tag: Record<string, Tally>, by_intent: Record<string, Tally>, cases: CaseReport[]}} Report
 * @typedef {ReportHead & {failures: {id: string}[], report: Report | null}} KeptReport
 */

export {};
