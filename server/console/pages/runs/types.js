/**
 * @typedef {'running' | 'interrupted' | 'paused' | 'finished' | 'failed' | 'cancelled'} RunStatus
 * @typedef {{class: string, message: string}} Fault
 * @typedef {{at: string, left?: unknown, right?: unknown}} Difference
 *
 * @typedef {object} Run What `/api/runs/{id}` gives.
 * @property {string} id
 * @property {string} title
 * @property {RunStatus} status
 * @property {string | null} verdict
 * @property {string | null} thread
 * @property {string | null} principal
 * @property {{run: string, step: string} | null} forked_from
 * @property {boolean} compacted
 * @property {string} started_at
 * @property {string} updated_at
 * @property {any} [reply] Only the question workflow has one.
 *
 * @typedef {object} Ending
 * @property {{path: string, prompt: unknown}[]} [gates]
 * @property {string[]} [breakpoints]
 * @property {string} [path]
 * @property {string} [class]
 * @property {string} [message]
 *
 * @typedef {object} Outline What `/api/runs/{id}/steps` gives.
 * @property {RunStatus} status
 * @property {Ending | null} ending
 * @property {number} seq
 * @property {number} duration_us
 * @property {Step[]} steps
 *
 * @typedef {object} Step
 * @property {string} step Its path, as in `review[1]/draft#2`.
 * @property {string} node As in `review/draft`.
 * @property {'finished' | 'handled' | 'failed' | 'waiting' | 'unfinished'} status
 * @property {string[]} from
 * @property {number} start_us
 * @property {number} duration_us
 * @property {string | null} note
 * @property {string[]} changed
 * @property {Record<string, number>} effects
 * @property {number} failed_attempts
 * @property {Fault | null} fault
 * @property {boolean} cached
 * @property {boolean} edited
 * @property {boolean} inherited
 *
 * @typedef {object} Effect
 * @property {string} kind
 * @property {number} attempt
 * @property {any} request
 * @property {any} response
 * @property {boolean} failed
 * @property {boolean} reused
 * @property {number} duration_us
 *
 * @typedef {object} Detail What `/api/runs/{id}/steps/{step}` gives.
 * @property {any} update
 * @property {string | {jump: string} | null} exit
 * @property {unknown[]} edits
 * @property {unknown} answer
 * @property {{attempt: number, fault: Fault, retry_at: string | null}[]} failures
 * @property {Effect[]} effects
 * @property {{name: string, attempt: number, data: unknown}[]} events
 * @property {any} state
 * @property {string | null} state_error
 * @property {Difference[]} changes
 * @property {number} change_count
 *
 * @typedef {object} Shape What `/api/graph` gives.
 * @property {{id: string, kind: string, fan_out: boolean, graph?: Shape}[]} nodes
 * @property {{from: string, to: string, kind: string, backward: boolean, max_retries?: number}[]} edges
 */

export {};
