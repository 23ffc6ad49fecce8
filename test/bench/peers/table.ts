import { figure, median, printHead, printRow } from '../measure.ts';

const atMost = (share, text) => ({ text: `at most ${text}`, best: Math.min, met: (ratio) => ratio <= share });
const THIRD = atMost(1 / 3, '0.33');
const HALF = atMost(1 / 2, '0.50');
const FIVE_TIMES = { text: 'at least 5', best: Math.max, met: (ratio) => ratio >= 5 };

/** Targets are ratios to the best peer on the line. */
const LINES = {
  chain: ['Ten-step chain, median, ms', THIRD],
  p95: ['Ten-step chain, p95, ms', THIRD],
  throughput: ['Chains a second, 32 in flight', FIVE_TIMES],
  each: ['For-each of 1,000, one at a time, ms', THIRD],
  each32: ['For-each of 1,000, 32 at once, ms', HALF],
  turn: ['Overhead for each agent turn, ms', HALF],
  start: ['Process start to the first finished run, ms', HALF],
  memory: ['Peak memory, MB', HALF],
};

const FLUSH_LINES = {
  chain: 'Chain, one at a time',
  throughput: 'Chains, 32 in flight',
  each: 'For-each, one at a time',
  each32: 'For-each, 32 at once',
  turn: 'Agent turn',
};

function verdict(contenders, values, { text, best, met }) {
  const [own, ...others] = values;
  const toBeat = best(...others);
  const ratio = own / toBeat;
  return [contenders[1 + others.indexOf(toBeat)].title, ratio.toFixed(2), text, met(ratio) ? 'yes' : '**no**'];
}

/** Each figure is the median of the contender's rounds. Stepwell, if it took part, comes first. */
export function printFigures(contenders, shown) {
  const compared = contenders[0].name === 'stepwell' && contenders.length > 1;
  const titles = contenders.map(({ title }) => title);
  printHead(['What', ...titles, ...(compared ? ['Best peer', 'Ratio', 'Target', 'Met'] : [])]);
  for (const [line, [label, target]] of Object.entries(LINES)) {
    if (!shown.includes(line === 'p95' ? 'chain' : line)) continue;
    const values = contenders.map(({ rounds }) => median(rounds.map((round) => round[line])));
    printRow([label, ...values.map(figure), ...(compared ? verdict(contenders, values, target) : [])]);
  }
}

export function printFlushes(contenders) {
  printHead(['Flushes for each step', ...contenders.map(({ title }) => title)]);
  for (const [line, label] of Object.entries(FLUSH_LINES)) {
    printRow([label, ...contenders.map(({ flushes }) => flushes[line].toFixed(2))]);
  }
}
