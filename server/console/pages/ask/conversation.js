// One chat's questions and files. It outlives the page, so an answer arrives while another chat is open.

import { ApiError, api } from '../../core/api.js';
import { t } from '../../core/i18n.js';
import { Store } from '../../core/store.js';
import { stream } from '../../core/stream.js';
import { awaitsApproval } from './answer/choices.js';
import { chatPath, loadChats } from './chats.js';

/** @typedef {import('./types.js').Turn} Turn */
/** @typedef {{run_id: string, question: string, status: string, reply: import('./types.js').Reply | null, thumb?: string | null}} Message */
/**
 * @typedef {object} State
 * @property {Turn[]} turns
 * @property {import('./uploads.js').Upload[]} uploads
 * @property {boolean} isSaved Whether the server knows of it.
 * @property {boolean} isLoaded
 * @property {boolean} [isUploading]
 * @property {string} [title]
 * @property {string | null} [nextBefore]
 * @property {Error} [error]
 */

const MESSAGES_PER_PAGE = 20;

// `crypto.randomUUID` is missing on a page that is served over plain HTTP.
const newId = () => [...crypto.getRandomValues(new Uint32Array(3))].map((part) => part.toString(36)).join('');

/** @param {Turn} turn */
export const isRunning = (turn) => !turn.reply && !turn.failure;

/** @extends {Store<State>} */
export class Conversation extends Store {
  draft = new Store('');
  /** Set when Stop is pressed before the run has an id. */
  #wantsStop = false;

  /** @param {string} [id] Without one it is a new chat. */
  constructor(id) {
    super({ turns: [], uploads: [], isSaved: Boolean(id), isLoaded: !id });
    this.id = id ?? newId();
  }

  /** @param {Partial<State>} change */
  update(change) {
    this.set({ ...this.value, ...change });
  }

  /** Reads the chat, and follows whatever is running in it. */
  async load() {
    const { turns, isSaved } = this.value;
    if (!isSaved || turns.some(isRunning)) return;
    try {
      const [{ title }, page] = await Promise.all([api.get(chatPath(this.id)), this.#page(), this.loadUploads()]);
      // A question was asked meanwhile.
      if (this.value.turns !== turns) return;
      this.#show(page.messages, { title, nextBefore: page.next_before });
    } catch (error) {
      this.update({ error: /** @type {Error} */ (error) });
    }
  }

  /**
   * Shows one run, which may be another user's.
   * @param {string} id
   */
  async loadRun(id) {
    const { title, status, reply, thread, principal } = await api.get(`/api/runs/${encodeURIComponent(id)}`);
    this.id = thread;
    this.#show([{ run_id: id, question: title, status, reply }], {});
    return /** @type {string} */ (principal);
  }

  async loadEarlier() {
    const before = this.value.nextBefore;
    const page = await this.#page(before);
    // The chat was read again meanwhile, or this page came twice.
    if (this.value.nextBefore !== before) return;
    this.update({ turns: [...page.messages.map(turnOf), ...this.value.turns], nextBefore: page.next_before });
  }

  async loadUploads() {
    this.update({ uploads: (await api.get('/api/uploads', { session_id: this.id })).uploads });
  }

  /** Makes the chat on the server before it has a question. */
  async keep() {
    if (this.value.isSaved || this.value.turns.some(isRunning)) return;
    await api.post('/api/chat/sessions', { id: this.id });
    this.update({ isSaved: true });
    loadChats();
  }

  /**
   * @param {string} question
   * @param {{agent: string, isSql?: boolean, after?: string}} how
   */
  ask(question, { agent, isSql, after }) {
    const request = { ...(isSql ? { sql: question } : { question, agent, after }), session_id: this.id };
    const turn = { key: newId(), question, isSql, request };
    this.update({ turns: [...this.value.turns, turn] });
    this.#send(turn);
  }

  /**
   * @param {Turn} turn
   * @param {string} option
   */
  choose({ key, runId }, option) {
    this.#follow(key, `/api/runs/${runId}/resume/stream`, { option_id: option });
  }

  /**
   * Takes a turn up again, from wherever its run now stands.
   * @param {Turn} turn
   */
  async rejoin(turn) {
    const { key, runId } = turn;
    if (!runId) return void this.#send(turn);
    const { status, reply } = await api.get(`/api/runs/${runId}`);
    if (reply) this.#change(key, { reply, failure: undefined });
    else if (status === 'interrupted') this.#follow(key, `/api/runs/${runId}/resume/stream`, {});
    else this.#follow(key, `/api/runs/${runId}/stream`);
  }

  /**
   * @param {Turn} turn
   * @param {string} thumb
   */
  mark({ key }, thumb) {
    this.#change(key, { thumb });
  }

  async stop() {
    const running = this.value.turns.filter(isRunning);
    this.#wantsStop = running.some(({ runId }) => !runId);
    await Promise.all(running.map(({ runId }) => runId && cancel(runId)));
  }

  /**
   * The key makes it safe to send again when nobody knows whether it arrived.
   * @param {Turn} turn
   */
  #send({ key, isSql, request }) {
    this.#follow(key, `/api/chat/${isSql ? 'sql' : 'query'}/stream`, request, { 'Idempotency-Key': key });
  }

  /** @param {string | null} [before] */
  #page(before) {
    return api.get(`${chatPath(this.id)}/messages`, { before, limit: MESSAGES_PER_PAGE });
  }

  /**
   * @param {Message[]} messages
   * @param {Partial<State>} more
   */
  #show(messages, more) {
    const known = new Map(this.value.turns.map(({ runId, key }) => [runId, key]));
    const turns = messages.map(turnOf).map((turn) => ({ ...turn, key: known.get(turn.runId) ?? turn.key }));
    this.update({ turns, isLoaded: true, error: undefined, ...more });
    for (const { key, runId } of turns.filter(isRunning)) this.#follow(key, `/api/runs/${runId}/stream`);
  }

  /**
   * @param {string} key
   * @param {Partial<Turn>} change
   */
  #change(key, change) {
    this.update({ turns: this.value.turns.map((turn) => (turn.key === key ? { ...turn, ...change } : turn)) });
  }

  /**
   * @param {string} key
   * @param {string} path
   * @param {object} [body]
   * @param {Record<string, string>} [headers]
   */
  async #follow(key, path, body, headers) {
    /** @type {NonNullable<Turn['steps']>} */
    let steps = [];
    /** @type {Map<string, string>} By step, since parts write side by side, and a model may begin again. */
    const drafts = new Map();
    let [draft, hasBegun] = ['', false];
    this.#change(key, { reply: undefined, failure: undefined, steps, draft });
    try {
      for await (const event of stream(path, { body, headers })) {
        if (!hasBegun) this.#begin(key, event.run_id);
        hasBegun = true;
        if (event.type === 'step_finished') steps = [...steps, { node: event.node, note: event.note }];
        if (event.type === 'chunk') {
          draft = (drafts.get(event.step) ?? '') + event.text;
          drafts.set(event.step, draft);
        }
        this.#change(key, { steps, draft, reply: event.type === 'final' ? /** @type {any} */ (event) : undefined });
      }
    } catch (error) {
      this.#change(key, { failure: /** @type {Error} */ (error) });
    }
    this.#wantsStop = false;
    if (hasBegun) loadChats();
  }

  /**
   * @param {string} key
   * @param {string} runId
   */
  #begin(key, runId) {
    // A typed answer, such as "2", goes on with the run that asked. Any other question closes its options.
    const asking = this.value.turns.find((turn) => turn.runId === runId);
    const settle = (/** @type {Turn} */ turn) => {
      if (turn.key === key) return { ...turn, runId, question: asking?.question ?? turn.question };
      const isClosed = !asking && turn.reply?.options && !awaitsApproval(turn.reply);
      return isClosed && turn.reply ? { ...turn, reply: { ...turn.reply, options: undefined } } : turn;
    };
    const isNew = !this.value.isSaved;
    this.update({ turns: this.value.turns.filter((turn) => turn.key === key || turn !== asking).map(settle), isSaved: true });
    if (isNew) loadChats();
    if (this.#wantsStop) cancel(runId);
  }
}

/**
 * @param {Message} message
 * @returns {Turn}
 */
function turnOf({ run_id: runId, question, status, reply, thumb }) {
  const wasCutOff = !reply && status === 'interrupted';
  return {
    key: runId,
    runId,
    question,
    reply: reply ?? undefined,
    thumb,
    isSql: reply?.logical_sql?.some((sql) => sql.trim() === question),
    failure: wasCutOff ? new Error(t('The server stopped before this was answered.', '服务器在回答之前停止了。')) : undefined,
  };
}

/** @param {string} runId */
async function cancel(runId) {
  try {
    await api.post(`/api/runs/${runId}/cancel`);
  } catch (error) {
    // It has just ended by itself.
    if (!(error instanceof ApiError && error.status === 409)) throw error;
  }
}

const MOST_KEPT = 12;

/** @type {Map<string, Conversation>} In the order of their last use. */
const kept = new Map();
let blank = new Conversation();

/** @param {string} [id] Without one, the new chat. */
export function conversationOf(id) {
  if (!id && (blank.value.isSaved || blank.value.turns.length)) blank = new Conversation();
  const found = !id || id === blank.id ? blank : kept.get(id) ?? new Conversation(id);
  kept.delete(found.id);
  kept.set(found.id, found);
  for (const old of [...kept.keys()].slice(0, -MOST_KEPT)) kept.delete(old);
  return found;
}

/** @param {string} id */
export function forget(id) {
  kept.delete(id);
  if (id === blank.id) blank = new Conversation();
}
