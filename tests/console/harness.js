// Starts the real server on a scratch home, and visits it in Chromium.

import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { after } from 'node:test';
import axe from 'axe-core';
import { chromium } from 'playwright-core';

const BINARY = process.env.ASKGRAPH_BINARY ?? join(import.meta.dirname, '../../target/debug/askgraph');
const SCREENSHOTS = process.env.SCREENSHOTS;
const DESKTOP = { width: 1360, height: 900 };
export const PHONE = { width: 390, height: 800 };

const cleanups = [];
after(async () => {
  for (const cleanup of cleanups.reverse()) await cleanup();
});

/**
 * Serves the demo, or the project among `files`, which are written to the server's working folder.
 * With `example` it starts that example instead. It stops when the test file ends.
 */
export async function startServer({ files = {}, args = [], env = {}, example } = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'askgraph-console-'));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  const token = 'token-of-the-console-tests';
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('ASKGRAPH_'));
  const options = {
    cwd: folder,
    env: { ...Object.fromEntries(inherited), ASKGRAPH_HOME: join(folder, 'home'), ASKGRAPH_TOKEN: token, TOKEN: token, ...env },
  };
  const [program, ...words] = example ? [join(dirname(BINARY), 'examples', example)] : [BINARY, 'serve', '--listen'];
  const child = spawn(program, [...words, '127.0.0.1:0', ...args], { ...options, stdio: ['ignore', 'pipe', 'inherit'] });
  const exited = once(child, 'exit');
  cleanups.push(async () => {
    child.kill('SIGKILL');
    await exited;
    rmSync(folder, { recursive: true });
  });
  const [line] = await Promise.race([once(createInterface(child.stdout), 'line'), exited]);
  const url = String(line).match(/http:\/\/[\d.:]+/)?.[0];
  assert.ok(url, `The server did not start: ${line}`);

  /** Calls the API as the owner. */
  async function api(method, path, body) {
    const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
    const response = await fetch(url + path, { method, headers, body: body && JSON.stringify(body) });
    const text = await response.text();
    assert.ok(response.ok, `${method} ${path} gave ${response.status}: ${text}`);
    return text ? JSON.parse(text) : null;
  }
  /** Runs the command on the same home. */
  const command = (...words) => execFileSync(BINARY, words, { ...options, encoding: 'utf8' });
  return { url, token, folder, api, command };
}

let launched;
async function launch() {
  const executablePath = execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim();
  const browser = await chromium.launch({ executablePath });
  cleanups.push(() => browser.close());
  return browser;
}

/**
 * Opens `path` in a new profile, signed in with `token` unless that is null. The test fails on any console
 * error but those that match a pattern in `expected`.
 */
export async function visit(test, server, path = '/', { token = server.token, language = 'en', viewport = DESKTOP, expected = [] } = {}) {
  const browser = await (launched ??= launch());
  const context = await browser.newContext({ baseURL: server.url, viewport, locale: language, reducedMotion: 'reduce' });
  context.setDefaultTimeout(Number(process.env.PATIENCE_MS ?? 30_000));
  const page = await context.newPage();
  const problems = [];
  // Chromium reports a violation of the content security policy as a console error.
  page.on('console', (message) => message.type() === 'error' && problems.push(`${message.text()} (${message.location().url})`));
  page.on('pageerror', (error) => problems.push(error.stack));
  page.on('request', (request) => request.url().includes(server.url) || problems.push(`A request to ${request.url()}`));
  test.after(async () => {
    await context.close();
    assert.deepEqual(problems.filter((problem) => !expected.some((pattern) => pattern.test(problem))), []);
  });
  if (token) await context.request.get('/signin', { params: { token }, maxRedirects: 0 });
  await page.goto(path);
  return { page, check: (name) => check(page, name) };
}

/** Fails on a serious finding of axe in either theme, and saves screenshots if they are asked for. */
async function check(page, name) {
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(axe.source);
  for (const colorScheme of ['dark', 'light']) {
    await page.emulateMedia({ colorScheme });
    await settle(page);
    if (SCREENSHOTS) await page.screenshot({ path: join(SCREENSHOTS, `${name}.${colorScheme}.png`) });
    const only = colorScheme === 'dark' ? { runOnly: ['color-contrast'] } : {};
    const { violations } = await page.evaluate((options) => window.axe.run({ resultTypes: ['violations'], preload: false, ...options }), only);
    const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
    const findings = serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
    assert.deepEqual(findings, [], `axe on ${name}, ${colorScheme}:\n${findings.join('\n')}`);
  }
  if (SCREENSHOTS) await saveOtherLooks(page, name);
}

async function saveOtherLooks(page, name) {
  const speak = (chosen) => page.evaluate(async (to) => {
    const { language, setLanguage } = await import('/console/files/core/i18n.js');
    const before = language.value;
    setLanguage(to ?? (before === 'en' ? 'zh' : 'en'));
    return before;
  }, chosen);
  const viewport = page.viewportSize();
  const own = await speak();
  await settle(page);
  await page.screenshot({ path: join(SCREENSHOTS, `${name}.${own === 'en' ? 'zh' : 'en'}.png`) });
  await page.setViewportSize(PHONE);
  await page.emulateMedia({ colorScheme: 'dark' });
  await settle(page);
  await page.screenshot({ path: join(SCREENSHOTS, `${name}.opposite.png`) });
  await page.emulateMedia({ colorScheme: 'light' });
  await speak(own);
  await settle(page);
  await page.screenshot({ path: join(SCREENSHOTS, `${name}.phone.png`) });
  await page.setViewportSize(viewport);
}

const settle = (page) => page.evaluate(async () => {
  await document.fonts.ready;
  for (let frames = 0; frames < 4; frames++) await new Promise(requestAnimationFrame);
});
