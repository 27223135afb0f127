// The Ask page on the demo.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { answered, ask, box, button, cells, exported } from './asking.js';
import { PHONE, startServer, visit } from './harness.js';

const server = await startServer();
const marks = (turn) => turn.locator('.mark').allTextContents();
const drawn = (turn) => turn.locator('canvas').first().waitFor();

test('a first visit leads to a first answer, and ECharts waits until a chart needs it', async (t) => {
  const { page, check } = await visit(t, server);
  const example = page.getByRole('list', { name: 'Example questions' }).getByRole('button').first();
  await example.waitFor();
  await check('welcome');
  const turn = await answered(page, () => example.click());
  const figure = await turn.locator('.figure-value').textContent();
  assert.ok((await turn.locator('.sentence').textContent()).includes(figure), figure);
  const loaded = await page.evaluate(() => performance.getEntriesByType('resource').map(({ name }) => name));
  assert.deepEqual(loaded.filter((name) => /echarts|pages\/(?!ask)/.test(name)), []);
  await ask(page, 'GMV and orders last month vs the month before');
  await check('figures');
});

test('ask, follow up, sort, export and come back', async (t) => {
  const { page, check } = await visit(t, server);
  const first = await ask(page, 'GMV by region last month');
  await drawn(first);
  assert.deepEqual(await marks(first), ['GMV metric', 'by region group', 'last month period']);
  await check('bars');
  await button(first, 'SQL and evidence').click();
  assert.match(await first.locator('.code').textContent(), /SELECT[^]*GROUP BY/);
  await first.locator('.evidence').scrollIntoViewIfNeeded();
  await check('evidence');

  const second = await ask(page, 'only Douyin');
  assert.deepEqual(await second.locator('.inherited .badge').allTextContents(), ['GMV', 'by region', 'last month']);
  await cells(second);
  await button(second.locator('thead'), 'region').click();
  const rows = await cells(second);
  assert.deepEqual(rows.map(([region]) => region), ['East', 'North', 'South', 'West']);
  await check('follow-up');

  const { name, content } = await exported(page, second, 'CSV');
  assert.equal(name, 'only Douyin.csv');
  for (const [region, shown] of rows) assert.ok(content.includes(`"${region}",${shown.replace(/,| CNY/g, '')}`), content);

  await page.reload();
  await page.locator('.turn-foot').nth(1).waitFor();
  assert.deepEqual((await cells(page.locator('.turn').last())).sort(), rows);
});

test('a clarification is answered by a button or by typing, and a new question closes it', async (t) => {
  const { page, check } = await visit(t, server);
  const turn = await ask(page, 'Revenue last month');
  await check('clarification');
  await button(turn, /^net revenue/).click();
  assert.match(await turn.locator('.figure').textContent(), /^net revenue/);

  const typed = await ask(page, 'Revenue last year');
  await box(page).fill('1');
  await box(page).press('Enter');
  assert.match(await typed.locator('.figure').textContent(), /^GMV/);
  assert.equal(await page.locator('.turn').count(), 2);

  await ask(page, 'Revenue yesterday');
  await ask(page, 'orders yesterday');
  assert.equal(await page.locator('.choices').count(), 0);
});

test('changing a binding asks again with that span replaced', async (t) => {
  const { page, check } = await visit(t, server);
  let turn = await ask(page, 'monthly GMV by channel last year excluding East');
  const change = async (mark, choice) => {
    await button(turn, mark).click();
    turn = await answered(page, () => button(page.getByRole('dialog'), choice).click());
  };
  await drawn(turn);
  await button(turn, /^GMV metric/).click();
  await button(page.getByRole('dialog'), 'net revenue').waitFor();
  await check('binding');
  await page.keyboard.press('Escape');
  await change(/East filter/, 'South');
  await change(/^monthly/, 'quarterly');
  await change(/^by channel/, 'payment method');
  await change(/^GMV metric/, 'net revenue');
  assert.equal(await turn.locator('h2').textContent(), 'quarterly net revenue by payment method last year excluding South');
  await change(/South filter/, 'Ask without it');
  assert.deepEqual(await marks(turn), ['quarterly group', 'net revenue metric', 'by payment method group', 'last year period']);
  turn = await ask(page, 'orders in 2010');
  await change(/period$/, 'yesterday');
  assert.equal(await turn.locator('h2').textContent(), 'orders yesterday');
});

test('a changed follow-up builds on what the old one did, in Chinese too', async (t) => {
  const { page } = await visit(t, server, '/', { language: 'zh-CN' });
  const first = await ask(page, '上个月各区域的销售额');
  const narrowed = await ask(page, '排除华东');
  await ask(page, '昨天的订单数');
  await button(narrowed, /华东 筛选/).click();
  const changed = await answered(page, () => button(page.getByRole('dialog'), '华南').click());
  assert.deepEqual((await cells(changed)).sort(), (await cells(first)).filter(([region]) => region !== 'South').sort());
});

test('completion takes the keyboard, but never from an input method', async (t) => {
  const { page, check } = await visit(t, server, '/', { language: 'zh-CN' });
  await box(page).pressSequentially('GMV in Douy');
  await page.getByRole('option', { name: /Douyin/ }).waitFor();
  await check('completion');
  await page.keyboard.press('Tab');
  assert.equal(await box(page).inputValue(), 'GMV in Douyin ');

  await box(page).fill('上个月各渠道的');
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('Input.imeSetComposition', { text: 'xiaoshou', selectionStart: 8, selectionEnd: 8 });
  await devtools.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: 'Enter', windowsVirtualKeyCode: 229 });
  await devtools.send('Input.insertText', { text: '销售' });
  await page.getByRole('option', { name: /^销售额/ }).click();
  assert.equal(await page.locator('.turn').count(), 0);
  const turn = await answered(page, () => page.keyboard.type('占比\n'));
  assert.equal(await turn.locator('h2').textContent(), '上个月各渠道的销售额占比');
  await drawn(turn);
  await check('pie');
});

test('attribution, reconciliation and lineage each have their view', async (t) => {
  const { page, check } = await visit(t, server);
  const why = await ask(page, 'Why did GMV drop yesterday?');
  assert.match(await why.locator('.waterfall .fall').first().textContent(), /Douyin × region East-[\d,.]+ CNY/);
  await check('waterfall');
  await why.getByRole('radio', { name: 'Tree' }).click();
  assert.match(await why.locator('.cause-split').last().textContent(), /conversion rate/);
  await check('tree');

  const books = await ask(page, 'Reconcile GMV reports with the order ledger');
  await check('reconciliation');
  const different = button(books, /Different$/);
  await different.click();
  const findings = (await cells(books)).map((row) => row[1]);
  assert.deepEqual(findings, Array(parseInt(await different.textContent())).fill('different'));
  assert.match((await exported(page, books, 'Every difference, as CSV')).content, /missing/);

  const lineage = await ask(page, 'where does GMV come from?');
  assert.match(await lineage.locator('.lineage .facts').textContent(), /SUM\(order_items.line_amount\)/);
  assert.ok(await lineage.locator('.graph-node').count() > 3);
  await check('lineage');
  await button(await ask(page, 'what breaks if I drop ods.trades.is_test?'), 'Enlarge').click();
  await page.getByRole('dialog').locator('.graph-node.selected').waitFor();
  await check('enlarged');
});

test('a refusal can be corrected, and memory gives a word a meaning', async (t) => {
  const { page, check } = await visit(t, server);
  const refused = await ask(page, 'moolah by channel');
  assert.equal(await refused.locator('u').textContent(), 'moolah');
  await refused.getByRole('link', { name: 'See what you can ask about' }).waitFor();
  await check('refusal');
  await button(refused, 'This is wrong').click();
  await page.getByLabel('Correction').fill('moolah means net revenue');
  await check('correction');
  await button(page, 'Send').click();
  await page.getByText('waiting for review').waitFor();
  assert.equal((await server.api('GET', '/api/review')).items[0].lesson.words, 'moolah');
  await page.keyboard.press('Escape');

  await page.getByTitle('Account and settings').click();
  await check('account');
  await button(page, 'Your memory').click();
  await page.getByLabel('New note').fill('dosh means net revenue');
  await button(page, 'Remember').click();
  await button(page, 'Forget this note').waitFor();
  await check('memory');
  await page.keyboard.press('Escape');
  assert.deepEqual(await marks(await ask(page, 'dosh yesterday')), ['net revenue metric', 'yesterday period']);
});

test('an upload is asked about and kept in the workspace, and a chat is renamed and deleted', async (t) => {
  const { page, check } = await visit(t, server);
  const buffer = Buffer.from('team,quota\nRed,10\nBlue,32\n');
  await page.locator('input[type=file]').setInputFiles({ name: 'targets.csv', mimeType: 'text/csv', buffer });
  await button(page, 'targets.csv').waitFor();
  const turn = await ask(page, 'total quota in targets by team');
  assert.deepEqual((await cells(turn)).sort(), [['Blue', '32'], ['Red', '10']]);
  await button(page, 'Workspace').click();
  const drawer = page.getByRole('dialog');
  await button(drawer, /^total quota/).click();
  await drawn(drawer);
  await check('workspace');
  await drawer.getByRole('tab', { name: /Files/ }).click();
  await check('files');
  await button(drawer, 'Remove targets.csv').click();
  await button(page, 'Remove').click();
  await page.getByText('No files in this chat').waitFor();
  await page.keyboard.press('Escape');

  const address = page.url();
  await button(page, /^Actions for “total quota/).click();
  await page.getByRole('menuitem', { name: 'Rename' }).click();
  await page.getByRole('textbox', { name: 'Title' }).fill('Quotas');
  await page.keyboard.press('Enter');
  await page.getByRole('heading', { name: 'Quotas' }).waitFor();
  await button(page, 'Actions for “Quotas”').click();
  await page.getByRole('menuitem', { name: 'Delete' }).click();
  await button(page, 'Delete').click();
  await page.getByText('What would you like to know?').waitFor();

  const later = await visit(t, server, address, { expected: [/404/] });
  await later.page.getByText('There is no such chat').waitFor();
});

test('on a phone nothing is wider than the screen, and the chats are in a menu', async (t) => {
  const { page, check } = await visit(t, server, '/', { viewport: PHONE });
  await drawn(await ask(page, 'Monthly GMV and refund rate'));
  await check('lines');
  await cells(await ask(page, 'GMV by product last month vs the month before'));
  const overflow = await page.evaluate(() =>
    [...document.querySelectorAll('html, .content, .transcript')].map((it) => it.scrollWidth - it.clientWidth));
  assert.deepEqual(overflow, [0, 0, 0]);
  await button(page, 'Menu').click();
  await check('menu');
  await page.getByRole('dialog').getByRole('link', { name: 'New chat' }).click();
  await page.getByText('What would you like to know?').waitFor();
  assert.equal(await page.getByRole('dialog').count(), 0);
});
