// The inspector on a graph that it knows nothing of: examples/inspect_graph.rs.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { PHONE, startServer, visit } from './harness.js';
import { button, detail, forkWith, onStep, row, status } from './inspecting.js';

const server = await startServer({ example: 'inspect_graph' });
const [shop, closed, warehouse] = (await server.api('GET', '/api/runs')).runs.map(({ id }) => id);
const MOST_ELEMENTS = 1200;

test('only the token gets in, and its cookie only from the console', async (t) => {
  const code = async (path, options) => (await fetch(server.url + path, { redirect: 'manual', ...options })).status;
  const routes = ['', '/steps', '/steps/price', '/diff', '/export', '/stream'].map((end) => ['GET', `/api/runs/${shop}${end}`])
    .concat(['/replay', '/cancel', '/fork/stream', '/resume/stream'].map((end) => ['POST', `/api/runs/${shop}${end}`]))
    .concat(['/api/runs', '/api/graph', '/api/me', '/signin?token=', '/signin?token=wrong'].map((path) => ['GET', path]));
  for (const [method, path] of routes) {
    assert.equal(await code(path, { method }), 401, path);
    assert.equal(await code(path, { method, headers: { authorization: 'Bearer wrong' } }), 401, path);
  }
  const signedIn = await fetch(`${server.url}/signin?token=${server.token}`, { redirect: 'manual' });
  const cookie = signedIn.headers.get('set-cookie').split(';')[0];
  assert.equal(await code('/api/runs', { headers: { cookie } }), 200);
  assert.equal(await code(`/api/runs/${shop}/cancel`, { method: 'POST', headers: { cookie } }), 403);
  assert.equal(await code('/api/signout', { method: 'POST', headers: { cookie, 'x-askgraph-request': '1' } }), 204);
  assert.equal(await code('/api/runs', { headers: { cookie } }), 401);

  const { page } = await visit(t, server, '/', { token: null, expected: [/status of 401/] });
  await page.getByLabel('Token').fill(server.token);
  await button(page, 'Sign in').click();
  await page.getByRole('link', { name: 'A warehouse' }).waitFor();
  assert.deepEqual(await page.getByRole('navigation').getByRole('link').allInnerTexts(), ['Runs']);
});

test('bad requests are refused with their cause', async () => {
  const refusals = [
    ['GET', '/api/runs/nothing/steps', undefined, /404.*not a run id/],
    ['GET', `/api/runs/${shop}/steps/nothing`, undefined, /404.*no step/],
    ['GET', `/api/runs/${shop}/steps?after=x`, undefined, /400/],
    ['POST', `/api/runs/${shop}/fork/stream`, { edit: { colour: 1 } }, /400.*no field `colour`/],
    ['POST', `/api/runs/${shop}/resume/stream`, { gate: 'price', answer: true }, /409.*no open gate/],
    ['POST', `/api/runs/${shop}/resume/stream`, {}, /400.*answer its gate/],
  ];
  for (const [method, path, body, cause] of refusals) await assert.rejects(server.api(method, path, body), cause);
});

test('failed attempts, parallel branches and a subgraph’s own state are shown, and its gate is answered', async (t) => {
  const { page, check } = await visit(t, server, `/console/runs/${shop}`, { expected: [/status of 400/] });
  await onStep(page, 'book');
  await button(page, 'Next failure 1').click();
  await onStep(page, 'count[1]');
  assert.deepEqual(await detail(page).locator('.run-findings .badge').allInnerTexts(), ['1 · busy', '2 · busy']);
  assert.equal(await page.locator('[data-node=count] .graph-badge').textContent(), '×3 !2');
  await check('graph-retries');

  await row(page, 'value').click();
  await detail(page).getByText('count, price').waitFor();
  await row(page, 'value/round').click();
  await onStep(page, 'value/round');
  assert.deepEqual(await detail(page).locator('.difference :is(code, .value)').allInnerTexts(), ['total', '1764', '1700']);

  await page.getByLabel('Answer for book').fill('perhaps');
  await button(page, 'Answer').click();
  await page.getByRole('alert').getByText(/rejected the answer/).waitFor();
  await page.getByLabel('Answer for book').fill('true');
  await page.keyboard.press('Enter');
  await status(page, 'Finished');
  await detail(page).locator('.difference', { hasText: 'booked' }).waitFor();
  await page.locator('[data-node=__end__].tone-accent').waitFor();
});

test('a failed run opens where it failed, is retried, and is mended by a fork', async (t) => {
  const { page, check } = await visit(t, server, `/console/runs/${closed}`);
  await onStep(page, 'count[2]');
  await page.locator('[data-node=count].tone-bad').waitFor();
  await check('graph-failed');
  await button(page, 'Retry').click();
  await detail(page).getByText('2 · permanent').waitFor();

  const markup = '<img src=x onerror=alert(1)>';
  await row(page, '__start__').click();
  await forkWith(page, JSON.stringify({ stores: [markup] }));
  await page.locator('.run-banner').getByText(`there is no store called ${markup}`).waitFor();
  assert.equal(await page.locator('main img').count(), 0);
  await row(page, '__start__').click();
  await forkWith(page, '{"stores": []}');
  await status(page, 'Waiting');
  assert.equal(await page.locator('[data-node=count] .graph-badge').textContent(), '×0');
});

test('a run is followed while it goes on, and cancelled', async (t) => {
  const { page } = await visit(t, server, `/console/runs/${warehouse}?step=value`);
  await forkWith(page, '{"pause_ms": 100}');
  await status(page, 'Running');
  await page.locator('.run-detail h2').getByText(/shelve#\d\d/).waitFor();
  await page.keyboard.press('ArrowLeft');
  await button(page, 'Follow').click();
  await page.getByText('Live').waitFor();
  await button(page, 'Cancel').click();
  await button(page, 'Cancel the run').click();
  await status(page, 'Cancelled');
  const id = new URL(page.url()).pathname.split('/').at(-1);
  await page.getByText(`${(await server.api('GET', `/api/runs/${id}/steps`)).steps.length} steps`).waitFor();
});

test('a replay that differs shows both results, and leads to the step', async (t) => {
  const { page, check } = await visit(t, server, `/console/runs/${shop}`);
  // Only changed code differs, so the server's own report is altered on its way.
  await page.route('**/replay', async (route) => {
    const report = await (await route.fetch()).json();
    const price = report.steps.find(({ step }) => step === 'price');
    Object.assign(price, { same: false, recorded: price.replayed, replayed: { update: { price: 8 } } });
    await route.fulfill({ json: { ...report, diverged_at: 'price' } });
  });
  await button(page, 'Replay').click();
  await page.getByText(/differs at 1 of 11 steps, first at price/).waitFor();
  assert.deepEqual(await page.getByRole('dialog').locator('.value-line > :last-child').allInnerTexts(), ['{price: 7}', '{price: 8}']);
  await check('graph-replay');
  await page.getByRole('link', { name: 'Go to this step' }).click();
  await onStep(page, 'price');
});

test('a page that loses its server says so, and catches up', async (t) => {
  const { page } = await visit(t, server, `/console/runs/${warehouse}`, { expected: [/ERR_INTERNET_DISCONNECTED/] });
  await onStep(page, 'book');
  await page.context().setOffline(true);
  await page.getByText('The server is not answering').waitFor();
  await page.keyboard.press('ArrowLeft');
  await detail(page).getByRole('alert').getByText('The server cannot be reached.').waitFor();
  await page.context().setOffline(false);
  await button(page, 'Try again').click();
  await onStep(page, 'shelve#991');
  await page.getByText('The server is not answering').waitFor({ state: 'detached' });
});

test('a run of 1,000 steps draws only what is in view', async (t) => {
  const { page, check } = await visit(t, server, `/console/runs/${warehouse}?step=start`);
  await page.getByText('1,000 steps').waitFor();
  await onStep(page, 'start');
  for (const action of ['scrolling', 'stepping']) {
    const { frames, elements } = await page.evaluate(measure, action);
    const at = (share) => frames.toSorted((a, b) => a - b)[Math.floor(share * (frames.length - 1))].toFixed(1);
    t.diagnostic(`${action}: frames of ${at(0.5)} ms at the median, ${at(0.95)} ms at p95; at most ${elements} elements`);
    assert.ok(elements < MOST_ELEMENTS, `${elements} elements`);
  }
  await onStep(page, 'shelve#192');
  await page.getByRole('listbox').press('End');
  await page.keyboard.press('ArrowUp');
  await onStep(page, 'shelve#991');
  assert.deepEqual(await detail(page).locator('.difference .value').allInnerTexts(), ['991', '992']);
  assert.equal(await row(page, 'shelve#991').getAttribute('aria-selected'), 'true');
  await check('graph-long');

  await page.setViewportSize(PHONE);
  assert.ok(await page.locator('.content').evaluate((it) => it.scrollWidth <= it.clientWidth));
  assert.ok(await page.getByRole('option').count() < 40);
});

/** Scrolls the whole timeline, or holds the right arrow, for 200 frames. It runs in the page. */
async function measure(action) {
  const [list, frames] = [document.querySelector('[role=listbox]'), []];
  let elements = 0;
  for (let last = await new Promise(requestAnimationFrame); frames.length < 200;) {
    if (action === 'scrolling') list.scrollTop += list.scrollHeight / 200;
    else dispatchEvent(new KeyboardEvent('keydown', { key: 'ArrowRight' }));
    const now = await new Promise(requestAnimationFrame);
    frames.push(now - last);
    [last, elements] = [now, Math.max(elements, document.getElementsByTagName('*').length)];
  }
  return { frames, elements };
}
