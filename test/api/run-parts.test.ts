import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { startDestination } from '../support/destination.ts';
import { embeddedHost } from '../support/embedded.ts';
import { DANA, eventually, openStage } from '../support/stage.ts';

const end = { type: 'end' };
const loop = (nodes, more) => ({
  ...{ type: 'forEach', items: '{{ trigger.input }}', start: Object.keys(nodes)[0], nodes },
  ...more,
});
const review = {
  ...{ type: 'approval', approvers: [DANA], exclude: [], description: 'Pay?' },
  next: { approved: 'paid', rejected: 'paid', expired: 'paid' },
};
const sort = {
  sort: {
    type: 'decision',
    rules: ['bad', 'ask'].map((exit) => ({ exit, value: '{{ item }}', equals: exit })),
    next: { bad: 'refuse', ask: 'review', otherwise: 'paid' },
  },
  ...{ refuse: { ...end, fail: 'Not this one.' }, review, paid: end },
};
const fine = (count, others = {}) => Array.from({ length: count }, (_, index) => others[index] ?? `bill ${index}`);

let stage;
let destination;

beforeAll(async () => {
  destination = await startDestination();
  const call = { type: 'http', method: 'GET', url: `${destination.url}/held` };
  const rounds = { type: 'while', rule: { value: '{{ round }}', lessThan: 2 }, start: 'end', nodes: { end } };
  stage = await openStage(embeddedHost(), {
    config: { network: { allow: ['127.0.0.1'] } },
    agents: {
      collects: { nodes: { all: loop(sort, { onItemError: 'collect', concurrency: 16 }) } },
      stops: { nodes: { all: loop(sort) } },
      calls: { nodes: { all: loop({ call }, { concurrency: 3 }) } },
      sleeps: { nodes: { rest: { type: 'wait', for: '2d' } } },
      parent: { nodes: { child: { type: 'delegate', agent: 'sleeps' } } },
      nested: {
        nodes: {
          both: {
            type: 'parallel',
            branches: {
              left: {
                start: 'all',
                nodes: { all: loop({ rounds: { ...rounds, next: { done: 'last', limit: 'last' } }, last: end }) },
              },
              right: { start: 'all', nodes: { all: end } },
            },
          },
        },
      },
      says: { nodes: { say: { type: 'respond', text: '{{ trigger.input }}' } } },
      form: { trigger: { type: 'form', fields: { bill: 'file' } }, nodes: { end } },
    },
  });
});

afterAll(async () => {
  destination.close();
  await stage.close();
});

const get = async ({ id }, part) => (await stage.api('GET', `/v1/runs/${id}/${part}`)).body;
const states = (lines) => lines.map(({ path, status }) => `${path} ${status}`);

describe("a run's outline", () => {
  it('names the item that waits, or the one that is asked for', async () => {
    const run = await stage.run('collects', fine(5, { 1: 'bad', 3: 'ask' }));
    const outline = await get(run, 'outline');
    expect(outline.steps).toMatchObject([{ path: 'all', status: 'waiting', items: { begun: 5, count: 5, shown: 3 } }]);
    expect(states(outline.inside)).toEqual(['all[3].sort completed', 'all[3].review waiting']);
    expect(outline.waits).toEqual([{ id: run.waits[0].id, kind: 'approval', path: 'all[3].review' }]);
    expect(states((await get(run, 'outline?at=all[1]')).inside)).toEqual([
      'all[1].sort completed',
      'all[1].refuse failed',
    ]);
    await stage.api('POST', `/v1/runs/${run.id}/cancel`);
    expect(states((await get(run, 'outline?at=all[3]')).inside).at(-1)).toBe('all[3].review cancelled');
  });

  it('names the item that failed the loop, and those after it have not begun', async () => {
    const run = await stage.run('stops', fine(400, { 150: 'bad' }));
    expect((await get(run, 'outline')).steps[0].items).toEqual({ begun: 151, shown: 150 });
    expect(states((await get(run, 'steps/all/items?cursor=149&limit=3')).items)).toEqual([
      'all[149] completed',
      'all[150] failed',
      'all[151] pending',
    ]);
  });

  it('shows the items at work, though they have left no record', async () => {
    const held = [];
    destination.answer('/held', () => new Promise((resolve) => held.push(resolve)));
    const run = { id: await stage.start('calls', fine(5)) };
    await eventually(() => expect(held).toHaveLength(3));
    const statuses = async () => (await get(run, 'steps/all/items')).items.map(({ status }) => status);
    expect(await statuses()).toEqual(['running', 'running', 'running', 'pending', 'pending']);
    destination.answer('/held', {});
    for (const resolve of held) resolve({});
    await stage.ended(run.id);
    expect(await statuses()).toEqual(Array(5).fill('completed'));
  });

  it('leads from a parent to its unfinished child, and says when that resumes', async () => {
    const run = await stage.run('parent');
    const [id] = (await get(run, 'outline')).steps[0].childRuns;
    expect((await get(run, 'children')).items).toMatchObject([{ id, path: 'child', status: 'waiting' }]);
    expect(await get({ id }, 'outline')).toMatchObject({
      ...{ parentRunId: run.id, parentPath: 'child' },
      steps: [{ status: 'waiting', resumesAt: (await stage.read(id)).resumesAt }],
    });
  });

  it('goes down through nested containers', async () => {
    const run = await stage.run('nested', fine(3));
    const { inside } = await get(run, 'outline?at=both.left.all[1].rounds[0]');
    expect(inside.map(({ path, items }) => [path, items?.begun])).toEqual([
      ['both.left.all', 3],
      ['both.right.all', undefined],
      ['both.left.all[1].rounds', 2],
      ['both.left.all[1].last', undefined],
      ['both.left.all[1].rounds[0].end', undefined],
    ]);
    expect(states((await get(run, 'steps/both/items')).items)).toEqual(['both.left completed', 'both.right completed']);
    expect((await stage.api('GET', `/v1/runs/${run.id}/steps/both.right.all/items`)).status).toBe(404);
  });
});

describe('a long run', () => {
  const [short, long] = [fine(15, { 7: 'ask' }), fine(3000, { 7: 'ask', 2950: 'bad', 2990: 'bad' })];
  const runs = {};
  beforeAll(async () => {
    runs.short = await stage.run('collects', short);
    runs.long = await stage.run('collects', long);
  }, 120_000);

  /** Of a request that has been made before, as when a page polls. */
  async function readsFor(run, part) {
    await get(run, part);
    const { table, blobs } = stage.host.backend;
    const spies = [...['get', 'getMany', 'query'].map((name) => vi.spyOn(table, name)), vi.spyOn(blobs, 'get')];
    await get(run, part);
    const ofRun = (spy) =>
      spy.mock.settledResults.filter((_, at) => JSON.stringify(spy.mock.calls[at]).includes(run.id));
    const [gets, batches, queries, blobGets] = spies.map(ofRun);
    const records = [...batches.map(({ value }) => value), ...queries.map(({ value }) => value.items), gets].flat();
    vi.restoreAllMocks();
    return { calls: gets.length + batches.length + queries.length, records: records.length, blobs: blobGets.length };
  }

  it('has its failed and waiting items found, a stretch at a time', async () => {
    async function find(status) {
      const pages = [];
      for (let cursor = '0'; cursor !== null; cursor = pages.at(-1).cursor) {
        pages.push(await get(runs.long, `steps/all/items?status=${status}&limit=1&cursor=${cursor}`));
      }
      expect(pages.length).toBeGreaterThan(3);
      return pages.flatMap(({ items }) => items.map(({ index, label }) => [index, label]));
    }
    expect(await find('failed')).toEqual([
      [2950, 'bad'],
      [2990, 'bad'],
    ]);
    expect(await find('waiting')).toEqual([[7, 'ask']]);
  });

  it.each(['waiting', 'ended'])('takes no more reads than a short one when it is %s', async (state) => {
    for (const run of state === 'ended' ? Object.values(runs) : []) {
      await stage.decide(run.waits[0], 'approve', DANA);
      await stage.ended(run.id);
    }
    for (const part of ['outline', 'steps/all/items?limit=10']) {
      const reads = await readsFor(runs.long, part);
      expect(reads).toEqual(await readsFor(runs.short, part));
      expect(reads.calls).toBeGreaterThan(3);
      expect(reads.calls).toBeLessThan(12);
    }
  });
});

it('leaves large values out of a step when asked, and gives each alone', async () => {
  const text = 'x'.repeat(20_000);
  const run = await stage.run('says', text);
  expect(await get(run, 'steps/say?inline=10000')).toMatchObject({ input: null, inputBytes: 20_002, output: null });
  expect(await get(run, 'steps/say/input')).toBe(text);
  expect(await get(run, 'trigger')).toMatchObject({ type: 'manual', input: text, actor: { email: DANA } });
  expect(await get(run, 'definition')).toMatchObject({ name: 'says', start: 'say' });
});

it('says what a form takes', async () => {
  expect((await stage.api('GET', '/v1/agents/form/input')).body).toEqual({
    trigger: 'form',
    fields: [{ name: 'bill', type: 'file', label: 'bill', required: false }],
  });
});
