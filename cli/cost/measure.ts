import { type Usage, usageOf } from '../../shared/runs/entries.ts';
import { isOpen, type Run } from '../../shared/runs/run.ts';
import { topSteps } from '../../shared/runs/step-list.ts';
import { durationMs } from '../../shared/values/duration.ts';
import { signerOf } from '../../shared/waits/links.ts';
import { sweep } from '../../shared/worker/recovery.ts';
import { readBundle } from '../../shared/workspace/bundles.ts';
import { retentionOf } from '../../shared/workspace/settings.ts';
import { type Bench, openBench } from '../testing/bench.ts';
import type { ChosenCase } from '../testing/choose-cases.ts';
import { Coverage } from '../testing/coverage.ts';
import { play } from '../testing/run-case.ts';
import { allRuns } from '../testing/time.ts';
import { gbSeconds, Meter } from './meter.ts';
import { ASSUMED_MS, type Quantities } from './prices.ts';

const MONTH_MS = 730 * 3_600_000;
const MEGABYTE = 2 ** 20;

export interface Measured {
  /** Why the case failed. Its counts then stop where it did. */
  differences: string[];
  quantities: Quantities;
  /** With children's. */
  usage: Usage | undefined;
  /** A run was left open, so neither its end nor its deletion is counted. */
  open: boolean;
}

async function usageIn({ host }: Bench, runs: Run[]): Promise<Usage | undefined> {
  const steps = await Promise.all(runs.filter(({ parents }) => !parents).map((run) => topSteps(host.backend, run)));
  return usageOf(steps.flat());
}

/** Lets the runs' retention pass, and the sweep do all that they still owe. */
async function outlive({ host, clock }: Bench, retentionMs: number): Promise<void> {
  clock.advance(retentionMs);
  while ((await sweep(host.backend, { graceMs: 0 })) > 0) await host.engine.idle();
}

/** Counts a case from its start to the deletion of its runs. `inspect` may look at them before that. */
export async function measureCase(
  { testCase, subject, path }: ChosenCase,
  inspect?: (bench: Bench, runs: Run[]) => Promise<void>,
): Promise<Measured> {
  const meter = new Meter();
  const bench = await openBench(testCase, subject, meter);
  const { host, config, replies, stubs } = bench;
  try {
    // A warm function has its release in memory, and the key of links is made once for all runs.
    await meter.aside(() => signerOf(host.backend, config.organization));
    await meter.aside(() => readBundle(host.backend, config.organization, subject.first.hash));
    const before = meter.storedBytes();
    const differences = await play(bench, testCase, subject, path, new Coverage());
    const after = meter.storedBytes();
    const runs = await meter.aside(() => allRuns(bench));
    const usage = await meter.aside(() => usageIn(bench, runs));
    await meter.aside(async () => inspect?.(bench, runs));
    const open = runs.some(isOpen);
    const retentionMs = durationMs(retentionOf(config));
    if (!open) await outlive(bench, retentionMs);
    const mbMonths = (bytes: number): number => (bytes / MEGABYTE) * (retentionMs / MONTH_MS);
    const waitingMs = replies.prompts.length * ASSUMED_MS.modelCall + stubs.answered * ASSUMED_MS.toolCall;
    const quantities = {
      ...(await meter.read(host.engine)),
      waitingGbSeconds: gbSeconds(waitingMs),
      tableMbMonths: mbMonths(after.table - before.table),
      s3MbMonths: mbMonths(after.blobs - before.blobs),
    };
    return { differences, quantities, usage, open };
  } finally {
    await bench.close();
  }
}
