// Results that are large, exact or hostile.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { HOSTILE, ask, button, cells, shop } from './asking.js';
import { startServer, visit } from './harness.js';

const server = await startServer({ files: shop() });

test('text from data and from users stays text, in tooltips too', async (t) => {
  const { page, check } = await visit(t, server);
  const turn = await ask(page, 'takings by product');
  const canvas = turn.locator('canvas');
  const seen = [];
  for (const y of [16, 48, 80]) {
    await canvas.hover({ position: { x: 400, y } });
    await page.waitForFunction((old) => !old.includes(document.querySelector('.plot-tooltip b')?.textContent ?? null), [null, ...seen]);
    seen.push(await page.locator('.plot-tooltip b').textContent());
  }
  assert.deepEqual(seen.sort(), HOSTILE.toSorted());
  await check('hostile');
  assert.deepEqual((await cells(turn)).map(([product]) => product).sort(), HOSTILE.toSorted());
  assert.equal(await (await ask(page, HOSTILE[0])).locator('h2').textContent(), HOSTILE[0]);
  assert.equal(await page.locator('main img, main script').count(), 0);
  assert.match(await page.title(), /askgraph$/);
});

test('the browser itself refuses markup', async (t) => {
  const { page } = await visit(t, server, '/', { expected: [/TrustedHTML/] });
  await page.getByText('What would you like to know?').waitFor();
  await assert.rejects(page.evaluate(() => document.body.setHTMLUnsafe('<b>bold</b>')), /TrustedHTML/);
});

test('figures keep every digit, and follow their formats as the sentence does', async (t) => {
  const { page } = await visit(t, server);
  assert.equal(await (await ask(page, 'total rice')).locator('.figure-value').textContent(), '9,007,199,254,740,993');
  const scaled = await ask(page, 'total takings');
  const shown = await scaled.locator('.figure-value').textContent();
  assert.match(shown, /^5,9\d\d\.\d{3} k€$/);
  assert.ok((await scaled.locator('.sentence').textContent()).includes(shown));

  const results = await page.evaluate(async () => {
    const { compareValues, showValue } = await import('/console/files/core/format.js');
    const { parseJson } = await import('/console/files/core/json.js');
    const [wide, odd, even] = parseJson('[-12345678901234567890.125, 9007199254740993, 9007199254740992]');
    const cases = [[wide, 'amount'], [2.675, 'amount'], [0.1234, 'percent'], [0.00042, 'number'], [1e-7, 'number'], [7, 'number'], [1e21, 'integer']];
    return [...cases.map(([value, type]) => showValue(value, { type })), showValue(2024), compareValues(odd, even), JSON.stringify([odd])];
  });
  assert.deepEqual(results, ['-12,345,678,901,234,567,890.13', '2.68', '12.34%', '0.00042', '0.00000010', '7',
    '1,000,000,000,000,000,000,000', '2024', 1, '[9007199254740993]']);
});

test('of 10,000 rows only those in view are drawn', async (t) => {
  const { page, check } = await visit(t, server);
  const turn = await ask(page, 'takings and rice by buyer and region');
  await turn.getByText('Truncated').waitFor();
  await cells(turn);
  assert.equal(await turn.locator('table').getAttribute('aria-rowcount'), '10001');
  await check('large');

  const { frames, mostRows } = await turn.locator('.table').evaluate(async (table) => {
    const times = [await new Promise(requestAnimationFrame)];
    let most = 0;
    for (let frame = 1; frame <= 120; frame++) {
      table.scrollTop = (table.scrollHeight * frame) / 120;
      times.push(await new Promise(requestAnimationFrame));
      most = Math.max(most, table.querySelectorAll('tr').length);
    }
    return { frames: times.slice(1).map((time, at) => time - times[at]).sort((a, b) => a - b), mostRows: most };
  });
  assert.ok(mostRows < 40, `${mostRows} rows`);
  await turn.locator('tr[aria-rowindex="10001"]').waitFor();

  const sorting = await button(turn.locator('thead'), 'buyer').evaluate(async (heading) => {
    const start = performance.now();
    heading.click();
    await new Promise(requestAnimationFrame);
    return performance.now() - start;
  });
  const numbers = (await cells(turn)).map(([buyer]) => Number(buyer.split(' ')[1]));
  assert.deepEqual(numbers, numbers.toSorted((a, b) => a - b));
  t.diagnostic(`frames: median ${frames[60].toFixed(1)} ms, 95th percentile ${frames[113].toFixed(1)} ms; sorting ${sorting.toFixed(0)} ms; ${mostRows} rows`);
});
