import { afterAll, beforeAll, beforeEach, expect, it } from 'vitest';
import { createApp } from '../../../shared/api/app.ts';
import { oauthVendorOf } from '../../../shared/connectors/credentials/authorization.ts';
import { accessToken } from '../../../shared/connectors/credentials/tokens.ts';
import { stringifyJson } from '../../../shared/values/json.ts';
import { overwrite, read } from '../../../shared/workspace/records.ts';
import { readCurrentConfig } from '../../../shared/workspace/settings.ts';
import { TICKET_MS } from '../../../shared/workspace/tickets.ts';
import { tokenKey } from '../../../shared/workspace/token-keys.ts';
import { embeddedHost } from '../../support/embedded.ts';
import { CLIENT } from '../../support/identity-provider.ts';
import { callOf, formPost, newBrowser, openOAuthStage, vendorLinkIn } from '../../support/oauth-stage.ts';
import { DANA, KIM, LEE, VIC } from '../../support/stage.ts';

const SHARED = { organization: 'acme', connection: 'shared', member: undefined };
let stage;
let provider;

beforeAll(async () => {
  const items = Array.from({ length: 20 }, (_, index) => index);
  const each = { type: 'forEach', items, concurrency: 20, start: 'call', nodes: { call: callOf('shared') } };
  const hook = (runAs) => ({
    trigger: { type: 'webhook', verify: { scheme: 'standard', secret: 'HOOK_SECRET' }, runAs },
    nodes: { call: callOf('own') },
  });
  const next = { approved: 'end', rejected: 'end', expired: 'end' };
  const gate = {
    nodes: { ask: { type: 'approval', approvers: [VIC], description: 'Go on?', next }, end: { type: 'end' } },
  };
  stage = await openOAuthStage(embeddedHost(), { gate, twenty: { nodes: { each } }, lee: hook(LEE), nobody: hook() });
  provider = stage.provider;
});
beforeEach(async () => {
  await stage.api('DELETE', '/v1/connections/shared/tokens');
  provider.refreshes = 0;
});
afterAll(() => stage?.close());

const stored = async (holder = SHARED) => (await read(stage.host.backend.table, tokenKey(holder)))?.value;
const whose = (run) => run.output?.body.email ?? run.error.code;
const listed = async (as) =>
  (await stage.api('GET', '/v1/connections', undefined, { as })).body.items.map((each) =>
    [each.name, each.member, each.status].join(' '),
  );
const later = (ms) => Object.create(stage.host.backend, { clock: { value: { now: () => Date.now() + ms } } });
const vendor = async () => oauthVendorOf(await readCurrentConfig(stage.host.backend, 'acme'), 'shared');

it('connects and disconnects, and audits both', async () => {
  expect(whose(await stage.run('shared'))).toBe('not_connected');
  expect((await stage.connect('shared')).status).toBe(200);
  expect(whose(await stage.run('shared', {}, { as: LEE }))).toBe(DANA);
  await stage.api('DELETE', '/v1/connections/shared/tokens');
  expect(whose(await stage.run('shared'))).toBe('not_connected');
  expect((await stage.api('GET', '/v1/audit?kind=connection')).body.items.slice(0, 2)).toMatchObject([
    { action: 'connection.disconnected', target: 'shared', by: DANA },
    { action: 'connection.connected', target: 'shared', by: DANA },
  ]);
});

it('refuses a state that is forged, misplaced, expired or replayed', async () => {
  const back = await stage.granted('shared');
  const forged = back.replace(/state=\w+/, `state=${'0'.repeat(64)}`);
  for (const path of [forged, back.replace('/shared', '/own'), back.replace('/acme', '/other'), back.split('?')[0]])
    expect((await stage.browserOf()(path)).status).toBe(403);
  expect((await stage.browserOf()(back, { through: createApp(later(TICKET_MS), '').request })).status).toBe(403);
  expect(await stored()).toBeUndefined();
  expect(stage.host.traces().records).not.toContain(/state=(\w+)/.exec(back)[1]);
  const answers = await Promise.all([1, 2, 3].map(() => stage.browserOf()(back)));
  expect(answers.map(({ status }) => status).sort()).toEqual([200, 403, 403]);
});

it("gives a member nothing for passing Stepwell's address to a colleague", async () => {
  await stage.sentOn('own', LEE);
  const path = await stage.invited('own', VIC);
  expect(await (await newBrowser(stage.host.fetch)(path)).text()).toContain('Email me a code');
  const colleague = await stage.browserOf(LEE)(path);
  expect([colleague.status, await vendorLinkIn(colleague)]).toEqual([403, undefined]);
  await stage.signIn(path, VIC);
  const own = await stage.browserOf(VIC)(path);
  expect(own.headers.get('refresh')).toBe(`0; url=${await vendorLinkIn(own)}`);
  expect((await stage.browserOf(VIC)(path)).status).toBe(403);
});

it("gives a member nothing for passing the vendor's address to a colleague", async () => {
  await stage.sentOn('own', LEE);
  const address = await stage.sentOn('own', VIC);
  provider.person = { email: LEE };
  const back = await provider.grant(address);
  for (const browser of [stage.browserOf(LEE), newBrowser(stage.host.fetch)])
    expect((await browser(back)).status).toBe(403);
  expect(await stored({ ...SHARED, connection: 'own', member: VIC })).toBeUndefined();
});

it('lets no other site sign a browser in, at a connect address or an approval link', async () => {
  await stage.start('gate');
  const post = formPost({ email: VIC, signIn: 'send' }, { 'sec-fetch-site': 'cross-site' });
  for (const path of [await stage.invited('own', VIC), `${await stage.linkOf('Go on?', VIC)}/inbox`])
    expect(await (await stage.host.fetch(path, post)).text()).toContain('sent from another site');
});

it("asks the host's own caller for a click and no sign-in, and holds them to one browser", async () => {
  const { body } = await stage.admin('POST', '/v1/connections/shared/authorizations');
  const browser = newBrowser(stage.host.fetch);
  const opened = await browser(new URL(body.url).pathname);
  expect(opened.headers.get('refresh')).toBeNull();
  const back = await provider.grant(await vendorLinkIn(opened));
  expect([(await stage.host.fetch(back)).status, (await browser(back)).status]).toEqual([403, 200]);
});

it("stores nothing for a denial, or for another flow's code", async () => {
  const denied = (await stage.granted('shared')).replace(/code=[^&]+/, 'error=%3Cb%3Eaccess_denied');
  expect(await (await stage.browserOf()(denied)).text()).toContain('not granted (&lt;b&gt;access_denied)');
  const [mine, other] = [await stage.granted('shared'), await stage.granted('shared')];
  expect((await stage.browserOf()(mine.replace(/code=[^&]+/, /code=[^&]+/.exec(other)[0]))).status).toBe(502);
  expect(await stored()).toBeUndefined();
});

it('gives twenty items that meet a dead token one refresh', async () => {
  await stage.connect('shared');
  const { connectedAt } = await stored();
  provider.access.clear();
  expect((await stage.run('twenty')).output.map(({ body }) => body.email)).toEqual(Array(20).fill(DANA));
  expect([provider.refreshes, (await stored()).connectedAt]).toEqual([1, connectedAt]);
});

it('renews a token once when its time is up', async () => {
  await stage.connect('shared');
  const [backend, settings] = [later(3_600_000), await vendor()];
  const tokens = await Promise.all(Array.from({ length: 20 }, () => accessToken(backend, SHARED, settings)));
  expect([provider.refreshes, ...new Set(tokens)]).toEqual([1, provider.issued.at(-2)]);
});

it('overwrites nothing when a revoked grant fails to refresh', async () => {
  await stage.connect('shared');
  const before = await stored();
  provider.access.clear();
  provider.refresh.clear();
  const { error } = await stage.run('shared');
  expect(error).toMatchObject({ code: 'token_refused', message: expect.stringContaining('stepwell connect shared') });
  expect(await stored()).toEqual(before);
  await stage.connect('shared');
  expect(whose(await stage.run('shared'))).toBe(DANA);
});

it.each([{ organization: 'other' }, { connection: 'other' }, { member: 'other@example.com' }])(
  'does not open a sealed token under %o',
  async (change) => {
    await stage.connect('shared');
    const { backend } = stage.host;
    const moved = { ...SHARED, ...change };
    await backend.table.write([overwrite(tokenKey(moved), await stored())]);
    await expect(accessToken(backend, SHARED, await vendor())).resolves.toBe(provider.issued.at(-2));
    await expect(accessToken(backend, moved, await vendor())).rejects.toThrow();
  },
);

it("uses the actor's or the runAs member's account, and never another's", async () => {
  for (const member of [LEE, KIM]) await stage.connect('own', member);
  const runs = await Promise.all([LEE, KIM, DANA].map((as) => stage.run('own', {}, { as })));
  for (const agent of ['lee', 'nobody']) runs.push(await stage.settled((await stage.deliver(agent, '{}')).body.runId));
  expect(runs.map(whose)).toEqual([LEE, KIM, 'not_connected', LEE, 'not_connected']);
});

it('lets a member see and manage only their own', async () => {
  await stage.connect('own', LEE);
  expect(await listed(VIC)).toEqual([`own ${VIC} not_connected`]);
  expect(await listed(DANA)).toEqual(expect.arrayContaining([`own ${LEE} connected`, 'shared  not_connected']));
  const drop = async (path, as) => (await stage.api('DELETE', `/v1/connections/${path}`, undefined, { as })).status;
  expect((await stage.begin('shared', KIM)).status).toBe(403);
  expect((await stage.begin('constructor')).status).toBe(404);
  expect((await stage.admin('POST', '/v1/connections/own/authorizations')).status).toBe(400);
  expect([await drop('shared/tokens', KIM), await drop(`own/tokens?member=${LEE}`, KIM)]).toEqual([403, 403]);
  expect(await drop(`own/tokens?member=${LEE}`, DANA)).toBe(200);
  expect(await listed(LEE)).toEqual([`own ${LEE} not_connected`]);
});

it("lets no colleague retry a run that uses a member's own account", async () => {
  await stage.api('DELETE', '/v1/connections/own/tokens', undefined, { as: LEE });
  const { id } = await stage.run('own', {}, { as: LEE });
  const retry = async (as) => (await stage.api('POST', `/v1/runs/${id}/retry`, {}, { as })).status;
  expect([await retry(KIM), await retry(LEE)]).toEqual([403, 200]);
});

it('shows no token in an answer, a trace or a log', async () => {
  const page = await (await stage.connect('shared')).text();
  provider.access.clear();
  const run = await stage.run('shared');
  expect(run.output.body.authorization).toContain('[secret removed]');
  const paths = ['/v1/connections', '/v1/audit', `/v1/runs/${run.id}`];
  const answers = await Promise.all(paths.map(async (path) => (await stage.api('GET', path)).body));
  const all = [page, stringifyJson(answers), ...Object.values(stage.host.traces())].join();
  expect([...provider.issued, CLIENT.secret].filter((secret) => all.includes(secret))).toEqual([]);
});

it('ends a flow and a connection whose settings have changed', async () => {
  await stage.connect('shared');
  const back = await stage.granted('shared');
  const shared = stage.vendor.connection({ clientId: 'another' });
  await stage.change({ config: { connections: { ...stage.connections, shared } } });
  expect(await (await stage.browserOf()(back)).text()).toContain('settings have changed');
  expect(whose(await stage.run('shared'))).toBe('not_connected');
});

it("deletes a removed member's tokens, and ends their flow", async () => {
  await stage.connect('own', KIM);
  const back = await stage.granted('own', KIM);
  const members = [DANA, LEE].map((email) => ({ email, role: 'owner' }));
  await stage.change({ config: { connections: stage.connections, members } });
  expect(await (await stage.browserOf(KIM)(back)).text()).toContain('may no longer connect');
  expect(await stored({ ...SHARED, connection: 'own', member: KIM })).toBeUndefined();
});

it('keeps a renewed token past a fault in storing it', async () => {
  await stage.connect('shared');
  const { keys } = stage.host.backend;
  const faults = [new Error('KMS is busy')];
  const seal = (...args) => (faults.length > 0 ? Promise.reject(faults.pop()) : keys.seal(...args));
  const shaky = Object.create(stage.host.backend, { keys: { value: { seal, open: keys.open.bind(keys) } } });
  const first = await accessToken(shaky, SHARED, await vendor());
  const second = await accessToken(shaky, SHARED, await vendor(), first);
  expect([await accessToken(shaky, SHARED, await vendor()), provider.refreshes, faults]).toEqual([second, 1, []]);
});
