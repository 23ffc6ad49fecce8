import assert from 'node:assert/strict';
import { median } from '../measure.ts';
import { startInstantModel } from './model.ts';
import { checkTasks, countFlushes, timeStart, timeWorkloads } from './passes.ts';
import { bundle, findNode, installPeers, peerVersion, requireProgram, versionOf } from './setup.ts';
import { printFigures, printFlushes } from './table.ts';
import { WORKLOADS } from './workloads.ts';

const TITLES = {
  stepwell: 'Stepwell',
  langgraph: `LangGraph ${peerVersion('@langchain/langgraph')}`,
  mastra: `Mastra ${peerVersion('@mastra/core')}`,
  restate: `Restate ${peerVersion('@restatedev/restate-server')}`,
};
const CONTENDERS = Object.keys(TITLES);
const TIMED = Object.keys(WORKLOADS);
const LINES = [...TIMED, 'start', 'memory', 'flushes'];
const ROUNDS = /^rounds=([1-9]\d*)$/;
const STARTS_A_ROUND = 3;

/** Naming no contender means all, and so does naming no line. */
function choose(words) {
  const unknown = words.find((word) => ![...CONTENDERS, ...LINES].includes(word) && !ROUNDS.test(word));
  if (unknown) {
    const choices = `contenders (${CONTENDERS.join(', ')}), lines (${LINES.join(', ')}) and rounds=N`;
    throw new Error(`"${unknown}" is not part of the comparison. After "peers", name any of the ${choices}.`);
  }
  const among = (all) => (all.some((name) => words.includes(name)) ? all.filter((name) => words.includes(name)) : all);
  const rounds = Number(words.map((word) => ROUNDS.exec(word)?.[1]).find(Boolean) ?? 3);
  return { names: among(CONTENDERS), lines: among(LINES), rounds };
}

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

export async function peers(words) {
  const { names, lines, rounds } = choose(words);
  assert.equal(process.platform, 'linux', 'The comparison with peers reads /proc and runs strace. Run it on Linux.');
  if (lines.includes('flushes')) requireProgram('strace', 'It counts flushes: `apt-get install strace`.');
  const node = findNode();
  if (names.some((name) => name !== 'stepwell')) installPeers(node);
  if (names.includes('stepwell')) await checkTasks(node);
  const model = await startInstantModel();
  try {
    const enter = async (name) => ({ name, title: TITLES[name], file: await bundle(name), rounds: [] });
    const contenders = (await Promise.all(names.map(enter))).map((one) => ({ ...one, node, modelUrl: model.url }));
    console.log(`\nEvery contender runs on Node ${versionOf(node)}.`);
    if (lines.some((line) => line !== 'flushes')) await race(contenders, lines, rounds);
    if (lines.includes('flushes')) await checkFlushes(contenders);
  } finally {
    model.close();
  }
}
