import '../support/offline.ts';
import { bill } from './bill.ts';
import { BREADTH } from './breadth.ts';
import { bundles } from './bundles.ts';
import { canvas } from './canvas.ts';
import { cli } from './cli.ts';
import { connectors } from './connectors.ts';
import { openRuns } from './console.ts';
import { knowledge } from './knowledge.ts';
import { loops } from './loops.ts';
import { printHead } from './measure.ts';
import { peers } from './peers/index.ts';
import { runs } from './runs.ts';
import { sandboxes } from './sandboxes.ts';

const BENCHMARKS = {
  runs,
  loops,
  connectors,
  cli,
  bundles,
  sandboxes,
  knowledge,
  bill,
  console: openRuns,
  canvas,
  ...BREADTH,
};

// npm run bench -- [NAME…] [peers [CONTENDER…] [LINE…] [rounds=N]]
const words = process.argv.slice(2);
const peersAt = words.indexOf('peers');
const named = peersAt < 0 ? words : words.slice(0, peersAt);
const chosen = words.length === 0 ? Object.keys(BENCHMARKS) : named;

const unknown = chosen.find((name) => !Object.hasOwn(BENCHMARKS, name));
if (unknown)
  throw new Error(`There is no benchmark "${unknown}". Name ${Object.keys(BENCHMARKS).join(', ')} or peers.`);

if (chosen.length > 0) printHead(['What', 'Median']);
for (const name of chosen) await BENCHMARKS[name]();
if (words.length === 0 || peersAt >= 0) peers(words.slice(peersAt + 1));
