// The administration pages, each ending in what a user then gets.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { answered, ask, box, button, cells, shop } from './asking.js';
import { startServer, visit } from './harness.js';

const link = (within, name) => within.getByRole('link', { name, exact: typeof name === 'string' });
const field = (within, name) => within.getByLabel(name, { exact: true });
const agree = (page, name) => button(page.getByRole('dialog').last(), name).click();
const save = async (page, id) => {
  await button(page, 'Save').click();
  await page.getByText(`Saved ${id}.`).waitFor();
};

const SKILL = '---\ndescription: How takings are counted\nchecks:\n  - {metrics: [takings], min: 0}\n---\nTakings include tax.\n';
const server = await startServer({ files: { ...shop(), 'skills/takings/SKILL.md': SKILL } });
const projectFile = join(server.folder, 'askgraph.yaml');
const definition = async (path) => (await server.api('GET', `/api/${path}`)).definition;

test('a new user goes from the demo to an answer about their own data', async (t) => {
  const demo = await startServer({ files: { 'trips.csv': 'trip_id,town,amount,started_on\n1,Oslo,10,2024-01-02\n2,Rome,20,2024-02-02\n3,Oslo,5,2024-03-02\n' } });
  const { page, check } = await visit(t, demo);
  assert.equal(await link(page, 'Connect your own').getAttribute('href'), '/console/admin/sources/new');
  await link(page, 'Administration').click();
  await link(page, 'Connect a source').waitFor();
  await check('admin-overview');
  await link(page, 'Connect a source').click();
  await check('admin-connect');
  await page.getByRole('radio', { name: /CSV/ }).check();
  await field(page, 'File or folder').fill('trip.csv');
  await button(page, 'Connect').click();
  await page.getByRole('alert').getByText(/cannot be read/).waitFor();
  await field(page, 'File or folder').fill('trips.csv');
  await button(page, 'Test the connection').click();
  await page.getByText(/It answers/).waitFor();
  await button(page, 'Connect').click();
  await page.getByText('1 of 1 chosen').waitFor();
  await check('admin-tables');
  await button(page, 'Draft the datasets').click();
  await field(page, 'Other names of town').fill('destination');
  await page.keyboard.press('Enter');
  await check('admin-draft');
  await button(page, 'Publish').click();
  await agree(page, 'Replace it');
  const example = page.getByRole('list', { name: 'Example questions' }).getByRole('link').first();
  await example.waitFor();
  await check('admin-published');
  await example.click();
  assert.match(await (await answered(page, () => box(page).press('Enter'))).textContent(), /35/);
  assert.deepEqual((await cells(await ask(page, 'total amount by destination'))).map(([town, sum]) => [town, Number(sum)]), [['Rome', 20], ['Oslo', 15]]);
});

test('a metric is previewed, saved and asked for', async (t) => {
  const { page, check } = await visit(t, server, '/console/admin/metrics', { expected: [/400/] });
  await link(page, 'Add a metric').click();
  await field(page, 'Name').fill('Best sale');
  await field(page, 'Dataset').selectOption('sales');
  await field(page, 'Take the').selectOption('Largest');
  await field(page, 'Field').selectOption('sales.amount');
  await page.locator('.admin-value').getByText('996').waitFor();
  await check('admin-metric');

  const where = field(page, 'Count only rows where (optional)');
  await where.fill('sales.amuont < 500');
  await button(page, 'Save').click();
  await page.locator('.field-error').getByText(/nearest valid name is sales.amount/).waitFor();
  await link(page, 'Sources').click();
  await page.getByText('Connected').waitFor();
  await page.goBack();
  assert.equal(await where.inputValue(), 'sales.amuont < 500');
  await where.fill('sales.amount < 500');
  await save(page, 'best_sale');
  await link(page, 'Ask about this').click();
  assert.match(await (await answered(page, () => box(page).press('Enter'))).textContent(), /499/);
});

test('a computed field and a named condition can be asked about', async (t) => {
  const { page, check } = await visit(t, server, '/console/admin/datasets/edit/sales');
  await field(page, 'New field').fill('Band');
  await page.keyboard.press('Enter');
  await field(page, 'Or computed as').fill("CASE WHEN amount > 900 THEN 'lofty' ELSE 'modest' END");
  await check('admin-field');
  await save(page, 'sales');
  await page.getByRole('tab', { name: 'Definitions' }).click();
  await link(page, 'Add a definition').click();
  await field(page, 'Name').fill('heartland');
  await button(page, 'Pick a field and a value').click();
  await field(page, 'In').selectOption('sales');
  await field(page, 'Where').selectOption('sales.region');
  await field(page, 'Value').fill('North');
  await button(page, 'Save').click();
  assert.match(await field(page, 'Value').evaluate((it) => it.validationMessage), /Add this condition/);
  await field(page, 'Value').press('Enter');
  await save(page, 'heartland');
  assert.deepEqual(await definition('filters/heartland'), { where: "sales.region = 'North'" });
  await link(page, 'Ask').click();
  assert.deepEqual((await cells(await ask(page, 'heartland takings by band'))).map(([band]) => band), ['modest', 'lofty']);
});

test('a restricted user is made, given a token and viewed as', async (t) => {
  const { page, check } = await visit(t, server, '/console/admin/roles/new');
  await field(page, 'Name').fill('branch');
  await page.getByRole('radiogroup', { name: 'Metrics' }).getByText('Only these').click();
  await page.getByRole('checkbox', { name: 'takings' }).check();
  await button(page, 'Add a row rule').click();
  await field(page, 'Dataset').selectOption('sales');
  await field(page, 'Condition').fill('region = :home');
  await button(page, 'Add a column rule').click();
  await field(page, 'Field').fill('sales.buyer');
  await check('admin-role');
  await button(page, 'Add a row rule').click();
  await field(page, 'Dataset').last().selectOption('sales');
  await field(page, 'Condition').last().fill('1 = 1');
  await button(page, 'Save').click();
  assert.equal(await field(page, 'Condition').first().evaluate((it) => it.validationMessage), 'sales is given twice.');
  await button(page, 'Remove sales').last().click();
  await save(page, 'branch');
  assert.deepEqual(await definition('roles/branch'), { metrics: ['takings'], rows: { sales: 'region = :home' }, columns: { 'sales.buyer': 'hide' } });

  await page.getByRole('tab', { name: 'Users' }).click();
  await link(page, 'Add a user').click();
  await field(page, 'Name').fill('west');
  await field(page, 'Role').selectOption('branch');
  await field(page, 'home').fill('West');
  await save(page, 'west');
  await button(page, 'Tokens of west').click();
  await field(page, 'What it is for').fill('laptop');
  await button(page, 'Create a token').click();
  const headers = { authorization: `Bearer ${await page.locator('dialog code').textContent()}` };
  assert.equal((await (await fetch(`${server.url}/api/me`, { headers })).json()).name, 'west');
  await page.keyboard.press('Escape');
  await link(page, 'west').click();
  await page.getByText('sales.buyer').waitFor();
  await check('admin-user');
  await button(page, 'View as west').click();
  await page.getByText('You are viewing as west').waitFor();
  assert.deepEqual((await cells(await ask(page, 'takings by region'))).map(([region]) => region), ['West']);
  assert.equal(await link(page, 'Administration').count(), 0);
});

test('an agent is edited while someone else edits it too', async (t) => {
  const { page, check } = await visit(t, server, '/console/admin/agents/edit/default', { expected: [/412/] });
  await field(page, 'Prompt').fill('Be brief.\nSay: "why" # always');
  await button(page, 'Add a word').click();
  await field(page, 'Word').fill('dough');
  await field(page, 'Means').fill('takings');
  await server.api('PATCH', '/api/themes/default', { definition: { title: 'Shop desk' } });
  await button(page, 'Save').click();
  await page.getByRole('alert').getByText('Shop desk').waitFor();
  await check('admin-agent');
  await button(page, 'Put my changes on top').click();
  // A change to something else is no conflict.
  await server.api('POST', '/api/filters', { id: 'small', definition: { where: 'sales.amount < 5' } });
  await save(page, 'default');
  assert.deepEqual(await definition('themes/default'), { title: 'Shop desk', prompt: 'Be brief.\nSay: "why" # always', vocabulary: { dough: 'takings' } });
  await link(page, 'Ask').click();
  assert.equal((await cells(await ask(page, 'dough by region'))).length, 3);
});

test('a correction is approved, a gap is explained, and the audit shows the question', async (t) => {
  const question = (text) => server.api('POST', '/api/chat/query', { question: text });
  await server.api('POST', '/api/feedback', { run_id: (await question('loot by region')).run_id, correction: 'loot means takings' });
  await question('paddy by region');
  const { page, check } = await visit(t, server, '/console/admin/review');
  await button(page, 'Approve').waitFor();
  await check('admin-review');
  await button(page, 'Approve').click();
  await page.getByText('Nothing waits for review').waitFor();
  await page.getByRole('tab', { name: 'Knowledge gaps' }).click();
  await button(page, 'Explain').click();
  await field(page, 'It means').fill('rice');
  await button(page, 'Apply for everyone').click();
  await page.getByText('No gaps are open').waitFor();
  const { status, run_id: run } = await question('loot and paddy by product');
  assert.equal(status, 'answered');

  await link(page, 'Audit').click();
  await page.getByText('loot and paddy by product').waitFor();
  await check('admin-audit');
  await field(page, 'Action').selectOption('question');
  await page.getByRole('searchbox').fill('and paddy');
  await page.locator('table[aria-rowcount="2"]').waitFor();
  await page.getByText('loot and paddy by product').click();
  assert.equal(await link(page, 'Open the run').getAttribute('href'), `/console/runs/${run}`);
  await link(page, 'This run’s entries').click();
  await page.getByRole('cell', { name: 'Query', exact: true }).first().click();
  await page.getByRole('dialog').getByText('SELECT').first().waitFor();
});

test('a model is tested, and its key becomes a secret', async (t) => {
  const provider = createServer(({ headers }, response) => response
    .writeHead(headers.authorization === 'Bearer sk-only-here' ? 200 : 401, { 'content-type': 'application/json' })
    .end(JSON.stringify({ choices: [{ message: { role: 'assistant', content: 'OK' }, finish_reason: 'stop' }] })));
  await once(provider.listen(0, '127.0.0.1'), 'listening');
  t.after(() => provider.close().closeAllConnections());
  const { page, check } = await visit(t, server, '/console/admin/models/new');
  await field(page, 'Name').fill('local');
  await field(page, 'Address').fill(`http://127.0.0.1:${provider.address().port}/v1`);
  await field(page, 'The provider’s name for it').fill('stand-in');
  await field(page, 'API key').fill('sk-only-here');
  await button(page, 'More settings').click();
  await page.getByRole('checkbox', { name: 'Stream replies' }).uncheck();
  await button(page, 'Test the connection').click();
  await page.locator('.notice.tone-good').waitFor();
  await check('admin-model');
  await save(page, 'local');
  assert.doesNotMatch(readFileSync(projectFile, 'utf8'), /sk-only-here/);
  await link(page, 'Secrets').click();
  await page.getByText((await definition('models/local')).key).waitFor();
  await check('admin-secrets');
});

test('the project file shows its mistakes and conflicts, and goes back to a version', async (t) => {
  const { text: before, version } = await server.api('GET', '/api/project/file');
  const { page, check } = await visit(t, server, '/console/admin/project', { expected: [/400|409|412/] });
  const text = page.getByRole('textbox', { name: 'Project file' });
  await text.fill(before.replace('SUM(sales.grains)', 'SUM(sales.grain)'));
  await button(page, 'Save').click();
  await button(page, /^Line \d+/).click();
  assert.match(await text.evaluate((it) => it.value.slice(it.selectionStart, it.selectionEnd)), /^ {2}rice:/);
  await check('admin-project');

  await text.fill(`${before}# mine\n`);
  await server.api('POST', '/api/filters', { id: 'theirs', definition: { where: 'sales.amount > 5' } });
  await button(page, 'Save').click();
  await page.locator('.admin-diff .tone-bad').getByText('theirs').waitFor();
  await agree(page, 'Save over their change');
  await page.getByText('Saved.').waitFor();
  assert.equal(readFileSync(projectFile, 'utf8'), `${before}# mine\n`);

  writeFileSync(projectFile, 'sources: [');
  while (!(await server.api('GET', '/api/project')).problem) await page.waitForTimeout(200);
  await page.getByRole('tab', { name: 'Versions' }).click();
  await page.getByText('does not load').waitFor();
  await link(page, version).click();
  await page.locator('.admin-diff').getByText('# mine').waitFor();
  await check('admin-version');
  await button(page, 'Go back to this version').click();
  await agree(page, 'Go back');
  await button(page, 'Write over it').click();
  await page.getByText('That version is serving again.').waitFor();
  assert.equal(readFileSync(projectFile, 'utf8'), before);
});

test('removing asks first, and is refused while something names the entry', async (t) => {
  const { page } = await visit(t, server, '/console/admin/roles/edit/regional', { expected: [/400|409/] });
  await button(page, 'Remove').click();
  await page.getByRole('alert').getByText(/regional/).waitFor();
  await page.goto('/console/admin/users/edit/east');
  await button(page, 'Remove').click();
  await agree(page, 'Cancel');
  assert.equal((await definition('users/east')).role, 'regional');
  await button(page, 'Remove').click();
  await agree(page, 'Remove');
  await page.getByText('Removed east.').waitFor();
  assert.doesNotMatch(readFileSync(projectFile, 'utf8'), /east:/);
});

test('every other page loads in Chinese', async (t) => {
  const { page, check } = await visit(t, server, '/console/admin', { language: 'zh' });
  const paths = ['sources', 'sources/edit/shop', 'metrics', 'datasets', 'datasets/edit/sales', 'filters', 'filters/new', 'agents', 'models', 'skills',
    'users', 'roles', 'tokens', 'gaps', 'rules', 'memory', 'queries', 'model-calls', 'versions'];
  for (const path of paths) {
    await page.evaluate(async (to) => (await import('/console/files/core/router.js')).navigate(to), `/console/admin/${path}`);
    await page.locator('main :is(.card, .table, .state-title)').first().waitFor();
    await page.locator('.loading').first().waitFor({ state: 'detached' });
    assert.equal(await page.getByRole('alert').count(), 0, path);
    await check(`admin-${path.replaceAll('/', '-')}`);
  }
});
