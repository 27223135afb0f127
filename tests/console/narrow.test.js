// What must still fit, or stay in reach, on a small laptop and on a phone.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { button } from './asking.js';
import { PHONE, startServer, visit } from './harness.js';

const server = await startServer();
const LAPTOP = { width: 1100, height: 700 };

test('a list needs no scrolling sideways to reach its last column', async (t) => {
  const { page } = await visit(t, server);
  for (const viewport of [LAPTOP, PHONE]) {
    await page.setViewportSize(viewport);
    for (const path of ['catalogue', 'catalogue/datasets/refunds', 'admin/datasets', 'admin/users', 'admin/roles']) {
      await page.goto(`/console/${path}`);
      assert.equal(await page.locator('.table').evaluate((it) => it.scrollWidth - it.clientWidth), 0, `${path} at ${viewport.width}`);
    }
  }
});

test('a dialog from the sidebar outlasts the sidebar, and a toast leaves the menu free', async (t) => {
  const { page } = await visit(t, server);
  await page.getByTitle('Account and settings').click();
  await button(page, 'Your memory').click();
  await page.getByLabel('New note').waitFor();
  await page.setViewportSize(PHONE);
  await button(page.getByRole('dialog'), 'Close').click();

  await page.evaluate(async () => (await import('/console/files/parts/toast.js')).toast('It failed.', 'bad'));
  const [toast, bar] = [await page.locator('.toast').boundingBox(), await page.locator('.topbar').boundingBox()];
  assert.ok(toast.y >= bar.y + bar.height);
});
