// Signing in, and what a restricted user sees.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { answered, ask, button, cells, shop } from './asking.js';
import { startServer, visit } from './harness.js';
import { status } from './inspecting.js';

const server = await startServer({ files: shop() });
const { token } = await server.api('POST', '/api/tokens', { user: 'east', name: 'browser' });

test('signing in keeps the address, and signing out ends the session', async (t) => {
  const { page, check } = await visit(t, server, '/console/ask?q=total+takings', { token: null, expected: [/401/] });
  await page.getByLabel('Token').fill('wrong');
  await page.keyboard.press('Enter');
  await page.getByRole('alert').waitFor();
  await check('sign-in');
  await page.getByLabel('Token').fill(token);
  await page.keyboard.press('Enter');
  assert.equal(await page.getByRole('textbox', { name: 'Question' }).inputValue(), 'total takings');

  await page.getByTitle('Account and settings').click();
  await page.getByRole('radio', { name: 'Dark' }).click();
  await page.getByRole('radio', { name: '中文' }).click();
  await button(page, '退出登录').click();
  await page.getByRole('heading', { name: '登录 askgraph' }).waitFor();
  assert.equal(await page.evaluate(() => getComputedStyle(document.body).colorScheme), 'dark');
});

test('a restricted user gets their own rows, a label, and no administrator’s page', async (t) => {
  const { page, check } = await visit(t, server, '/', { token });
  const turn = await ask(page, 'takings by region');
  assert.deepEqual((await cells(turn)).map(([region]) => region), ['East']);
  await turn.getByText('Restricted', { exact: true }).waitFor();
  const refused = await ask(page, 'total rice');
  assert.equal(await refused.locator('.declined').count(), 1);
  assert.doesNotMatch(await refused.textContent(), /9,007/);
  await turn.scrollIntoViewIfNeeded();
  await check('restricted');

  const closed = await page.evaluate(async () =>
    (await import('/console/files/pages.js')).pages.filter(({ admin }) => admin).map(({ id }) => id));
  for (const id of [...closed, 'nowhere']) {
    await page.goto(`/console/${id}`);
    await page.getByText('There is no such page').waitFor();
    assert.equal(await page.locator(`nav a[href="/console/${id}"]`).count(), 0);
  }
});

test('SQL waits until an administrator approves it in another browser', async (t) => {
  const { page, check } = await visit(t, server, '/', { token });
  await button(page, 'Write SQL').click();
  await page.getByRole('textbox', { name: 'SQL' }).fill('SELECT region, COUNT(*) AS n FROM sales GROUP BY region');
  await check('sql');
  const turn = await answered(page, () => button(page, 'Run').click());
  await button(turn, 'Copy a link for an administrator').waitFor();
  assert.equal(await button(turn, /^Run it/).count(), 0);

  const { runs: [run] } = await server.api('GET', '/api/runs?status=paused');
  const admin = await visit(t, server, `/console/ask/run/${run.id}`);
  await admin.page.getByRole('heading', { name: 'Asked by east' }).waitFor();
  await admin.check('approval');
  await button(admin.page, /^Run it/).click();
  await turn.locator('table').waitFor();
  assert.deepEqual(await cells(turn), [['East', '4000']]);
  await turn.getByText('Exploratory', { exact: true }).waitFor();
});

test('the inspector shows waiting SQL to both, and lets only an administrator decide', async (t) => {
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
  const body = JSON.stringify({ sql: 'SELECT region, COUNT(*) AS n FROM sales GROUP BY region' });
  const submit = async () => `/console/runs/${(await (await fetch(`${server.url}/api/chat/sql`, { method: 'POST', headers, body })).json()).run_id}`;
  const address = await submit();
  const asker = await visit(t, server, address, { token });
  await asker.page.locator('.run-banner').getByText('COUNT').waitFor();
  assert.equal(await button(asker.page, /^Run it/).count(), 0);

  const { page, check } = await visit(t, server, address);
  await button(page, /^Run it/).waitFor();
  await check('run-approval');
  await button(page, /^Run it/).click();
  await status(page, 'Answered');
  await status(asker.page, 'Answered');
  await page.goto(await submit());
  await button(page, 'Do not run it').click();
  await status(page, 'Refused');
});

test('an administrator views as a user until they stop', async (t) => {
  const { page, check } = await visit(t, server);
  await page.getByText('What would you like to know?').waitFor();
  await page.evaluate(async () => void setTimeout((await import('/console/files/core/session.js')).viewAs, 0, 'east'));
  await page.getByText('You are viewing as east').waitFor();
  assert.equal((await cells(await ask(page, 'takings by region'))).length, 1);
  await check('viewing-as');
  await button(page, 'Stop').click();
  await page.getByText('Administrator', { exact: true }).waitFor();
  assert.equal((await cells(await ask(page, 'takings by region'))).length, 3);
});

test('a user makes an API token and revokes it', async (t) => {
  const { page, check } = await visit(t, server, '/', { token });
  await page.getByTitle('Account and settings').click();
  await button(page, 'API tokens').click();
  await page.getByLabel('What it is for').fill('notebook');
  await button(page, 'Create a token').click();
  const headers = { authorization: `Bearer ${await page.locator('dialog code').textContent()}` };
  assert.equal((await (await fetch(`${server.url}/api/me`, { headers })).json()).name, 'east');
  const listed = page.getByRole('listitem').filter({ hasText: 'notebook' });
  await listed.waitFor();
  await check('tokens');
  await button(listed, 'Revoke').click();
  await button(page.getByRole('dialog', { name: /^Revoke/ }), 'Revoke').click();
  await listed.waitFor({ state: 'detached' });
  assert.equal((await fetch(`${server.url}/api/me`, { headers })).status, 401);
});
