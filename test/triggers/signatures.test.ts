import { createHmac } from 'node:crypto';
import Stripe from 'stripe';
import { expect, test } from 'vitest';
import type { Verify } from '../../shared/definition/triggers/webhook.ts';
import { verifyDelivery, visibleHeaders } from '../../shared/triggers/signatures.ts';

const refusal = (cause: string) =>
  expect.objectContaining({ kind: 'unauthenticated', message: expect.stringContaining(cause) });

const received = (headers, body, target = '/') => ({
  publicUrl: 'https://example.com',
  target,
  headers,
  body: Buffer.from(body),
});

// The Standard Webhooks, GitHub, Slack and Twilio inputs are their published examples.
const KEY = 'MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw';
const SENT_MS = 1614265330_000;
const ID = 'msg_p5jXN8AQM9LWM0D4loKWxJek';
const BODY = '{"test": 2432232314}';
const SIGNATURE = 'v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=';

function standard({ secret = `whsec_${KEY}`, now = SENT_MS, body = BODY, headers = {} }) {
  const signed = { 'webhook-id': ID, 'webhook-timestamp': '1614265330', 'webhook-signature': SIGNATURE, ...headers };
  return verifyDelivery({ scheme: 'standard', secret: 'S' }, [secret], received(signed, body), now);
}

test.each([
  {},
  { secret: KEY },
  { now: SENT_MS + 300_000 },
  { headers: { 'webhook-signature': `v1,old v1a,other ${SIGNATURE}` } },
])('standard accepts %j', (change) => {
  expect(() => standard(change)).not.toThrow();
});

test('standard uses a secret that is not base64 as it is', () => {
  const secret = 'not base64: é€';
  const signature = createHmac('sha256', secret).update(`${ID}.1614265330.${BODY}`).digest('base64');
  expect(() => standard({ secret, headers: { 'webhook-signature': `v1,${signature}` } })).not.toThrow();
});

test.each([
  [{ body: `${BODY} ` }, 'does not match'],
  [{ secret: 'whsec_AAAA' }, 'does not match'],
  [{ secret: '' }, 'does not match'],
  [{ headers: { 'webhook-id': 'other' } }, 'does not match'],
  [{ headers: { 'webhook-id': '' } }, 'webhook-id header is missing'],
  [{ headers: { 'webhook-timestamp': '1614265330x' } }, 'not a number'],
  [{ now: SENT_MS + 301_000 }, '5 minutes old'],
  [{ now: SENT_MS - 301_000 }, '5 minutes ahead'],
])('standard refuses %j', (change, cause) => {
  expect(() => standard(change)).toThrow(refusal(cause));
});

const SECRET = "It's a Secret to Everybody";
const HEX = '757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17';
const hello = (verify: Verify, headers: Record<string, string>) =>
  verifyDelivery(verify, [SECRET], received(headers, 'Hello, World!'), 0);
const hmac = { scheme: 'hmac', secret: 'S', header: 'X-Proof', encoding: 'hex', prefix: 'V1=' } as const;

test('github', () => {
  const github = { scheme: 'github', secret: 'S' } as const;
  const headers = { 'x-hub-signature-256': `sha256=${HEX}` };
  expect(() => hello(github, headers)).not.toThrow();
  expect(() => hello(github, { 'x-hub-signature-256': 'sha256=75' })).toThrow(refusal('does not match'));
  expect(() => hello(github, {})).toThrow(refusal('x-hub-signature-256 header is missing'));
});

test('hmac', () => {
  expect(() => hello(hmac, { 'x-proof': `V1=${HEX.toUpperCase()}` })).not.toThrow();
  const base64 = Buffer.from(HEX, 'hex').toString('base64');
  expect(() => hello({ ...hmac, encoding: 'base64', prefix: '' }, { 'x-proof': base64 })).not.toThrow();
  expect(() => hello(hmac, { 'x-proof': HEX })).toThrow(refusal('does not match'));
});

test('stored headers hold no signature or credential', () => {
  const headers = {
    'x-proof': 'a',
    'x-hub-signature': 'b',
    authorization: 'c',
    cookie: 'd',
    'x-api-key': 'e',
    'x-gitlab-token': 'f',
    'x-auth': 'g',
    'x-github-event': 'push',
  };
  expect(visibleHeaders(hmac, headers)).toEqual({ 'x-github-event': 'push' });
});

test('stripe takes any v1 signature, by any secret, for five minutes', () => {
  const header = Stripe.webhooks.generateTestHeaderString({ payload: BODY, secret: 'whsec_new', timestamp: 1000 });
  const stripe =
    (value, seconds = 1000) =>
    () =>
      verifyDelivery(
        { scheme: 'stripe', secret: 'S' },
        ['whsec_old', 'whsec_new'],
        received({ 'stripe-signature': value }, BODY),
        seconds * 1000,
      );
  expect(stripe(header, 1300)).not.toThrow();
  expect(stripe(`${header.replace(',', ',v1=00,')},v0=11`)).not.toThrow();
  expect(stripe(header, 1301)).toThrow(refusal('5 minutes old'));
  expect(stripe(header.replace('v1=', 'v0='))).toThrow(refusal('does not match'));
  expect(stripe(`t=2000,${header}`, 2000)).toThrow(refusal('does not match'));
  expect(stripe(header.replace('t=1000,', ''))).toThrow(refusal('not a number'));
});

test('slack', () => {
  const body =
    'token=xyzz0WbapA4vBCDEFasx0q6G&team_id=T1DC2JH3J&team_domain=testteamnow&channel_id=G8PSS9T3V&channel_name=foobar&user_id=U2CERLKJA&user_name=roadrunner&command=%2Fwebhook-collect&text=&response_url=https%3A%2F%2Fhooks.slack.com%2Fcommands%2FT1DC2JH3J%2F397700885554%2F96rGlfmibIGlgcZRskXaIFfN&trigger_id=398738663015.47445629121.803a0bc887a14d10d2c447fce8b6703c';
  const headers = {
    'x-slack-request-timestamp': '1531420618',
    'x-slack-signature': 'v0=a2114d57b48eac39b9ad189dd8316235a7b4a8d21a10bd27519666489c69b503',
  };
  const slack = (sent, now) => () =>
    verifyDelivery(
      { scheme: 'slack', secret: 'S' },
      ['8f742231b10e8888abcd99yyyzzz85a5'],
      received(headers, sent),
      now,
    );
  expect(slack(body, 1531420618_000)).not.toThrow();
  expect(slack(`${body}&`, 1531420618_000)).toThrow(refusal('does not match'));
  expect(slack(body, 1531420919_000)).toThrow(refusal('5 minutes old'));
});

const CALL = {
  signature: 'L/OH5YylLD5NRKLltdqwSvS0BnU=',
  body: 'To=%2B18005551212&CallSid=CA1234567890ABCDE&Caller=%2B14158675310&Digits=1234&From=%2B14158675310',
};
const OTHER_HOST = { baseUrl: 'https://mycompany.com/' };
const HASHED = {
  ...OTHER_HOST,
  signature: 'a9nBmqA0ju/hNViExpshrM61xv4=',
  type: 'application/json',
  query: 'foo=1&bar=2&bodySHA256=0a1ff7634d9ab3b95db5c9a2dfe9416e41502b283a80c7cf19632632f96e6620',
  body: '{"property": "value", "boolean": true}',
};
const overAddress = (address) => ({
  signature: createHmac('sha1', '12345').update(address).digest('base64'),
  body: '',
});

function twilio({ signature, body, baseUrl, query = 'foo=1&bar=2', type = 'application/x-www-form-urlencoded' }) {
  const delivery = received({ 'x-twilio-signature': signature, 'content-type': type }, body, `/myapp.php?${query}`);
  verifyDelivery({ scheme: 'twilio', secret: 'S', baseUrl }, ['12345'], delivery, 0);
}

test.each([
  CALL,
  HASHED,
  {
    ...OTHER_HOST,
    signature: 'IK+Dwps556ElfBT0I3Rgjkr1wJU=',
    body: 'Sid=CA123&SidAccount=AC123&Digits=5678&Digits=1234&Digits=1234',
  },
  overAddress('https://example.com:443/myapp.php?foo=1&bar=2'),
  { ...overAddress("https://example.com/myapp.php?to=O'Neil"), query: "to=O'Neil" },
])('twilio accepts %j', (delivery) => {
  expect(() => twilio(delivery)).not.toThrow();
});

test.each([
  [{ ...CALL, query: 'bar=2&foo=1' }, 'does not match'],
  [{ ...CALL, ...OTHER_HOST }, 'baseUrl'],
  [{ ...CALL, body: `${CALL.body}&More=1` }, 'does not match'],
  [{ ...HASHED, body: '{}' }, 'bodySHA256'],
  [{ ...overAddress('https://example.com/myapp.php?foo=1&bar=2'), type: 'application/json', body: '{}' }, 'bodySHA256'],
])('twilio refuses %j', (delivery, cause) => {
  expect(() => twilio(delivery)).toThrow(refusal(cause));
});
