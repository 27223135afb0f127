// What the tests of the Ask page share.

import { readFile } from 'node:fs/promises';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { after } from 'node:test';

export const box = (page) => page.getByRole('textbox', { name: /^(Question|问题)$/ });
export const button = (within, name) => within.getByRole('button', { name, exact: typeof name === 'string' });

/** Does something that adds a turn, and gives that turn once it has its reply. */
export async function answered(page, action) {
  const turn = page.locator('.turn').nth(await page.locator('.turn').count());
  await action();
  await turn.locator('.turn-foot').waitFor();
  return turn;
}

export async function send(page, question) {
  await box(page).fill(question);
  await box(page).press('Enter');
}

export async function ask(page, question) {
  await box(page).waitFor();
  return answered(page, () => send(page, question));
}

/** The cells that a turn's table shows. */
export async function cells(turn) {
  for (const tab of await turn.getByRole('radio', { name: /^(Table|表格)$/ }).all()) await tab.click();
  return turn.locator('tbody tr[aria-rowindex]').evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent)));
}

export async function exported(page, turn, format) {
  await button(turn, 'Export').click();
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByRole('menuitem', { name: format, exact: true }).click()]);
  return { name: download.suggestedFilename(), content: await readFile(await download.path(), 'utf8') };
}

export const HOSTILE = ['<img src=x onerror="document.title=1">', '</td><script>document.title=1</script>', '{a|{b}} &amp; ${x}'];

const csv = (rows) => rows.map((row) => row.map((cell) => `"${String(cell).replaceAll('"', '""')}"`).join()).join('\n');
const sales = Array.from({ length: 12_000 }, (_, at) =>
  [at + 1, ['East', 'West', 'North'][at % 3], HOSTILE[(at >> 2) % 3], `Buyer ${at + 1}`, at % 997, at ? 0 : '9007199254740993']);

/** A small shop. The model is optional. */
export const shop = (model) => ({
  'sales.csv': csv([['id', 'region', 'product', 'buyer', 'amount', 'grains'], ...sales]),
  'askgraph.yaml': `
sources: {shop: sales.csv}
datasets:
  sales:
    table: sales
    key: [id]
    fields: {id: {role: id}, region: {}, product: {}, buyer: {}, amount: {role: measure}, grains: {role: measure}}
metrics:
  takings: {expr: SUM(sales.amount), format: {type: amount, unit: k€, scale: 1000, decimals: 3}}
  rice: {expr: SUM(sales.grains), format: integer}
roles:
  regional: {metrics: [takings], rows: {sales: "region = :region"}, explore: approve}
users:
  east: {role: regional, attributes: {region: East}}
${model ? `models:
  stand_in: {url: "${model.url}", model: stand-in, stream: false, tools: native}
agents:
  default: {heavy: stand_in}
  second: {heavy: stand_in}` : ''}
`,
});

export const PARTS = { query: 'What are takings by region?', operations: 'Which questions were slow?' };

/** A model that cuts a request into `PARTS`. After `hold` it waits for `release` before it does. */
export async function slowModel() {
  let released;
  const model = { hold: () => void (released = new Promise((resolve) => (model.release = resolve))) };
  const server = createServer(async (request, response) => {
    const { tools = [], messages } = await json(request);
    const offers = (name) => tools.some((tool) => tool.function.name === name);
    const call = (name, given) => ({ tool_calls: [{ id: name, type: 'function', function: { name, arguments: JSON.stringify(given) } }] });
    let said = { content: ' ' };
    if (offers('route')) {
      await released;
      said = call('route', { tasks: Object.entries(PARTS).map(([expert, words]) => ({ expert, words })) });
    } else if (offers('recent_runs')) {
      said = messages.some(({ role }) => role === 'tool') ? call('finish', { status: 'DONE' }) : call('recent_runs', {});
    }
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify({ choices: [{ message: { role: 'assistant', ...said }, finish_reason: 'stop' }] }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  after(() => server.close().closeAllConnections());
  return Object.assign(model, { url: `http://127.0.0.1:${server.address().port}/v1` });
}
