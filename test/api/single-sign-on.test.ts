import { afterAll, beforeAll, beforeEach, expect, it } from 'vitest';
import { embeddedHost } from '../support/embedded.ts';
import { CLIENT, startProvider } from '../support/identity-provider.ts';
import { LEE, openStage, VIC } from '../support/stage.ts';

const FORM = '/forms/acme/claim';
let provider;
let stage;

beforeAll(async () => {
  provider = await startProvider();
  const trigger = { type: 'form', fields: { amount: { type: 'number' } } };
  stage = await openStage(embeddedHost(), {
    config: { signIn: { oidc: { issuer: provider.url, clientId: CLIENT.id, clientSecret: { secret: 'OIDC' } } } },
    secrets: { OIDC: CLIENT.secret },
    agents: { claim: { trigger, nodes: { done: { type: 'end' } } } },
  });
});
beforeEach(() => {
  provider.person = { email: LEE, email_verified: true };
});
afterAll(() => Promise.all([stage?.close(), provider.close()]));

/** A browser that has left the form for the provider, and holds the address that leads back. */
async function leave(page = FORM) {
  const jar = [];
  async function visit(path) {
    const response = await stage.host.fetch(path, { headers: { cookie: jar.join('; ') } });
    jar.push(...response.headers.getSetCookie().map((cookie) => cookie.split(';')[0]));
    return response;
  }
  async function follow(path) {
    const response = await visit(path);
    return response.status === 303 ? follow(response.headers.get('location')) : response;
  }
  const [, link] = /<a href="([^"]+)">Sign in with/.exec(await (await visit(page)).text());
  const back = await provider.grant((await visit(link)).headers.get('location'));
  return { back, visit, follow, signedIn: async () => (await (await visit(FORM)).text()).includes('name="amount"') };
}

async function expectRefused(browser, path, text) {
  const response = await browser.follow(path);
  expect([response.status, await response.text()]).toEqual([403, expect.stringContaining(text)]);
  expect(await browser.signedIn()).toBe(false);
}

it('signs a member in, leads back to the page, and keeps no token', async () => {
  provider.person.email = 'Lee@Example.com';
  const browser = await leave();
  expect(await browser.signedIn()).toBe(false);
  expect(await (await browser.follow(browser.back)).text()).toContain('name="amount"');
  expect((await browser.follow(browser.back)).status).toBe(403);
  const kept = Object.values(stage.host.traces()).join();
  const state = new URL(browser.back, provider.url).searchParams.get('state');
  expect([...provider.issued, CLIENT.secret, state].filter((secret) => kept.includes(secret))).toEqual([]);
});

it('leads back to a page of the console, with its query', async () => {
  const page = '/console/acme/agents/claim/edit?node=bills%5B3%5D&tab=a+b';
  const { back, visit } = await leave(page);
  const finish = (await visit(back)).headers.get('location');
  expect((await visit(finish)).headers.get('location')).toBe(page);
  expect(await (await visit(page)).text()).toContain('id="root"');
});

it('refuses a forged state, and either leg in another browser', async () => {
  const [mine, other] = [await leave(), await leave()];
  await expectRefused(mine, mine.back.replace(/state=\w+/, `state=${'0'.repeat(64)}`), 'another browser');
  await expectRefused(other, mine.back, 'another browser');
  expect((await stage.host.fetch(mine.back)).status).toBe(403);
  await expectRefused(other, (await mine.visit(mine.back)).headers.get('location'), 'another browser');
});

it.each([
  ['an unverified address', { email_verified: false }, 'not verified'],
  ['an address that nobody vouches for', { email_verified: undefined }, 'not verified'],
  ['someone who is not a member', { email: 'eve@example.com' }, 'not a member'],
  ['a token with another nonce', { nonce: 'other' }, 'sign-on failed'],
  ['a token for another client', { aud: 'other' }, 'sign-on failed'],
  ['a token of another issuer', { iss: 'https://other.example.com' }, 'sign-on failed'],
  ['an expired token', { exp: 1 }, 'sign-on failed'],
])('refuses %s', async (_, claims, text) => {
  Object.assign(provider.person, claims);
  const browser = await leave();
  await expectRefused(browser, browser.back, text);
});

it('asks UserInfo for an address that the ID token leaves out', async () => {
  provider.person = { email: LEE };
  provider.service.once('beforeUserinfo', ({ body }) => Object.assign(body, { email: LEE, email_verified: true }));
  const browser = await leave();
  await browser.follow(browser.back);
  expect(await browser.signedIn()).toBe(true);
});

it('gives a viewer no more than their role allows', async () => {
  provider.person.email = VIC;
  const browser = await leave();
  expect((await browser.follow(browser.back)).status).toBe(200);
  expect(await browser.signedIn()).toBe(false);
});

it.each(['//example.com', '/\\example.com', 'https://example.com/'])('does not lead back to %s', async (back) => {
  expect((await stage.host.fetch(`/sign-in/acme?back=${encodeURIComponent(back)}`)).status).toBe(400);
});
