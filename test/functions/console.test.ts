import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { SESClient, SendRawEmailCommand } from '@aws-sdk/client-ses';
import { mockClient } from 'aws-sdk-client-mock';
import PostalMime from 'postal-mime';
import { expect, test, vi } from 'vitest';
import { VIC } from '../support/stage.ts';
import { sample } from './lambda.ts';
import { call, register } from './mocked-stage.ts';

// The handler looks for the browser's files beside itself, where only its bundle has them.
vi.mock('../../shared/api/app.ts', async (original) => {
  const { createApp } = await original();
  return { createApp: (backend, _, first) => createApp(backend, 'dist/functions/api/browser', first) };
});
vi.stubEnv('STEPWELL_ORGANIZATION', 'acme');
const ses = mockClient(SESClient).resolves({});

async function request(method, address, { headers, cookies, form } = {}) {
  const event = sample('form');
  const [rawPath, rawQueryString = ''] = address.split('?');
  event.requestContext.http.method = method;
  Object.assign(event.headers, { 'content-type': 'application/x-www-form-urlencoded' }, headers);
  const body = Buffer.from(String(new URLSearchParams(form))).toString('base64');
  const result = await call('api', { ...event, rawPath, rawQueryString, cookies, body });
  const bytes = Buffer.from(result.body, 'base64');
  return { ...result, text: String(result.headers['content-encoding'] === 'gzip' ? gunzipSync(bytes) : bytes) };
}

test('a member signs in through API Gateway, gets the console and its files, and signs out', async () => {
  await register({ idles: { nodes: { end: { type: 'end' } } } }, { mail: { from: 'stepwell@example.com' } });
  const home = (await request('GET', '/console')).headers.location;
  expect(home).toBe('/console/acme');
  expect((await request('GET', home)).text).not.toContain('stepwell console');
  await request('POST', `${home}?sign-in`, { form: { email: VIC } });
  const mail = await PostalMime.parse(ses.commandCalls(SendRawEmailCommand)[0].args[0].input.RawMessage.Data);
  const form = { email: VIC, code: /\d{8}/.exec(mail.text)[0], signIn: 'check' };
  const [cookie] = (await request('POST', `${home}?sign-in`, { form })).cookies;
  expect(cookie).toMatch(
    /^__Host-stepwell-session-acme=[^;]+; Max-Age=43200; Path=\/; HttpOnly; Secure; SameSite=Lax$/,
  );

  const cookies = ['other=1', cookie.split(';')[0]];
  const page = await request('GET', `${home}/runs`, { cookies });
  const [script] = /\/console\/_assets\/[\w-]+\.js/.exec(page.text);
  for (const encoding of ['gzip', undefined]) {
    const { headers, text, isBase64Encoded } = await request('GET', script, {
      headers: { 'accept-encoding': encoding },
    });
    expect([isBase64Encoded, headers['content-encoding']]).toEqual([true, encoding]);
    expect(headers).toMatchObject({
      'content-type': 'text/javascript; charset=utf-8',
      'cache-control': expect.stringContaining('immutable'),
    });
    expect(text === readFileSync(`dist/functions/api/browser${script}`, 'utf8')).toBe(true);
  }

  const signedIn = { cookies, headers: { 'stepwell-organization': 'acme' } };
  expect(JSON.parse((await request('GET', '/v1/me', signedIn)).text)).toMatchObject({ email: VIC, editable: false });
  expect((await request('DELETE', '/v1/session', signedIn)).statusCode).toBe(200);
  expect((await request('GET', '/v1/me', signedIn)).statusCode).toBe(401);
});
