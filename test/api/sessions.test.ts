import { afterAll, beforeAll, expect, it, onTestFinished, vi } from 'vitest';
import { consoleAddress, cookieForTicket } from '../../shared/api/console/ticket.ts';
import { sessionCookie } from '../../shared/api/pages/session-cookie.ts';
import { ROUTES } from '../../shared/api/routes/index.ts';
import { systemClock } from '../../shared/platform/clock.ts';
import { mayActAs } from '../../shared/values/members.ts';
import { markRemoved } from '../../shared/workspace/settings.ts';
import { embeddedHost } from '../support/embedded.ts';
import { formPost, newBrowser } from '../support/oauth-stage.ts';
import { DANA, eventually, KIM, LEE, openStage, VIC } from '../support/stage.ts';

const HOUR_MS = 3_600_000;
const OUTSIDER = 'auditor@elsewhere.example';
const FROM_CONSOLE = { 'stepwell-organization': 'acme', 'sec-fetch-site': 'same-origin' };
const next = { approved: 'end', rejected: 'end', expired: 'end' };
const agents = {
  asks: {
    nodes: { ask: { type: 'approval', approvers: [VIC, OUTSIDER], description: 'Pay?', next }, end: { type: 'end' } },
  },
  guarded: {
    nodes: {
      ask: { type: 'approval', approvers: [KIM], description: 'Pay in secret?', requireSignIn: true, next },
      end: { type: 'end' },
    },
  },
};

let stage;
beforeAll(async () => {
  stage = await openStage(embeddedHost(), { agents });
});
afterAll(() => stage.close());

const cookieOf = async (email, on = stage) =>
  (await sessionCookie(on.host.backend, { organization: 'acme', email })).split(';')[0];

const send = (cookie, method, path, { headers = FROM_CONSOLE, body, on = stage } = {}) =>
  on.host.fetch(path, { method, headers: { cookie, ...headers }, body: body && JSON.stringify(body) });

const statusOf = async (...request) => (await send(...request)).status;

function later(ms) {
  const now = systemClock.now();
  const spy = vi.spyOn(systemClock, 'now').mockReturnValue(now + ms);
  onTestFinished(() => spy.mockRestore());
}

it('signs a viewer in by a mailed code, and comes back to the same address', async () => {
  const [browser, address] = [newBrowser(stage.host.fetch), '/console/acme/runs?agent=asks&status=failed'];
  const action = /action="([^"]+)"/.exec(await (await browser(address)).text())[1].replaceAll('&amp;', '&');
  const post = (fields) => browser(`/console/acme/runs${action}`, formPost({ email: VIC, ...fields }));
  await post();
  const code = await eventually(async () => /\d{8}/.exec((await stage.mails('sign-in code'))[0].text)[0]);
  const { headers } = await post({ code, signIn: 'check' });
  expect(headers.get('location')).toBe(address);
  expect(headers.get('set-cookie')).toMatch(
    /^stepwell-session-acme=[^;]+; Max-Age=43200; Path=\/; HttpOnly; SameSite=Lax$/,
  );
  expect(await (await browser(address)).text()).toContain('id="root"');
  const me = await (await browser('/v1/me', { headers: FROM_CONSOLE })).json();
  expect(me).toEqual({ organization: 'acme', email: VIC, role: 'viewer', editable: false });
});

it('serves the page under a strict policy, with a new nonce each time', async () => {
  const cookie = await cookieOf(VIC);
  const nonces = new Set();
  for (const path of ['/console/acme', '/console/acme/', '/console/acme/runs/run_1']) {
    const response = await send(cookie, 'GET', path);
    const [, nonce] = /property="csp-nonce" nonce="([^"]+)"/.exec(await response.text());
    const policy = response.headers.get('content-security-policy');
    expect(policy).toContain(`default-src 'none'; script-src 'self'; style-src 'self' 'nonce-${nonce}';`);
    expect(policy).toContain("frame-ancestors 'none'");
    expect(response.headers.get('cache-control')).toBe('no-store');
    nonces.add(nonce);
  }
  expect(nonces.size).toBe(3);
  expect((await stage.host.fetch('/console')).headers.get('location')).toBe('/console/acme');
});

it.each(['nobody', '_assets/gone.js', '_assets/..%2Findex.html', '_assets/..%5C..%5Cpage.js'])(
  'has nothing at /console/%s',
  async (rest) => {
    expect((await stage.host.fetch(`/console/${rest}`)).status).toBe(404);
  },
);

it('holds a session to its role on every route, and refuses it from any other origin', async () => {
  const cookie = await cookieOf(VIC);
  for (const { method, path, access } of ROUTES.filter((route) => route.path.startsWith('/v1/'))) {
    const address = `${path.replace(/\{\w+\}/g, 'x')}?organization=acme`;
    const attempt = (headers) => statusOf(cookie, method.toUpperCase(), address, { headers });
    if (access !== 'named' && !mayActAs('viewer', access))
      expect([403, 404], path).toContain(await attempt(FROM_CONSOLE));
    for (const site of ['same-site', 'cross-site', 'none'])
      expect(await attempt({ ...FROM_CONSOLE, 'sec-fetch-site': site }), path).toBe(403);
    expect(await attempt({ 'stepwell-organization': 'acme', origin: 'http://127.0.0.1:9' }), path).toBe(403);
    expect(await attempt({}), path).toBe(method === 'get' ? 403 : 401);
    if (method !== 'get') expect(await attempt({ 'sec-fetch-site': 'same-origin' }), path).toBe(401);
  }
  expect(await statusOf(cookie, 'GET', '/v1/keys')).toBe(403);
  expect(
    await statusOf(cookie, 'GET', '/v1/me?organization=acme', { headers: { 'sec-fetch-site': 'same-origin' } }),
  ).toBe(200);
});

it('is no way round a key, to /mcp, or to what only the host may do', async () => {
  const cookie = await cookieOf(DANA);
  expect(await statusOf(cookie, 'GET', '/v1/me', { headers: { ...FROM_CONSOLE, authorization: 'Bearer wrong' } })).toBe(
    401,
  );
  const viewers = { ...FROM_CONSOLE, authorization: `Bearer ${await stage.keyOf(VIC)}` };
  expect(await statusOf(cookie, 'GET', '/v1/keys', { headers: viewers })).toBe(403);
  expect(await statusOf(cookie, 'POST', '/mcp')).toBe(401);
  expect(await (await send(cookie, 'POST', '/v1/agents/asks/mail')).text()).toContain('only on the embedded host');
});

it('records a view and a vote as made in the console, and nothing for a link from elsewhere', async () => {
  const [cookie, wait] = [await cookieOf(VIC), `/v1/waits/${(await stage.run('asks')).waits[0].id}`];
  const seen = async () =>
    (await stage.admin('GET', wait)).body.history
      .filter(({ by }) => by === VIC)
      .map(({ event, via }) => `${event} ${via}`);
  await send(cookie, 'GET', `${wait}?organization=acme`, { headers: { 'sec-fetch-site': 'cross-site' } });
  expect(await statusOf(await cookieOf(DANA), 'POST', `${wait}/approve`)).toBe(403);
  expect(await seen()).toEqual([]);
  await send(cookie, 'GET', wait);
  expect(await statusOf(cookie, 'POST', `${wait}/approve`)).toBe(200);
  expect((await seen()).sort()).toEqual(['viewed console', 'voted console']);
  expect((await stage.admin('GET', '/v1/audit?kind=decision')).body.items).toMatchObject([
    { by: VIC, via: 'console', keyId: null },
  ]);
});

it('refuses an approver who is no member, a changed cookie and one of another organization', async () => {
  const [outsider, own] = [await cookieOf(OUTSIDER), await cookieOf(VIC)];
  const renamed = own.replace(Buffer.from(VIC).toString('base64url'), Buffer.from(DANA).toString('base64url'));
  const rivals = await sessionCookie(stage.host.backend, { organization: 'rival', email: DANA });
  for (const cookie of [outsider, renamed, rivals.split(';')[0].replace('rival', 'acme'), '']) {
    expect(await statusOf(cookie, 'GET', '/v1/waits?mine=true')).toBe(401);
    expect(await (await send(cookie, 'GET', '/console/acme')).text()).toContain('Email me a code');
  }
  expect(await statusOf(own, 'GET', '/v1/me', { headers: { 'stepwell-organization': 'a#b; c' } })).toBe(401);
});

it('ends a session for every copy of its cookie, and no other, and after twelve hours', async () => {
  const [first, second] = [await cookieOf(LEE), await cookieOf(LEE)];
  expect(await statusOf(first, 'DELETE', '/v1/session')).toBe(200);
  expect([await statusOf(first, 'GET', '/v1/me'), await statusOf(second, 'GET', '/v1/me')]).toEqual([401, 200]);
  later(11 * HOUR_MS);
  expect([await statusOf(first, 'GET', '/v1/me'), await statusOf(second, 'GET', '/v1/me')]).toEqual([401, 200]);
  later(HOUR_MS);
  expect(await statusOf(second, 'GET', '/v1/me')).toBe(401);
});

it('serves a link that requires a sign-in for the first hour only', async () => {
  await stage.run('guarded');
  const [cookie, link] = [await cookieOf(KIM), await stage.linkOf('/approve/', KIM)];
  const pageAt = async (path, given = cookie) => (await send(given, 'GET', path)).text();
  expect(await pageAt(link)).toContain('Pay in secret?');
  later(HOUR_MS);
  for (const path of [link, `${link}/inbox`]) expect(await pageAt(path)).toContain('Email me a code');
  const post = formPost({ decision: 'approve' });
  const refused = await stage.host.fetch(link, { ...post, headers: { ...post.headers, cookie } });
  expect(await refused.text()).toContain('Nothing was decided');
  expect(await statusOf(cookie, 'GET', '/v1/me')).toBe(200);
  expect(await pageAt(link, await cookieOf(KIM))).toContain('Pay in secret?');
});

it('leads from a ticket to an address with any letters in it', async () => {
  const { search } = new URL(await consoleAddress(stage.host.backend, 'acme'));
  const response = await stage.host.fetch(`/console/acme/agents/%E2%82%AC${search}`);
  expect(response.headers.get('location')).toBe('/console/acme/agents/%E2%82%AC');
});

it('follows at once a change of role, and the removal of a member or their organization', async () => {
  const on = await openStage(embeddedHost(), { agents });
  onTestFinished(() => on.close());
  const [dana, lee] = [await cookieOf(DANA, on), await cookieOf(LEE, on)];
  await on.change({
    config: {
      members: [
        { email: KIM, role: 'owner' },
        { email: DANA, role: 'viewer' },
      ],
    },
  });
  expect(await statusOf(lee, 'GET', '/v1/me', { on })).toBe(401);
  expect([await statusOf(dana, 'GET', '/v1/me', { on }), await statusOf(dana, 'GET', '/v1/keys', { on })]).toEqual([
    200, 403,
  ]);
  await markRemoved(on.host.backend, 'acme');
  for (const path of ['/v1/me', '/console/acme']) expect(await statusOf(dana, 'GET', path, { on })).toBe(403);
});

it('takes a ticket once, for ten minutes, and only on the embedded host', async () => {
  const { backend, fetch } = stage.host;
  const [used, late] = [await consoleAddress(backend, 'acme'), await consoleAddress(backend, 'acme')];
  const ticket = new URL(used).searchParams.get('ticket');
  expect(await cookieForTicket({ ...backend, soleProcess: undefined }, 'acme', ticket)).toBeUndefined();
  const browser = newBrowser(fetch);
  expect((await browser(used)).headers.get('location')).toBe('/console/acme');
  expect((await (await browser('/v1/me', { headers: FROM_CONSOLE })).json()).email).toBe(DANA);
  expect((await browser(used)).status).toBe(303);
  expect(await (await fetch(used)).text()).toContain('was used or has expired');
  later(600_000);
  expect((await fetch(late)).status).toBe(403);
});
