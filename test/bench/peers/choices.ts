import { peerVersion } from './setup.ts';
import { WORKLOADS } from './workloads.ts';

export const TITLES = {
  stepwell: 'Stepwell',
  langgraph: `LangGraph ${peerVersion('@langchain/langgraph')}`,
  mastra: `Mastra ${peerVersion('@mastra/core')}`,
  restate: `Restate ${peerVersion('@restatedev/restate-server')}`,
};
const CONTENDERS = Object.keys(TITLES);
export const TIMED = Object.keys(WORKLOADS);
const LINES = [...TIMED, 'start', 'memory', 'flushes'];
const ROUNDS = /^rounds=([1-9]\d*)$/;

/** Naming no contender means all, and so does naming no line. */
export function choose(words) {
  const unknown = words.find((word) => ![...CONTENDERS, ...LINES].includes(word) && !ROUNDS.test(word));
  if (unknown) {
    const choices = `contenders (${CONTENDERS.join(', ')}), lines (${LINES.join(', ')}) and rounds=N`;
    throw new Error(`"${unknown}" is not part of the comparison. After "peers", name any of the ${choices}.`);
  }
  const among = (all) => (all.some((name) => words.includes(name)) ? all.filter((name) => words.includes(name)) : all);
  const rounds = Number(words.map((word) => ROUNDS.exec(word)?.[1]).find(Boolean) ?? 3);
  return { names: among(CONTENDERS), lines: among(LINES), rounds };
}
