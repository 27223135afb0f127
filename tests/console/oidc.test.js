// Signing in at an issuer, which is a stand-in on another site of this machine.

import assert from 'node:assert/strict';
import { generateKeyPairSync, sign } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { after, test } from 'node:test';
import { box, shop } from './asking.js';
import { startServer, visit } from './harness.js';

const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
const encode = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');

const stub = createServer(async (request, response) => {
  const { pathname, searchParams: asked } = new URL(request.url, issuer);
  const give = (body) => response.setHeader('content-type', 'application/json').end(JSON.stringify(body));
  if (pathname === '/authorize') {
    const back = (outcome) => `${asked.get('redirect_uri')}?${new URLSearchParams({ state: asked.get('state'), ...outcome })}`;
    const as = (groups) => back({ code: JSON.stringify({ sub: groups, groups, nonce: asked.get('nonce') }) });
    response.setHeader('content-type', 'text/html');
    response.end(`<a href="${as('sales')}">Sales</a> <a href="${as('guests')}">Guest</a> <a href="${back({ error: 'access_denied' })}">Cancel</a>`);
  } else if (pathname === '/token') {
    const claims = JSON.parse(new URLSearchParams(await text(request)).get('code'));
    const signed = `${encode({ alg: 'RS256' })}.${encode({ ...claims, iss: issuer, aud: 'console', exp: Math.round(Date.now() / 1000) + 300, region: 'East' })}`;
    give({ id_token: `${signed}.${sign('sha256', Buffer.from(signed), privateKey).toString('base64url')}` });
  } else if (pathname === '/keys') {
    give({ keys: [publicKey.export({ format: 'jwk' })] });
  } else {
    give({ issuer, jwks_uri: `${issuer}/keys`, authorization_endpoint: `${issuer}/authorize`, token_endpoint: `${issuer}/token` });
  }
});
await once(stub.listen(0, '127.0.0.1'), 'listening');
after(() => stub.close().closeAllConnections());
const issuer = `http://localhost:${stub.address().port}`;

const files = shop();
files['askgraph.yaml'] += `
sign_in:
  oidc: {issuer: "${issuer}", client_id: console, roles: {regional: {groups: sales}}, attributes: {region: region}}
`;
const server = await startServer({ files });

test('a refusal is told on the sign-in page, and signing in leads to the address that was asked for', async (t) => {
  const expected = [/status of 40[13]/, new RegExp(`^A request to ${issuer}`)];
  const { page, check } = await visit(t, server, '/console/ask?q=total+takings', { token: null, expected });
  const signIn = async (choice) => {
    await page.getByRole('link', { name: 'Sign in with your company account' }).click();
    await page.getByRole('link', { name: choice }).click();
  };
  await signIn('Cancel');
  await page.getByRole('alert').getByText('That sign-in was refused').waitFor();
  await signIn('Guest');
  await page.getByRole('alert').getByText('has no role in this project').waitFor();
  await check('oidc');
  await signIn('Sales');
  assert.equal(await box(page).inputValue(), 'total takings');
  await box(page).press('Enter');
  await page.getByText('Restricted', { exact: true }).waitFor();
});
