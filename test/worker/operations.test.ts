import { describe, expect, it } from 'vitest';
import { MeteredTable } from '../../cli/cost/metered-table.ts';
import { VirtualClock } from '../../shared/platform/local/virtual-clock.ts';
import { embeddedHost, intercept } from '../support/embedded.ts';
import { agentOf, get, modelledStage } from '../support/modelled-stage.ts';

const STEPS = 500;
const look = (url, next) => ({ type: 'http', credentialId: 'erp', url, next });

/** Each step uses what the one before it gave. */
const chain = Array.from({ length: STEPS }, (_, at) => [
  `s${at}`,
  look(
    at === 0 ? '/mark' : `/mark?ok={{ nodes.s${at - 1}.output.body.ok }}`,
    at + 1 < STEPS ? `s${at + 1}` : undefined,
  ),
]);
const all = { type: 'forEach', items: '{{ previous }}', concurrency: 1, start: 'one', nodes: { one: look('/mark') } };

describe('what a run asks of its table and its blobs', () => {
  let log = [];
  const noted = (kind) => (real) => {
    log.push(kind);
    return real();
  };
  const wrap = (platform) => ({
    ...platform,
    table: new MeteredTable(platform.table, ({ kind, units }) => log.push(`${kind} ${units}`)),
    blobs: intercept(platform.blobs, { get: noted('download'), put: noted('upload') }),
  });
  // The clock stands still and nothing sweeps, so that all which is noted is the run's own.
  const world = modelledStage(
    embeddedHost({ wrap, clock: new VirtualClock(), passive: true, inMemory: true }),
    'openai-compatible',
    {
      agents: {
        chain: { nodes: Object.fromEntries(chain) },
        each: { nodes: { all } },
        agent: agentOf({ allowedTools: ['erp.api_call'], maxSteps: 25 }),
      },
    },
  );

  /** The requests between each call of the destination and the next, each with its units. */
  async function betweenCalls(agent, input, body) {
    const periods = [];
    world.erp.answer('/mark', () => {
      periods.push(log);
      log = [];
      return { body };
    });
    const id = await world.stage.start(agent, input);
    await world.stage.host.engine.idle();
    expect((await world.stage.read(id)).status).toBe('completed');
    return periods;
  }

  const kinds = (period) => period.map((request) => request.split(' ')[0]);

  it('is one write and one read for a step that only reads, at step 500 as at step 5', async () => {
    const periods = await betweenCalls('chain', {}, { ok: true });
    expect(kinds(periods[4])).toEqual(['write', 'read']);
    expect(periods.slice(4)).toEqual(Array(STEPS - 4).fill(periods[4]));
  }, 60_000);

  it('is the same for item 900 as for item 5', async () => {
    const periods = await betweenCalls('each', [...Array(900).keys()], { ok: true });
    expect(kinds(periods[4])).toEqual(['write', 'read']);
    expect(periods.slice(4)).toEqual(Array(896).fill(periods[4]));
  }, 60_000);

  it('is two writes and no read for a turn and its call, however long the transcript', async () => {
    world.script(...Array(24).fill({ calls: [get('/mark')] }), 'Done.');
    const periods = await betweenCalls('agent', {}, { text: 'word '.repeat(1000) });
    expect(kinds(periods[1])).toEqual(['write', 'write']);
    expect(periods.slice(1)).toEqual(Array(23).fill(periods[1]));
  });
});
