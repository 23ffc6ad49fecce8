import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { ROUTES } from '../../shared/api/routes/index.ts';
import { ROLES } from '../../shared/values/members.ts';
import { DANA, LEE } from '../support/stage.ts';
import { RULES } from './access-rules.ts';
import { HOLDERS, openWorld, ZOE } from './access-world.ts';

let world;
let stage;
/** Names and ids of Acme's records, none of them of the agent `other`. */
let marks;
beforeAll(async () => {
  world = await openWorld();
  stage = world.stage;
  const [waiting, noted] = [await world.run('asks'), await world.run('notes')];
  await world.made('PUT', '/v1/knowledge/handbook/documents/refunds.txt', 'Refunds take a week.');
  marks = [waiting.id, waiting.waits[0].id, noted.id, '"asks"', 'agent.asks', 'handbook', 'crm', 'CRM', LEE];
});
afterAll(() => world.close());

const nameOf = ({ method, path }) => `${method} ${path}`;
const latestEntry = async () => (await world.made('GET', '/v1/audit?limit=1')).items;

it('has a rule for every route, and no other', () => {
  expect(ROUTES.map(nameOf).sort()).toEqual(Object.keys(RULES).sort());
});

describe.each(ROUTES)('$method $path', (route) => {
  const rule = RULES[nameOf(route)];
  const attempt = (key, { params, query = '', body }) =>
    world.send(key, route.method, route.path.replace(/\{(\w+)\}/g, (_, name) => params[name]) + query, body);

  async function expectAllowed(key, request) {
    const { status, text } = await attempt(key, request);
    expect(rule.status ? [rule.status] : [200, 201, 202], text).toContain(status);
    await rule.undo?.(world);
  }

  async function expectAsIfMissing(key, request) {
    const [, first] = /\{(\w+)\}/.exec(route.path);
    const id = request.params[first];
    const unknown = `${id.slice(0, -2)}00`.replace(id, `${id.slice(0, -2)}11`);
    const real = await attempt(key, request);
    const missing = await attempt(key, { ...request, params: { ...request.params, [first]: unknown } });
    expect([real.status, real.text]).toEqual([missing.status, missing.text.replaceAll(unknown, id)]);
    expect(real.status).toBe(rule.status ?? 404);
  }

  async function expectNothingOfAcme(key, request) {
    const { status, text } = await attempt(key, request);
    expect(rule.status ? [rule.status] : [200, 201, 202], text).toContain(status);
    expect(marks.filter((mark) => text.includes(mark))).toEqual([]);
  }

  it.each(ROLES)('as %s', async (role) => {
    const [key, request] = [await stage.keyOf(HOLDERS[role]), await rule.request(world)];
    if (ROLES.indexOf(role) >= ROLES.indexOf(rule.least)) await expectAllowed(key, request);
    else expect((await attempt(key, request)).status).toBe(403);
  });

  it('turns away every outsider, and leaves the records to their owner', async () => {
    const { revoked, expired, rival, other } = world.keys;
    const [owner, unnamed] = [await stage.keyOf(DANA), await stage.keyOf(ZOE)];
    const request = await rule.request(world);
    const before = await latestEntry();
    for (const key of [undefined, revoked, expired, rival.replace('rival', 'acme')]) {
      expect(await attempt(key, request)).toMatchObject({ status: 401, type: 'application/problem+json' });
    }
    await (request.params && !rule.creates ? expectAsIfMissing : expectNothingOfAcme)(rival, request);
    if (rule.limited) await (rule.limited === 'own' ? expectAsIfMissing : expectNothingOfAcme)(other, request);
    else expect((await attempt(other, request)).status).toBe(403);
    if (rule.namedOnly) expect((await attempt(unnamed, request)).status).toBe(403);
    expect(await latestEntry()).toEqual(before);
    await expectAllowed(request.agent ? (await world.newKey({ agent: request.agent })).key : owner, request);
  });
});

it('keeps an upload from another organization, and from a limited key that did not make it', async () => {
  const { rival, other } = world.keys;
  const { key } = await world.newKey({ agent: 'idles' });
  const upload = async (by) => (await world.send(by, 'post', '/v1/files?name=bill.txt', 'A bill')).json();
  const start = (by, file) => world.send(by, 'post', '/v1/agents/idles/runs', { input: { file } });
  const owner = await stage.keyOf(DANA);
  for (const [by, user] of [
    [rival, owner],
    [other, key],
    [owner, key],
  ]) {
    const file = await upload(by);
    const { status, text } = await start(user, file);
    expect([status, text]).toEqual([400, (await start(user, { ...file, id: `file_${'0'.repeat(32)}` })).text]);
  }
  const file = await upload(key);
  const { id } = (await start(key, file)).json();
  expect((await world.send(key, 'get', `/v1/runs/${id}/files`)).json().items).toEqual([file]);
});

it("counts a child run as its parent's", async () => {
  const parent = await world.run('delegates');
  const wait = await world.made('GET', `/v1/waits/${parent.waits[0].id}`);
  const [child] = (await world.made('GET', '/v1/runs?agent=asks&limit=1')).items;
  for (const [agent, status] of [
    ['delegates', 200],
    ['asks', 404],
  ]) {
    const { key } = await world.newKey({ agent });
    expect((await world.send(key, 'get', `/v1/runs/${child.id}/files`)).status).toBe(status);
    expect((await world.send(key, 'get', `/v1/waits/${wait.id}`)).status).toBe(status);
    expect((await world.send(key, 'get', '/v1/waits?limit=200')).text.includes(`"${wait.id}"`)).toBe(status === 200);
    expect((await world.send(key, 'get', '/v1/runs?agent=asks')).text).not.toContain(child.id);
  }
});

it('holds a limited key to its agent over MCP, and keeps it from pages', async () => {
  const { other } = world.keys;
  const mcp = async (method, params) =>
    (await world.send(other, 'post', '/mcp', { jsonrpc: '2.0', id: 1, method, params })).json().result;
  expect((await mcp('tools/list')).tools.map(({ name }) => name)).toEqual(['other', '_get_run']);
  expect((await mcp('tools/call', { name: 'other' })).structuredContent.status).toBe('completed');
  expect((await mcp('tools/call', { name: 'idles' })).content[0].text).toBe('There is no agent "idles".');
  const read = await mcp('tools/call', { name: '_get_run', arguments: { runId: marks[0] } });
  expect(read.content[0].text).toContain('There is no run');
  expect((await world.send(other, 'get', '/forms/acme/other')).status).toBe(403);
});

it('lets no key make one that outlives it', async () => {
  const { key } = await world.newKey({ expiresIn: '30d' });
  const make = async (settings) => (await world.send(key, 'post', '/v1/keys', { member: LEE, ...settings })).status;
  const tries = [
    {},
    { expiresIn: '31d' },
    { expiresIn: '29d' },
    { expiresIn: 'soon' },
    { expiresIn: '1d', agent: 'nobody' },
  ];
  expect(await Promise.all(tries.map(make))).toEqual([403, 403, 201, 400, 404]);
});

it('refuses a link that is moved to another organization', async () => {
  const link = await stage.linkOf(await stage.start('asks'), LEE);
  const token = Buffer.from(link.slice('/approve/'.length), 'base64url').toString().replace('acme', 'rival');
  expect(
    (await stage.post(`/approve/${Buffer.from(token).toString('base64url')}`, { decision: 'approve' })).status,
  ).toBe(404);
});

it('refuses a link with any character changed', async () => {
  const link = await stage.linkOf(await stage.start('asks'), LEE);
  for (let at = '/approve/'.length; at < link.length; at += 1) {
    const changed = link.slice(0, at) + (link[at] === 'A' ? 'B' : 'A') + link.slice(at + 1);
    expect((await stage.post(changed, { decision: 'approve' })).status).toBe(404);
  }
});

it('describes every route at /openapi.json', async () => {
  const { paths } = await (await stage.host.fetch('/openapi.json')).json();
  expect(ROUTES.filter(({ method, path }) => !paths[path]?.[method])).toEqual([]);
});

it("revokes a removed member's keys and links", async () => {
  const key = await stage.keyOf(LEE);
  const link = await stage.linkOf(await stage.start('asks'), LEE);
  const owner = { email: DANA, role: 'owner' };
  await stage.change({ config: { members: [owner] } });
  expect((await stage.post(link, { decision: 'approve' })).status).toBe(403);
  await stage.change({ config: { members: [owner, { email: LEE, role: 'operator' }] } });
  expect((await world.send(key, 'get', '/v1/runs')).status).toBe(401);
});
