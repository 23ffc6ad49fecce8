import { readFileSync } from 'node:fs';
import { AT_ONCE } from './job.ts';
import { WORKLOADS } from './workloads.ts';

/** Unlike `maxRSS`, this does not begin at the parent's size. */
const peakMegabytes = (pid) => Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;

const epochSeconds = () => (performance.timeOrigin + performance.now()) / 1000;

const MODES = {
  start: (contender) => contender.chain(),

  async time(contender, { workloads, modelUrl }) {
    const figures = {};
    for (const name of workloads) {
      const { prepare, time } = WORKLOADS[name];
      Object.assign(figures, await time(await prepare(contender), modelUrl));
    }
    const memory = [process.pid, ...(contender.helpers ?? [])].reduce((sum, pid) => sum + peakMegabytes(pid), 0);
    return { ...figures, memory };
  },

  /** Says when each workload ran, so that the flushes of starting and stopping can be left out of the count. */
  async flushes(contender, { workloads }) {
    await contender.chain();
    const spans = {};
    for (const name of workloads) {
      const { prepare, steps } = WORKLOADS[name];
      const run = await prepare(contender);
      const [rounds, inFlight] = { chain: [20, 1], throughput: [1, AT_ONCE], turn: [2, 1] }[name] ?? [1, 1];
      const from = epochSeconds();
      for (let round = 0; round < rounds; round++) await Promise.all(Array.from({ length: inFlight }, run));
      spans[name] = { from, to: epochSeconds(), steps: steps * rounds * inFlight };
    }
    return spans;
  },
};

/** The whole life of a contender's process: it takes its order as an argument, and answers in one line of JSON. */
export async function compete(open) {
  const order = JSON.parse(process.argv[2]);
  const contender = await open(order);
  try {
    console.log(JSON.stringify(await MODES[order.mode](contender, order)));
  } finally {
    await contender.close();
  }
}
