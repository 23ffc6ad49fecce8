// The comparison itself. index.ts starts it as a process of its own, once the peers are installed.
import assert from 'node:assert/strict';
import { median } from '../measure.ts';
import { TIMED, TITLES } from './choices.ts';
import { startInstantModel } from './model.ts';
import { checkTasks, countFlushes, timeStart, timeWorkloads } from './passes.ts';
import { bundle, versionOf } from './setup.ts';
import { printFigures, printFlushes } from './table.ts';

const STARTS_A_ROUND = 3;

async function runRound(contender, lines) {
  // Memory is the peak over all workloads.
  const workloads = TIMED.filter((name) => lines.includes(name) || lines.includes('memory'));
  const figures = workloads.length > 0 ? await timeWorkloads(contender, workloads) : {};
  if (!lines.includes('start')) return figures;
  const starts = [];
  while (starts.length < STARTS_A_ROUND) starts.push(await timeStart(contender));
  return { ...figures, start: median(starts) };
}

/** Each round begins with another contender, so that drift and leftovers hit all alike. */
async function race(contenders, lines, rounds) {
  for (let round = 0; round < rounds; round++) {
    console.error(`Round ${round + 1} of ${rounds}`);
    for (const at of contenders.keys()) {
      const contender = contenders[(at + round) % contenders.length];
      contender.rounds.push(await runRound(contender, lines));
    }
  }
  printFigures(contenders, lines);
}

async function checkFlushes(contenders) {
  for (const contender of contenders) contender.flushes = await countFlushes(contender, TIMED);
  printFlushes(contenders);
  for (const { name, title, flushes } of contenders) {
    assert(flushes.chain >= 1, `${title} flushes less than once a step of a chain, so its times do not compare.`);
    assert(name !== 'stepwell' || flushes.each >= 1, 'Stepwell flushes less than once an item, one at a time.');
  }
}

const { names, lines, rounds, node } = JSON.parse(process.argv[2]);
if (names.includes('stepwell')) await checkTasks(node);
const model = await startInstantModel();
const enter = async (name) => ({
  name,
  title: TITLES[name],
  file: await bundle(name),
  node,
  modelUrl: model.url,
  rounds: [],
});
const contenders = await Promise.all(names.map(enter));
console.log(`\nEvery contender runs on Node ${versionOf(node)}.`);
if (lines.some((line) => line !== 'flushes')) await race(contenders, lines, rounds);
if (lines.includes('flushes')) await checkFlushes(contenders);
model.close();
