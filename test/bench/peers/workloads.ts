import assert from 'node:assert/strict';
import { perSecond, sample } from '../measure.ts';
import { ANSWER, AT_ONCE, CHAIN_OUTPUT, ITEMS, STEPS, TURNS } from './job.ts';
import { bareConversation } from './model.ts';

const items = [...Array(ITEMS).keys()];
const texts = items.map(String);

const chainOf = (contender) => async () => assert.equal(await contender.chain(), CHAIN_OUTPUT);

const forEach = (atOnce) => ({
  steps: ITEMS,
  prepare: (contender) => async () => assert.deepEqual(await contender.each(items, atOnce), texts),
});

/** `prepare` gives one checked run of `steps` steps, and `time` gives the figures for it. */
export const WORKLOADS = {
  chain: {
    steps: STEPS,
    prepare: chainOf,
    async time(run) {
      const { median, p95 } = await sample(run, { count: 100, warmUp: 150 });
      return { chain: median, p95 };
    },
  },
  throughput: {
    steps: STEPS,
    prepare: chainOf,
    async time(run) {
      await perSecond(run, { count: 2 * AT_ONCE, inFlight: AT_ONCE });
      return { throughput: await perSecond(run, { count: 12 * AT_ONCE, inFlight: AT_ONCE }) };
    },
  },
  each: {
    ...forEach(1),
    time: async (run) => ({ each: (await sample(run, { count: 1, warmUp: 1 })).median }),
  },
  each32: {
    ...forEach(AT_ONCE),
    time: async (run) => ({ each32: (await sample(run, { count: 3, warmUp: 1 })).median }),
  },
  turn: {
    steps: TURNS,
    async prepare(contender) {
      const converse = await contender.agent();
      return async () => assert.equal(await converse(), ANSWER);
    },
    async time(run, modelUrl) {
      const counts = { count: 11, warmUp: 10 };
      const bare = await sample(() => bareConversation(modelUrl), counts);
      return { turn: ((await sample(run, counts)).median - bare.median) / TURNS };
    },
  },
};
