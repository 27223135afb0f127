import assert from 'node:assert/strict';
import { test } from 'node:test';
import { PHONE, startServer, visit } from './harness.js';
import { button, detail, onStep } from './inspecting.js';

const server = await startServer();
const lines = (cases) => ({ name: 'cases.jsonl', mimeType: 'text/plain', buffer: Buffer.from(cases.map((it) => JSON.stringify(it)).join('\n')) });
const CASES = [
  { id: 'may', question: 'GMV by channel last month', today: '2025-06-18', like: 'GMV by channel in April 2025', tags: ['period', 'a, b'], note: 'kept' },
  { id: 'suppliers', question: 'how many suppliers do we have', sql: 'SELECT COUNT(*) FROM suppliers', tags: ['total'] },
  { id: 'weather', question: 'GMV by <b>weather</b>', sql: 'SELECT 1' },
];

test('make a set, go from a failed case to its node, mend the case, and compare the reports', async (t) => {
  const { page, check } = await visit(t, server, '/console/evaluation', { expected: [/status of 400/] });
  await page.getByText('No reports yet').waitFor();
  await button(page, 'New set').click();
  await page.getByLabel('Name').fill('Monthly checks');
  await button(page, 'Create').click();
  await page.getByText('This set has no cases').waitFor();
  await check('eval-set-empty');
  await page.locator('input[type=file]').setInputFiles(lines([CASES[0], { question: 'x', expected: { must_run: ['nowhere'] } }]));
  await page.getByRole('alert').getByText(/line 2.*nowhere/).waitFor();
  await page.locator('input[type=file]').setInputFiles(lines(CASES));
  await page.getByRole('link', { name: 'how many suppliers' }).waitFor();

  await button(page, 'Add a case').click();
  await page.getByLabel('Question', { exact: true }).fill('销售额和天气的关系');
  await page.getByLabel('Judged by').selectOption('declined');
  await button(page, 'Save').click();
  await page.getByRole('cell', { name: 'Must be declined' }).waitFor();
  await check('eval-set');

  await button(page, 'Run all').click();
  const failure = page.getByRole('region', { name: 'confirm' }).getByRole('article');
  await failure.waitFor();
  assert.deepEqual(await failure.locator('td b').allInnerTexts(), ['in April 2025', 'in May 2025']);
  await page.getByRole('heading', { name: 'GMV by <b>weather</b>' }).waitFor();
  await check('eval-report');
  await failure.getByRole('link', { name: 'Inspect confirm' }).click();
  await onStep(page, 'confirm');
  await detail(page).getByText('“last month” as period').waitFor();
  await page.goBack();
  await failure.getByRole('link', { name: 'Compare with the corrected fork' }).click();
  await page.getByRole('heading', { name: 'confirm', exact: true }).waitFor();
  await page.goBack();

  await failure.getByRole('link', { name: 'Edit the case' }).click();
  await page.getByLabel('Wording with the same answer').fill('GMV by channel in May 2025');
  await check('eval-case');
  await button(page, 'Save').click();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  const set = await server.api('GET', `/api/eval/sets/${new URL(page.url()).pathname.split('/').at(-1)}`);
  assert.deepEqual(set.cases[0], { ...CASES[0], like: 'GMV by channel in May 2025' });

  await button(page, 'Run all').click();
  await page.getByRole('tab', { name: 'All cases' }).click();
  await page.getByRole('link', { name: 'how many suppliers' }).waitFor();
  await check('eval-cases');
  const desktop = page.viewportSize();
  await page.setViewportSize(PHONE);
  await page.getByRole('columnheader', { name: 'ID' }).waitFor({ state: 'detached' });
  const outcome = await page.getByRole('cell', { name: 'Declined' }).boundingBox();
  assert.ok(outcome.x + outcome.width < PHONE.width);
  await page.setViewportSize(desktop);
  await button(page, 'Compare').click();
  await page.getByRole('menuitem').click();
  assert.match(await page.getByRole('region', { name: 'Better' }).locator('tbody').innerText(), /may\s+Wrong\s+confirm.*Right/s);
  await page.getByText('was 33.3%').first().waitFor();
  await check('eval-compare');
});

test('a long evaluation shows its progress, and can be stopped', async (t) => {
  const { page, check } = await visit(t, server, '/console/evaluation');
  await page.getByRole('link', { name: 'Demo golden set' }).waitFor();
  await check('eval-home');
  const cases = Array.from({ length: 3000 }, (_, at) => ({ id: `c${at}`, question: 'total sales', sql: 'SELECT SUM(line_amount) FROM order_items' }));
  const { id } = await server.api('POST', '/api/eval/sets', { name: 'Long', cases });
  await page.goto(`/console/evaluation/sets/${id}`);
  await button(page, 'Run all').click();
  await page.getByText(/^[1-9]\d* of 3000 cases/).waitFor();
  await page.getByRole('progressbar').waitFor();
  await button(page, 'Stop').click();
  await page.getByText(/It was stopped, and has only \d+ of 3000 cases/).waitFor();
  await page.getByRole('tab', { name: 'Breakdown' }).click();
  await page.getByRole('cell', { name: 'query' }).waitFor();
  await check('eval-stopped');
});
