// The catalogue, as the owner and as a restricted user.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { HOSTILE, answered, box, cells, shop } from './asking.js';
import { startServer, visit } from './harness.js';

const link = (within, name) => within.getByRole('link', { name, exact: typeof name === 'string' });
const search = (page) => page.getByRole('searchbox', { name: /^Search metrics/ });
const hits = (page) => page.getByRole('list', { name: 'Matches' });

const demo = await startServer();

test('a metric leads to its dataset, a field, a value and an answer', async (t) => {
  const { page, check } = await visit(t, demo, '/console/catalogue');
  await link(page, 'net revenue').waitFor();
  await check('catalogue');
  await link(page, 'net revenue').click();
  await page.getByText('gmv - refund_amount').first().waitFor();
  await page.locator('.graph-node').first().waitFor();
  await check('catalogue-metric');
  await link(page, 'refunds').click();
  await link(page, 'refund reason').waitFor();
  await check('catalogue-dataset');
  await link(page, 'refund reason').click();
  await link(page, 'Ask about Damaged').waitFor();
  await check('catalogue-field');
  await link(page, 'Ask about Damaged').click();
  const turn = await answered(page, () => box(page).press('Enter'));
  await turn.getByText('Checked', { exact: true }).waitFor();
  assert.match(await turn.textContent(), /Damaged/);

  await page.goto('/console/catalogue/filters');
  await link(page, 'coastal').click();
  await page.getByRole('heading', { name: 'coastal' }).waitFor();
  assert.equal(await page.locator('.code code').textContent(), "customers.region IN ('East', 'South')");
});

test('a restricted user finds only what their role has', async (t) => {
  const { token } = await demo.api('POST', '/api/tokens', { user: 'east_manager' });
  const { page, check } = await visit(t, demo, '/console/catalogue', { token, expected: [/404/] });
  await search(page).fill('hang');
  await link(hits(page), /Shanghai/).waitFor();
  await check('catalogue-search');
  for (const closed of ['Shenzhen', 'unit cost', 'ad spend', 'unpaid']) {
    await search(page).fill(closed);
    await page.getByText(`Nothing matches “${closed}”`).waitFor();
  }
  await page.goto('/console/catalogue/filters');
  await link(page, 'coastal').waitFor();
  assert.equal(await link(page, 'unpaid').count(), 0);

  await page.goto('/console/catalogue/datasets/customers?tab=sample');
  await page.getByRole('table', { name: 'Sample' }).waitFor();
  const rows = await cells(page);
  assert.ok(rows.length && rows.every((row) => row.includes('***') && row.includes('East')));
  assert.equal(await link(page, 'Edit').count(), 0);
  await check('catalogue-sample');
  await page.goto('/console/catalogue/metrics/ad_spend');
  await page.getByText('This is not in your catalogue').waitFor();
});

test('of 5,000 metrics only those in view are drawn, and markup stays text', async (t) => {
  const files = shop();
  const many = Array.from({ length: 5000 }, (_, at) => `  figure_${at}: {expr: SUM(sales.amount) * ${at + 2}, description: ${JSON.stringify(HOSTILE[0])}}\n`);
  files['askgraph.yaml'] = files['askgraph.yaml'].replace('metrics:\n', `metrics:\n${many.join('')}`);
  const { page } = await visit(t, await startServer({ files }), '/console/catalogue');
  await page.getByRole('tab', { name: 'Metrics 5,002' }).waitFor();
  assert.ok((await cells(page)).length < 50);
  await search(page).fill('figure 4321');
  await link(hits(page), /figure 4321/).click();
  await page.getByRole('heading', { name: 'figure 4321' }).waitFor();
  await page.getByText(HOSTILE[0]).waitFor();
  assert.equal(await page.locator('main img').count(), 0);

  await page.goto('/console/admin/roles/edit/regional');
  const picker = page.getByRole('group', { name: 'Metrics' });
  await picker.getByText('1 of 5002 chosen').waitFor();
  assert.ok(await picker.getByRole('checkbox').first().isChecked());
  assert.equal(await picker.getByRole('checkbox').count(), 200);
});
