// The inspector on runs of the question workflow.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { PARTS, shop, slowModel } from './asking.js';
import { startServer, visit } from './harness.js';
import { button, detail, forkWith, onStep, row, status } from './inspecting.js';

const server = await startServer();
const ask = async (question, more) => (await server.api('POST', '/api/chat/query', { question, ...more })).run_id;

test('an empty list says so, and shows a run once it has begun', async (t) => {
  const { page, check } = await visit(t, server, '/console/runs');
  await page.getByText('No runs yet').waitFor();
  await check('runs-empty');
  await ask('Orders in East last week', { session_id: 'monday' });
  await ask('Revenue last month');
  await page.getByRole('link', { name: 'Revenue last month' }).waitFor();
  await check('runs');

  const titles = () => page.locator('tbody tr td:first-child').allInnerTexts();
  await page.getByRole('searchbox').fill('east');
  await page.getByText('1 of the 2 newest match').waitFor();
  assert.deepEqual(await titles(), ['Orders in East last week']);
  await page.getByRole('searchbox').fill('');
  await page.getByLabel('Status', { exact: true }).selectOption('paused');
  await page.getByText('1 run', { exact: true }).waitFor();
  assert.deepEqual(await titles(), ['Revenue last month']);
});

test('step through a run by keyboard, and come back by a step’s link', async (t) => {
  const id = await ask('GMV by channel last month');
  const { page, check } = await visit(t, server, `/console/runs/${id}?step=start`);
  await detail(page).getByText('"GMV by channel last month"').waitFor();
  for (let presses = 0; presses < 7; presses++) await page.keyboard.press('ArrowRight');
  await onStep(page, 'validate');
  await detail(page).getByText('The ledger covers the question').waitFor();
  assert.equal(await page.locator('.graph-node.selected').getAttribute('data-node'), 'validate');
  assert.equal(await page.locator('.graph-edge.active').count(), 7);
  await check('run-gates');

  await page.keyboard.press('j');
  await onStep(page, 'execute[0]');
  assert.match(await detail(page).locator('.code').innerText(), /SUM\("order_items"\."line_amount"\)/);
  await detail(page).getByRole('cell', { name: 'Douyin' }).waitFor();
  await check('run-sql');

  await page.locator('[data-node=plan]').click();
  await onStep(page, 'plan');
  assert.deepEqual(await detail(page).locator('.difference > code').allInnerTexts(), ['contract', 'plan']);
  await page.getByRole('tab', { name: 'State' }).click();
  await page.waitForURL(/step=plan&tab=state/);
  await page.reload();
  await onStep(page, 'plan');
  assert.deepEqual(await detail(page).locator('.value > .changed > .code-key').allInnerTexts(), ['contract', 'plan']);
  await check('run-state');

  await button(page, 'Show the whole graph').click();
  await page.getByRole('dialog').locator('[data-node=dispatch].dim').waitFor();
  await check('run-whole-graph');
});

test('fork with an edit, compare the fork with its origin, replay and export', async (t) => {
  const id = await ask('GMV by channel last month', { today: '2025-06-18' });
  const { page, check } = await visit(t, server, `/console/runs/${id}?step=start`, { expected: [/status of 400/] });
  await forkWith(page, '{"results": []}');
  await page.getByRole('alert').getByText('results cannot be edited').waitFor();
  assert.equal(await page.getByRole('alert').locator('code').first().textContent(), 'results');
  await check('run-fork');
  await page.getByRole('textbox').fill('{"as_of": "2025-03-15"}');
  await button(page, 'Fork').click();
  await page.getByText('GMV by channel in February 2025').first().waitFor();
  await page.getByRole('link', { name: /Forked from/ }).waitFor();

  await button(page, 'Replay').click();
  await page.getByText(/The same result at each of \d+ steps/).waitFor();
  await page.keyboard.press('Escape');
  await button(page, 'More').click();
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByRole('menuitem', { name: 'Export as a file' }).click()]);
  assert.match(readFileSync(await download.path(), 'utf8'), /2025-03-15/);

  await button(page, 'Compare').click();
  await page.getByRole('link', { name: /Its origin/ }).waitFor();
  await check('run-picker');
  await page.getByRole('link', { name: /Its origin/ }).click();
  const today = page.locator('.difference', { hasText: 'update.clock.today' });
  await today.waitFor();
  assert.deepEqual(await today.locator('.value').allInnerTexts(), ['"2025-06-18"', '"2025-03-15"']);
  assert.match(await page.getByRole('row', { name: /resolve/ }).innerText(), /Same/);
  await page.getByRole('link', { name: 'confirm' }).click();
  await page.getByText('"2025-02-01"').waitFor();
  await check('run-compare');
});

test('answer a waiting gate, and see the backward edge that it takes', async (t) => {
  const { page, check } = await visit(t, server, `/console/runs/${await ask('Revenue last month')}`);
  await onStep(page, 'clarify');
  await check('run-waiting');
  await page.locator('.run-banner').getByRole('button').first().click();
  await status(page, 'Answered');
  await row(page, 'resolve#1').click();
  await onStep(page, 'resolve#1');
  assert.match(await page.locator('.graph-edge.active.dashed').textContent(), /clarify → resolve/);
  await check('run-answered');
});

test('a subgraph’s steps are drawn in its own graph', async (t) => {
  const id = await ask('昨天GMV为什么跌了');
  const { page, check } = await visit(t, server, `/console/runs/${id}?step=attribution`, { language: 'zh' });
  await onStep(page, 'attribution');
  await page.keyboard.press('ArrowRight');
  await page.keyboard.press('ArrowRight');
  await onStep(page, 'attribution/fetch[0]');
  assert.equal(await page.locator('.graph-node.selected').getAttribute('data-node'), 'fetch');
  await check('run-subgraph');
  await button(page, '工作流').click();
  await page.locator('[data-node=attribution].selected').waitFor();
});

test('a model’s call is seen while it goes on, and then with its prompt and reply', async (t) => {
  const model = await slowModel();
  const own = await startServer({ files: shop(model) });
  const question = Object.values(PARTS).join(' ');
  model.hold();
  const reply = own.api('POST', '/api/chat/query', { question });
  const { page, check } = await visit(t, own, '/console/runs');
  await page.getByRole('link', { name: question }).click();
  await status(page, 'Running');
  model.release();
  await reply;
  await status(page, 'Answered');
  await page.locator('[data-node=dispatch]').click();
  await onStep(page, 'dispatch');
  assert.match(await detail(page).locator('.code').innerText(), /Which questions were slow/);
  await detail(page).locator('.run-effect').getByText(`"${PARTS.operations}"`).waitFor();
  await check('run-model');
  await page.goto(`${new URL(page.url()).pathname}?step=part[0]/plan`);
  await onStep(page, 'part[0]/plan');
  await page.getByRole('tab', { name: 'State' }).click();
  await detail(page).getByText(`"${PARTS.query}"`, { exact: true }).waitFor();
  await check('run-part');
});

test('a user sees only their own runs, and cannot edit a fork', async (t) => {
  const { token } = await server.api('POST', '/api/tokens', { user: 'east_manager' });
  const own = JSON.parse(server.command('ask', 'GMV last month', '--as', 'east_manager', '--json')).run_id;
  const { page } = await visit(t, server, `/console/runs/${await ask('Daily orders in the last 7 days')}`, { token, expected: [/status of 404/] });
  await page.getByRole('alert').getByText(/there is no run/i).waitFor();
  assert.equal(await page.getByRole('link', { name: 'Evaluation' }).count(), 0);
  await page.goto(`/console/runs/${own}?step=plan`);
  await button(page, 'Fork from here').click();
  await button(page, 'Fork').waitFor();
  assert.equal(await page.getByRole('textbox').count(), 0);
  await button(page, 'Fork').click();
  await page.getByRole('link', { name: /Forked from .* after plan/ }).waitFor();
  await status(page, 'Answered');
  await page.goto('/console/runs');
  await page.getByText('2 runs').waitFor();
});

test('a compacted run shows its final state', async (t) => {
  const id = await ask('Top 5 products by units sold');
  await server.api('POST', '/api/runs/prune', { older_than: '0s', compact: true });
  const { page, check } = await visit(t, server, `/console/runs/${id}?step=plan`);
  await page.getByText('only its final state is left').waitFor();
  await page.getByText('"Top 5 products by units sold"').waitFor();
  await check('run-compacted');
});
