import { afterAll, expect, it } from 'vitest';
import { embeddedHost, intercept } from '../support/embedded.ts';
import { LEE, openStage } from '../support/stage.ts';

const counts = { queries: 0, items: 0 };
const counting = {
  async query(real, { pk }) {
    const page = await real();
    if (pk.startsWith('acme#'))
      Object.assign(counts, { queries: counts.queries + 1, items: counts.items + page.items.length });
    return page;
  },
};
const wrap = (platform) => ({ ...platform, table: intercept(platform.table, counting) });

const next = { approved: 'end', rejected: 'end', expired: 'end' };
const loop = (output, more) => ({
  ...{ type: 'forEach', items: '{{ trigger.input }}', concurrency: 32, start: 'one' },
  ...{ nodes: { one: { type: 'transform', output } }, ...more },
});
const stage = await openStage(embeddedHost({ wrap }), {
  agents: {
    plain: { nodes: { end: { type: 'end' } } },
    fails: { nodes: { end: { type: 'end', fail: 'No.' } } },
    asks: { nodes: { review: { type: 'approval', approvers: [LEE], description: 'Go?', next }, end: { type: 'end' } } },
    early: { nodes: { all: loop('{{ item.absent }}', { concurrency: 1 }) } },
    sleeps: { nodes: { all: loop('{{ item }}', { next: 'rest' }), rest: { type: 'wait', for: '2d' } } },
  },
});
afterAll(() => stage.close());

async function counted(path) {
  Object.assign(counts, { queries: 0, items: 0 });
  const { body } = await stage.api('GET', path);
  return { body, ...counts };
}

const numbers = (length) => [...Array(length).keys()];

it('finds the runs that failed, wait or were cancelled without reading the others', async () => {
  const [failed, waiting, cancelled] = [await stage.run('fails'), await stage.run('asks'), await stage.run('asks')];
  await stage.api('POST', `/v1/runs/${cancelled.id}/cancel`);
  await Promise.all(numbers(20).map(() => stage.run('plain')));
  const expectOnly = async (query, ...runs) => {
    const { body, items } = await counted(`/v1/runs?${query}`);
    expect(body.items.map(({ id }) => id)).toEqual(runs.map(({ id }) => id));
    expect(items).toBe(runs.length);
  };
  await expectOnly('status=failed', failed);
  await expectOnly(`error=${failed.error.code}&agent=fails`, failed);
  await expectOnly('status=waiting', waiting);
  await expectOnly('status=cancelled', cancelled);

  await stage.decide(waiting.waits[0], 'approve', LEE);
  await stage.ended(waiting.id);
  await stage.api('POST', `/v1/runs/${cancelled.id}/retry`, {});
  await stage.settled(cancelled.id);
  await expectOnly('status=waiting&agent=asks', cancelled);
  await expectOnly('status=cancelled');
});

it('shows a loop that failed at its first item in as many reads however long its list', async () => {
  const queries = async (length) =>
    (await counted(`/v1/runs/${(await stage.run('early', numbers(length))).id}`)).queries;
  expect(await queries(50_000)).toBe(await queries(1000));
});

it('opens a run that sleeps after a loop in as many reads however long the loop, and lists all its steps', async () => {
  const open = async (length) => counted(`/v1/runs/${(await stage.run('sleeps', numbers(length))).id}`);
  const [short, long] = [await open(300), await open(2100)];
  expect(long.queries).toBe(short.queries);
  expect(Date.parse(long.body.resumesAt)).toBeGreaterThan(Date.now() + 86_400_000);
  const steps = [...long.body.steps];
  for (let page = long.body; page.stepsCursor; steps.push(...page.steps)) {
    page = (await stage.api('GET', `/v1/runs/${page.id}?cursor=${page.stepsCursor}`)).body;
  }
  expect(steps.map(({ path }) => path)).toEqual([...numbers(2100).map((index) => `all[${index}].one`), 'all']);
});
