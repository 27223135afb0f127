import { ApiError, request, unreachable } from './api.js';
import { parseJson } from './json.js';

/** @typedef {{type: string, seq: number, run_id: string} & Record<string, any>} RunEvent */

const WAITS_MS = [200, 500, 1000, 2000, 4000, 8000, 15000];

/**
 * A run's events, each once. A broken connection is rejoined where it broke.
 * @param {string} path
 * @param {import('./api.js').Options} options With a `body` the request is a POST.
 * @returns {AsyncGenerator<RunEvent>}
 */
export async function* stream(path, options = {}) {
  const { signal } = options;
  /** @type {Response | null} */
  let response = await request(options.body === undefined ? 'GET' : 'POST', path, options);
  const rejoinAt = response.headers.get('Location') ?? path;
  let after = options.query?.after;
  let failures = 0;
  for (;;) {
    try {
      response ??= await request('GET', rejoinAt, { query: { after }, signal });
      for await (const line of lines(response)) {
        const event = parseJson(line);
        [after, failures] = [event.seq, 0];
        yield event;
        if (event.type === 'final' || event.type === 'stream_done') return;
      }
    } catch (error) {
      // A body that breaks off gives a TypeError, and a proxy whose server restarts a 502 or 503.
      const mayPass = error instanceof ApiError ? [0, 502, 503].includes(error.status) : error instanceof TypeError;
      if (!mayPass) throw error;
    }
    if (failures === WAITS_MS.length) throw unreachable();
    response = null;
    await new Promise((resolve) => setTimeout(resolve, WAITS_MS[failures++]));
  }
}

/** @param {Response} response */
async function* lines(response) {
  const reader = /** @type {ReadableStream} */ (response.body).pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = '';
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const pieces = read.value.split('\n');
    pieces[0] = unfinished + pieces[0];
    unfinished = pieces.pop() ?? '';
    yield* pieces.filter(Boolean);
  }
}
