// What the tests of the inspector share.

import { button } from './asking.js';

export { button };
export const detail = (page) => page.locator('.run-detail');
export const row = (page, step) => page.locator(`[data-step="${step}"]`);
export const status = (page, name) => page.locator('.run-head').getByRole('status').getByText(name).waitFor();

/** Waits until the step is chosen and its details have come. */
export const onStep = (page, name) => page.locator('.run-detail[aria-busy=false]').getByRole('heading', { name, exact: true, level: 2 }).waitFor();

export async function forkWith(page, edit) {
  await button(page, 'Fork from here').click();
  await page.getByRole('dialog').getByRole('textbox').fill(edit);
  await button(page, 'Fork').click();
}
