import { expect, onTestFinished, test } from 'vitest';
import { VirtualClock } from '../../shared/platform/local/virtual-clock.ts';
import { readNextTick } from '../../shared/runs/next-tick.ts';
import { openTrigger } from '../../shared/triggers/open.ts';
import { pollOnce } from '../../shared/triggers/poll.ts';
import { sweep } from '../../shared/worker/recovery.ts';
import { listDeliveries } from '../../shared/workspace/deliveries.ts';
import { connectionTo, MCP_TOKEN, startMcpDouble, startReferenceServer } from '../connectors/mcp/servers.ts';
import { faultsOf } from '../definition/fixtures.ts';
import { startDestination } from '../support/destination.ts';
import { embeddedHost, intercept } from '../support/embedded.ts';
import { INBOX_TOKEN, inboxAt, messages, outputIds, polling, runsOf } from '../support/polling.ts';
import { DANA, eventually, LEE, openStage } from '../support/stage.ts';

const owner = { organization: 'acme', agent: 'inbox' };

async function open(settings, { config, host } = {}) {
  const server = await startDestination();
  const stage = await openStage(embeddedHost(host), {
    config: { connections: inboxAt(server.url), ...config },
    secrets: { INBOX_TOKEN, MCP_TOKEN },
    agents: { inbox: polling(settings) },
  });
  onTestFinished(() => stage.close().finally(server.close));
  const { backend } = stage.host;
  return {
    stage,
    answer: (...replies) => server.answer('/messages', ...replies),
    received: () => server.received('/messages'),
    queries: () => server.received('/messages').map(({ url }) => url.split('?')[1] ?? ''),
    poll: async () => pollOnce(backend, await openTrigger(backend, owner, 'poll'), backend.clock.now()),
    ids: () => outputIds(stage, 'inbox'),
    notes: async () => (await listDeliveries(backend, 'acme', { limit: 50 })).items.map(({ code }) => code).sort(),
  };
}

test('m1 and m3, then m1, m2 and m3, give three runs on the timer of the host', async () => {
  const clock = new VirtualClock();
  const { stage, answer, received, queries, ids } = await open({ runAs: LEE }, { host: { clock, ticking: true } });
  answer(messages(['m1', 'm3'], { sync: 'a&b' }), messages(['m1', 'm2', 'm3']));
  const nextAt = async () => (await readNextTick(stage.host.backend, owner)).value.at;
  for (let ticks = 0; ticks < 3; ticks += 1) {
    const at = await nextAt();
    clock.advance(at - clock.now());
    await eventually(async () => expect(await nextAt()).toBe(at + 300_000));
    await stage.host.engine.idle();
  }
  expect(await ids()).toEqual(['m1', 'm2', 'm3']);
  expect(queries()).toEqual(['', 'since=a%26b', 'since=a%26b']);
  expect(received()[0].headers.authorization).toBe(INBOX_TOKEN);
});

test('an item keeps its long id, and loses an echoed secret', async () => {
  const { stage, answer, poll } = await open();
  answer({ body: `{"messages":[{"id":9223372036854775807,"echo":"${INBOX_TOKEN}"},{"id":9223372036854775806}]}` });
  await poll();
  const outputs = (await runsOf(stage, 'inbox')).map(({ output }) => output);
  expect(outputs.map(({ id }) => id).sort()).toEqual([9223372036854775806n, 9223372036854775807n]);
  expect(outputs.map(({ echo }) => echo).join()).not.toContain(INBOX_TOKEN);
});

const paged = ({ url }) => {
  const page = Number(new URL(url, 'http://127.0.0.1').searchParams.get('page'));
  return messages([`${page}a`, `${page}b`], { sync: `s${page}`, next: page < 2 ? page + 1 : null });
};

test.each([
  [{}, ['', 'page=1', 'page=2', 'since=s2'], []],
  [{ maxPages: 2 }, ['', 'page=1', 'page=2'], ['poll_cut_off']],
  [{ cursor: '{% unless page %}{{ result.body.sync }}{% endunless %}' }, ['', 'page=1', 'page=2', 'since=s0'], []],
  [{ maxRuns: 3 }, ['', 'page=1', 'page=1', 'page=2'], ['poll_cut_off']],
])('paging with %o reaches every item before the cursor moves', async (limits, asked, noted) => {
  const { answer, poll, ids, queries, notes } = await open(limits);
  answer(paged);
  await poll();
  await poll();
  expect(await ids()).toEqual(['0a', '0b', '1a', '1b', '2a', '2b']);
  expect(queries().slice(0, 4)).toEqual(asked);
  expect(await notes()).toEqual(noted);
});

test('`existing: skip` passes over what the first whole poll finds, and only that', async () => {
  const { answer, poll, ids } = await open({ existing: 'skip' });
  answer({ status: 503 }, messages(['m1'], { next: 'p' }), messages(['m3']), messages(['m1', 'm2', 'm3']));
  for (let polls = 0; polls < 3; polls += 1) await poll();
  expect(await ids()).toEqual(['m2']);
});

test.each([
  ['http_error', [{ status: 401 }], []],
  ['http_error', [messages(['m2'], { sync: 'b', next: 'p' }), { status: 500 }], ['m2']],
  ['unresolved_reference', [{ body: { error: 'expired', sync: 'b' } }], []],
  ['type_mismatch', [{ body: { messages: 'none', sync: 'b' } }], []],
  ['missing_id', [messages([null, 'm2'], { sync: 'b' })], ['m2']],
  ['endless_paging', [messages([], { sync: 'b', next: 'p' }), messages([], { next: 'p' })], []],
])('a poll that meets %s is noted, and leaves the cursor', async (code, replies, started) => {
  const { answer, poll, ids, queries, notes } = await open();
  answer(messages([], { sync: 'a' }), ...replies, messages([]));
  for (let polls = 0; polls < 3; polls += 1) await poll();
  expect([await notes(), await ids(), queries().at(-1)]).toEqual([[code], started, 'since=a']);
});

test('an item with no id keeps no later page from being read', async () => {
  const { answer, poll, ids, queries } = await open({ maxPages: 1 });
  answer(messages(['m1', null], { next: 'p', sync: 'a' }), messages(['m2'], { sync: 'b' }), messages([]));
  for (let polls = 0; polls < 3; polls += 1) await poll();
  expect([await ids(), queries()]).toEqual([
    ['m1', 'm2'],
    ['', 'page=p', ''],
  ]);
});

test('an item with no id does not make later items count as existing', async () => {
  const { answer, poll, ids } = await open({ existing: 'skip' });
  answer(messages(['old', null]), messages(['old', null, 'new']));
  for (let polls = 0; polls < 2; polls += 1) await poll();
  expect(await ids()).toEqual(['new']);
});

test('a default stands for an omitted list, and for the first cursor', async () => {
  const args = { url: '/messages?since={{ cursor | default: "2027 01" }}' };
  const { answer, poll, queries, notes } = await open({
    args,
    items: '{{ result.body.messages | default: nil }}',
    nextPage: undefined,
  });
  answer({ body: {} });
  await poll();
  expect([await notes(), queries()]).toEqual([[], ['since=2027%2001']]);
});

test('a call that would outlast the tick is given up, and noted', async () => {
  const clock = new VirtualClock();
  const { answer, poll, notes } = await open({}, { host: { clock } });
  answer(() => new Promise(() => clock.advance(65_000)));
  await poll();
  expect(await notes()).toEqual(['timeout']);
});

test('a run that cannot be stored holds the cursor, and is started by the next poll', async () => {
  let failing = true;
  const write = (real, writes) =>
    failing && JSON.stringify(writes).includes('second') ? Promise.reject(new Error('down')) : real();
  const wrap = (platform) => ({ ...platform, table: intercept(platform.table, { write }) });
  const { answer, poll, ids, queries } = await open({}, { host: { wrap } });
  answer(messages(['first', 'second'], { sync: 'a' }));
  await expect(poll()).rejects.toThrow('down');
  failing = false;
  await poll();
  expect([await ids(), queries()]).toEqual([
    ['first', 'second'],
    ['', ''],
  ]);
});

test('a poll that another overtakes repeats no run, skips no new item and does not move the cursor back', async () => {
  const { answer, poll, ids, queries } = await open({ existing: 'skip' });
  async function overtaken() {
    await poll();
    return messages(['old', 'new'], { sync: 'slow' });
  }
  answer(overtaken, messages(['old'], { sync: 'quick' }), messages(['old', 'new']));
  await poll();
  await Promise.all([poll(), poll(), poll()]);
  expect([await ids(), queries().at(-1)]).toEqual([['new'], 'since=quick']);
});

test.each([
  ['a denied tool', {}, { writePolicy: { 'inbox.api_call': 'deny' } }],
  ['a write that looks like a GET', { args: { url: '/messages', query: { _method: 'DELETE', p: '{{ page }}' } } }, {}],
])('%s is not called', async (_, settings, config) => {
  const { poll, received, notes } = await open(settings, { config });
  await poll();
  expect([received(), await notes()]).toEqual([[], ['authority_denied']]);
});

test('an MCP tool is polled if its server marks it as a read, and otherwise refused', async () => {
  const server = await startReferenceServer();
  onTestFinished(() => server.close());
  const config = { connections: { ref: connectionTo(server, { reads: 'annotated' }) } };
  const reading = { items: '{{ result | split: "|" }}', id: '{{ item }}', cursor: undefined, nextPage: undefined };
  const { stage, poll, notes } = await open({ ...reading, tool: 'ref.echo', args: { message: 'a|b' } }, { config });
  await poll();
  expect([await notes(), (await runsOf(stage, 'inbox')).length]).toEqual([[], 2]);
  await stage.change({ agents: { inbox: polling({ ...reading, tool: 'ref.toggle-simulated-logging', args: {} }) } });
  await poll();
  expect(await notes()).toEqual(['authority_denied']);
});

test.each([
  [{ args: { url: '/a', method: 'POST' } }, 'this method counts as a write'],
  [{ tool: 'workspace.create_task' }, 'cannot call "workspace.create_task"'],
  [{ tool: 'erp.list' }, 'There is no tool "erp.list"'],
  [{ tool: 'api_call' }, 'This `url` is relative'],
  [{ every: '30s' }, 'Give whole minutes'],
  [{ id: 'id' }, 'Write a template'],
  [{ items: '{{ item.all }}' }, 'cannot start with "item"'],
  [{ nextPage: '{{ result.body.next }}' }, 'Nothing in `args` uses the next page'],
])('validate refuses %o', async (settings, fault) => {
  const { trigger, nodes } = polling({ tool: 'erp.api_call', args: { url: '/a' }, nextPage: undefined, ...settings });
  const text = JSON.stringify({ name: 'demo', trigger: { ...trigger, next: 'end' }, nodes });
  expect(await faultsOf(text)).toEqual([expect.stringContaining(fault)]);
});

test("a connector's read is polled", async () => {
  const server = await startDestination();
  onTestFinished(server.close);
  server.answer('/messages', messages(['m1']));
  const inbox = { type: 'http', baseUrl: server.url, actions: { list: { description: 'Lists', path: '/messages' } } };
  const { poll, ids } = await open(
    { tool: 'inbox.list', args: {}, nextPage: undefined },
    { config: { connections: { inbox } } },
  );
  await poll();
  expect(await ids()).toEqual(['m1']);
});

test('a poll that keeps failing is mailed about once a day, and so is its recovery', async () => {
  const clock = new VirtualClock();
  const { stage, answer, poll } = await open({}, { host: { clock, passive: true } });
  async function mailedAfter(...statuses) {
    for (const status of statuses) {
      answer({ status, ...messages([]) });
      clock.advance(300_000);
      await poll();
    }
    await sweep(stage.host.backend, { graceMs: 0 });
    return (await stage.mails()).map(({ to, subject }) => `${to[0].address}: ${subject}`).sort();
  }
  const failing = `${DANA}: A poll is failing (inbox)`;
  expect(await mailedAfter(401, 401, 200, 401, 401)).toEqual([]);
  expect(await mailedAfter(401)).toEqual([failing]);
  expect(await mailedAfter(401, 401)).toEqual([failing]);
  clock.advance(86_400_000);
  expect(await mailedAfter(401, 200, 200)).toEqual([failing, failing, `${DANA}: A poll works again (inbox)`]);
});

test("a file that a poll is given goes to its item's run, and is kept nowhere else", async () => {
  const image = (text) => ({ type: 'image', mimeType: 'image/png', data: btoa(text) });
  const server = await startMcpDouble({ scans: () => ({ content: [image('wanted scan'), image('unwanted scan')] }) });
  onTestFinished(() => server.close());
  const config = { connections: { ref: connectionTo(server, { reads: ['scans'] }) } };
  const reading = { items: '{{ result.files | slice: 0, 1 }}', cursor: undefined, nextPage: undefined };
  const { stage, poll, notes } = await open({ ...reading, tool: 'ref.scans', args: {} }, { config });
  await poll();
  await poll();
  const runs = await runsOf(stage, 'inbox');
  expect([await notes(), runs.length]).toEqual([[], 1]);
  const { blobs } = stage.host.backend;
  const bytes = await blobs.get(`acme/runs/${runs[0].id}/files/${runs[0].output.id}`);
  expect(Buffer.from(bytes ?? []).toString()).toBe('wanted scan');
  expect(stage.host.traces().blobs).toBe('wanted scan');
});
