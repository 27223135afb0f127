// Runs that take a while, because a stand-in model holds its reply.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { PARTS, box, button, send, shop, slowModel } from './asking.js';
import { startServer, visit } from './harness.js';

const model = await slowModel();
const server = await startServer({ files: shop(model) });

async function begin(page) {
  model.hold();
  await send(page, Object.values(PARTS).join(' '));
  await page.locator('.progress code').waitFor();
}

test('a reload in the middle of a stream loses nothing and asks nothing twice', async (t) => {
  const { page, check } = await visit(t, server);
  await begin(page);
  await check('progress');
  await page.reload();
  await page.locator('.progress code').waitFor();
  model.release();
  await page.locator('.turn-foot').waitFor();
  assert.deepEqual(await page.locator('.part h3').allTextContents(), Object.values(PARTS));
  assert.equal((await server.api('GET', '/api/runs')).runs.length, 1);
  await check('parts');
});

test('a connection that breaks is rejoined after its last event', async (t) => {
  const { page } = await visit(t, server);
  // The answer to the question itself is cut off after its first line.
  await page.route('**/api/chat/query/stream', async (route) => {
    const headers = { authorization: `Bearer ${server.token}` };
    const response = await fetch(route.request().url(), { method: 'POST', headers, body: route.request().postData() });
    const reader = response.body.getReader();
    const [line] = new TextDecoder().decode((await reader.read()).value).split('\n');
    await reader.cancel();
    await route.fulfill({ headers: { location: response.headers.get('location') }, body: `${line}\n{"type":"step_fin` });
  });
  const rejoined = page.waitForRequest(/\/api\/runs\/.*\/stream\?after=\d/);
  await begin(page);
  await rejoined;
  model.release();
  await page.locator('.part').nth(1).waitFor();
});

test('Stop cancels the run, and the chosen agent is the one asked', async (t) => {
  const { page, check } = await visit(t, server);
  await page.getByLabel('Agent').selectOption('second');
  const asked = page.waitForRequest('**/api/chat/query/stream');
  await begin(page);
  assert.equal((await asked).postDataJSON().agent, 'second');
  await button(page, 'Stop').click();
  await page.getByText('This was stopped.').waitFor();
  assert.equal((await server.api('GET', '/api/runs')).runs[0].status, 'cancelled');
  await check('stopped');
  model.release();
  await button(page, 'Try again').click();
  await page.locator('.part').nth(1).waitFor();
});

test('a server that cannot be reached is named, and the question is kept', async (t) => {
  const { page, check } = await visit(t, server, '/', { expected: [/ERR_INTERNET_DISCONNECTED/] });
  await box(page).waitFor();
  await page.context().setOffline(true);
  await send(page, 'total rice');
  await page.getByRole('alert').getByText('The server cannot be reached.').waitFor();
  await check('unreachable');
  await page.context().setOffline(false);
  await button(page, 'Try again').click();
  await page.locator('.figure-value').waitFor();
  assert.equal(await page.locator('.turn').count(), 1);
});
