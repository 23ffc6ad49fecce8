import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { periodStarts, statisticsOf } from '../../shared/runs/statistics.ts';
import { embeddedHost } from '../support/embedded.ts';
import { openStage } from '../support/stage.ts';

describe('periods', () => {
  const starts = (now, span) => periodStarts(Date.parse(now), span).map((at) => new Date(at).toISOString());

  it("begin at the zone's midnight on both sides of a change of the clocks", () => {
    expect(starts('2027-03-29T22:30:00Z', { days: 3, timezone: 'Europe/Paris' })).toEqual([
      '2027-03-27T23:00:00.000Z',
      '2027-03-28T22:00:00.000Z',
      '2027-03-29T22:00:00.000Z',
    ]);
  });

  it("are the zone's hours for one day", () => {
    const hours = starts('2027-01-02T10:10:00Z', { days: 1, timezone: 'Asia/Kolkata' });
    expect([hours.length, hours[0], hours[23]]).toEqual([24, '2027-01-01T10:30:00.000Z', '2027-01-02T09:30:00.000Z']);
  });
});

describe('the bounds of statistics', () => {
  let stage;
  const span = { days: 7, timezone: 'UTC' };
  const read = (agent, bounds) =>
    statisticsOf(stage.host.backend, 'acme', agent, span, { runs: 100, journals: 100, steps: 100, ...bounds });

  beforeAll(async () => {
    stage = await openStage(embeddedHost(), {
      config: {
        connections: { demo: { type: 'scripted', replies: ['Fine.'], price: { input: 1000, output: 1000 } } },
        defaultModel: { credentialId: 'demo', model: 'any' },
      },
      agents: {
        thinks: { nodes: { think: { type: 'think', prompt: 'Well?' } } },
        idles: { nodes: { end: { type: 'end' } } },
      },
    });
    await Promise.all(['idles', ...Array(25).fill('thinks')].map((agent) => stage.run(agent)));
  });
  afterAll(() => stage.close());

  it('says so only when there are more runs than it counted', async () => {
    expect(await read('thinks', { runs: 25 })).toMatchObject({ total: { runs: 25, unread: 0 }, seenSince: undefined });
    expect(await read('thinks', { runs: 24 })).toMatchObject({ total: { runs: 24 }, seenSince: expect.any(Number) });
  });

  it('counts the runs whose cost it did not read', async () => {
    const [whole, part] = [await read('thinks'), await read('thinks', { journals: 5 })];
    expect(part.total.unread).toBe(20);
    expect(part.total.costUsd).toBeCloseTo(whole.total.costUsd / 5);
    expect((await read('thinks', { steps: 1 })).total.unread).toBe(5);
  });

  it('reads no step of an agent that cannot call a model', async () => {
    const query = vi.spyOn(stage.host.backend.table, 'query');
    expect((await read('idles', { journals: 0 })).total).toMatchObject({ runs: 1, costUsd: 0, unread: 0 });
    expect(query.mock.calls.filter(([{ pk }]) => pk.includes('#run#'))).toEqual([]);
    query.mockRestore();
  });
});
