// Ask and the inspector with no pointer. Every stop on the way must show that it has the focus.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { answered, box, button } from './asking.js';
import { startServer, visit } from './harness.js';
import { onStep, status } from './inspecting.js';

const server = await startServer();
const MOST_PRESSES = 50;

/** What is wrong with the way that the focus is shown, if anything. It runs in the page. */
function focusFault() {
  const focused = document.activeElement;
  // These show it by a caret or a thicker stroke, and the rest by an outline.
  const shown = focused.matches('[role=listbox]') ? focused.querySelector('[aria-selected=true]') : focused;
  const hasOwnMark = focused.matches('body, textarea, .graph-node');
  const { outlineStyle, opacity } = getComputedStyle(shown);
  const { top, bottom, width } = shown.getBoundingClientRect();
  const isSeen = width > 1 && bottom > 0 && top < innerHeight && opacity !== '0';
  return isSeen && (hasOwnMark || outlineStyle !== 'none') ? '' : `The focus cannot be seen on ${focused.localName} “${focused.ariaLabel ?? focused.textContent}”`;
}

const hasFocus = (target) => target.evaluate((it) => it === document.activeElement);
const focused = (page, target) => target.and(page.locator(':focus')).waitFor();

/**
 * @param {import('playwright-core').Page} page
 * @param {import('playwright-core').Locator} target
 */
async function reach(page, target, key = 'Tab') {
  for (let presses = 0; !(await hasFocus(target)); presses++) {
    assert.ok(presses < MOST_PRESSES, `${key} does not reach ${target}`);
    await page.keyboard.press(key);
    assert.equal(await page.evaluate(focusFault), '');
  }
}

async function use(page, target, key) {
  await reach(page, target, key);
  await page.keyboard.press('Enter');
}

test('ask an example, clarify, sort, export, change a binding and open the workspace', async (t) => {
  const { page } = await visit(t, server);
  await answered(page, () => use(page, page.getByRole('list', { name: 'Example questions' }).getByRole('button').first()));
  await focused(page, box(page));

  const turn = await answered(page, () => page.keyboard.type('Revenue by channel yesterday\n'));
  await use(page, button(turn, /^net revenue/), 'Shift+Tab');
  await turn.locator('canvas').waitFor();
  await focused(page, box(page));

  await reach(page, turn.getByRole('radio', { name: 'Chart' }), 'Shift+Tab');
  await page.keyboard.press('ArrowRight');
  await use(page, button(turn.locator('thead'), 'channel'));
  await turn.locator('th[aria-sort=ascending]').waitFor();
  await use(page, button(turn, 'SQL and evidence'));
  await reach(page, turn.locator('.code pre').first());

  await use(page, button(turn, 'Export'), 'Shift+Tab');
  await focused(page, page.getByRole('menuitem').first());
  const [download] = await Promise.all([page.waitForEvent('download'), use(page, page.getByRole('menuitem', { name: 'CSV' }), 'ArrowDown')]);
  assert.match(download.suggestedFilename(), /\.csv$/);
  await focused(page, button(turn, 'Export'));

  await use(page, button(turn, 'yesterday period'), 'Shift+Tab');
  await page.locator('.rewording input:focus').waitFor();
  const changed = await answered(page, () => page.keyboard.type('in March\n'));
  assert.equal(await changed.locator('h2').textContent(), 'Revenue by channel in March');

  await use(page, button(page, 'Workspace'), 'Shift+Tab');
  await reach(page, page.getByRole('tab', { name: 'Results' }));
  await page.keyboard.press('Escape');
  await focused(page, button(page, 'Workspace'));
});

test('open a run, answer its gate, go through its steps and fork it', async (t) => {
  await server.api('POST', '/api/chat/query', { question: 'Revenue last week' });
  const { page } = await visit(t, server, '/console/runs');
  await use(page, button(page, 'Skip to the content'));
  await use(page, page.getByRole('link', { name: 'Revenue last week' }));
  await use(page, page.locator('.run-banner').getByRole('button').first());
  await status(page, 'Answered');

  await use(page, page.locator('[data-node=plan]'));
  await onStep(page, 'plan');
  await reach(page, page.getByRole('listbox', { name: 'Steps' }));
  await page.keyboard.press('ArrowDown');
  await onStep(page, 'validate');

  // Among the tabs, the arrows choose a tab and leave the step.
  await reach(page, page.getByRole('tab', { name: 'Overview' }));
  await page.keyboard.press('ArrowRight');
  await page.waitForURL(/step=validate&tab=state/);
  const contract = button(page.locator('.run-detail'), /^contract/);
  await use(page, contract);
  assert.equal(await contract.getAttribute('aria-expanded'), 'true');

  await use(page, button(page, 'Show the whole graph'), 'Shift+Tab');
  await use(page, page.getByRole('dialog').locator('[data-node=intent]'));
  await onStep(page, 'intent');
  await focused(page, button(page, 'Show the whole graph'));

  await use(page, button(page, 'Fork from here'));
  await use(page, button(page, 'Fork'));
  await page.getByRole('link', { name: /Forked from .* after intent/ }).waitFor();
});
