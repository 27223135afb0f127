// Answers in several parts or in a model's words, and chats of several pages.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { after, test } from 'node:test';
import { PARTS, ask, button, exported, send, shop } from './asking.js';
import { PHONE, startServer, visit } from './harness.js';

const SQL = 'SELECT region, COUNT(*) AS n FROM sales GROUP BY region';
/** What the model does next. A promise among its `words` holds the stream. */
const script = { tasks: [], words: [] };
const model = createServer(async (request, response) => {
  const { tools = [], messages } = await json(request);
  const offers = (name) => tools.some((tool) => tool.function.name === name);
  const write = (delta, reason) => response.write(`data: ${JSON.stringify({ choices: [{ delta, finish_reason: reason }] })}\n\n`);
  const call = (name, given) => write({ tool_calls: [{ index: 0, id: name, type: 'function', function: { name, arguments: JSON.stringify(given) } }] });
  const hasResult = messages.some(({ role }) => role === 'tool');
  response.setHeader('content-type', 'text/event-stream');
  if (offers('route')) call('route', { tasks: script.tasks });
  else if (offers('recent_runs')) call(...(hasResult ? ['finish', { status: 'DONE' }] : ['recent_runs', {}]));
  else if (offers('run_sql') && !hasResult) call('run_sql', { sql: SQL });
  else for (const piece of script.words) write({ content: (await piece) ?? '' });
  write({}, 'stop');
  response.end('data: [DONE]\n\n');
});
await once(model.listen(0, '127.0.0.1'), 'listening');
after(() => model.close().closeAllConnections());

const files = shop({ url: `http://127.0.0.1:${model.address().port}/v1` });
const server = await startServer({ files: { ...files, 'askgraph.yaml': files['askgraph.yaml'].replace('stream: false', 'stream: true') } });

function pause() {
  let resolve;
  return { promise: new Promise((release) => (resolve = release)), resolve };
}

/** The last question is beyond the grammar, so the model is asked to part them. */
function askInParts(page) {
  const questions = [PARTS.query, 'What is rice by product?'];
  script.tasks = [...questions.map((words) => ({ expert: 'query', words })), { expert: 'operations', words: PARTS.operations }];
  script.words = [' '];
  return ask(page, script.tasks.map(({ words }) => words).join(' '));
}

test('each part has its chart and its export', async (t) => {
  const { page, check } = await visit(t, server);
  const parts = (await askInParts(page)).locator('.part');
  for (const [at, heading] of [/"region","takings"/, /"product","rice"/].entries()) {
    await parts.nth(at).locator('.result svg text, .result canvas').first().waitFor();
    assert.match((await exported(page, parts.nth(at), 'CSV')).content, heading);
  }
  await parts.first().scrollIntoViewIfNeeded();
  await check('part-charts');
});

test('a part that was answered exports, though another was refused', async (t) => {
  const { token } = await server.api('POST', '/api/tokens', { user: 'east' });
  const { page } = await visit(t, server, '/', { token });
  const turn = await askInParts(page);
  assert.match((await exported(page, turn.locator('.part').first(), 'CSV')).content, /East/);
  assert.equal(await button(turn, 'Export').count(), 1);
});

test('a model’s sentences appear as they come, and one with a false figure never does', async (t) => {
  const { page, check } = await visit(t, server);
  for (const last of ['West has 4000 too.', 'West has 77.']) {
    const [second, end] = [pause(), pause()];
    const question = 'Look into how busy each place has been';
    script.tasks = [{ expert: 'analysis', words: question }];
    script.words = ['East has ', '4000. The regions ', second.promise, 'are level. ', `${last} `, 'That ', end.promise, 'is all.'];
    await page.goto('/');
    await send(page, question);
    const draft = page.locator('.progress .sentence');
    assert.equal((await draft.textContent()).trim(), 'East has 4000.');
    assert.equal(await page.locator('.progress [aria-current]').textContent(), 'Answering');
    second.resolve();
    await draft.getByText('East has 4000. The regions are level.').waitFor();
    const isTrue = last.includes('4000');
    if (isTrue) await check('draft');
    assert.doesNotMatch(await draft.textContent(), /77/);
    end.resolve();
    await page.locator('.turn-foot').waitFor();
    assert.equal((await page.locator('.turn').textContent()).includes(last), isTrue);
  }
});

test('a long chat comes page by page, keeps its place, and remembers its thumbs', async (t) => {
  const questions = Array.from({ length: 23 }, (_, at) => `top ${at + 1} buyers by takings`);
  for (const question of questions) await server.api('POST', '/api/chat/query', { question, session_id: 'long' });
  const { page } = await visit(t, server, '/console/ask/long', { viewport: PHONE });
  const turns = page.locator('.turn');
  await turns.nth(19).waitFor();
  const earlier = button(page, 'Show earlier questions');
  await earlier.scrollIntoViewIfNeeded();
  const { y } = await turns.first().boundingBox();
  await earlier.dblclick();
  await earlier.waitFor({ state: 'detached' });
  assert.equal(await turns.count(), questions.length);
  assert.ok(Math.abs((await turns.nth(3).boundingBox()).y - y) < 2);

  await button(turns.last(), 'This is right').click();
  const pressed = page.getByRole('button', { name: /^This is/, pressed: true });
  await pressed.waitFor();
  await page.reload();
  await turns.last().locator(pressed).waitFor();
  assert.equal(await pressed.getAttribute('aria-label'), 'This is right');
});
