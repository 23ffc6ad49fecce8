import type { WaitView } from '../../shared/api/views.ts';
import { DUE_PARTITIONS, type DueItem } from '../../shared/runs/due.ts';
import { isOpen, listRuns, type Run } from '../../shared/runs/run.ts';
import { sweep } from '../../shared/worker/recovery.ts';
import { readPage } from '../../shared/workspace/records.ts';
import type { Bench } from './bench.ts';

const MAX_TIMERS = 20_000;

/** Children too, newest first. */
export async function allRuns({ host, config }: Bench): Promise<Run[]> {
  const runs: Run[] = [];
  let cursor: string | undefined;
  do {
    const page = await listRuns(host.backend, config.organization, { cursor, limit: 200 });
    runs.push(...page.items);
    cursor = page.cursor;
  } while (cursor);
  return runs;
}

export const openWaits = async ({ client }: Bench): Promise<WaitView[]> =>
  (await client.listAll<WaitView>('/v1/waits')).items;

async function finishWhatIsDue({ host }: Bench): Promise<void> {
  do await host.engine.idle();
  while ((await sweep(host.backend, { graceMs: 0 })) > 0);
}

/** On AWS the sweep does each when it is due, such as every look at a run that waits, and each is billed. */
async function nextDueAt({ host }: Bench): Promise<number> {
  const pages = await Promise.all(DUE_PARTITIONS.map((pk) => readPage<DueItem>(host.backend.table, { pk, limit: 1 })));
  return Math.min(...pages.map(({ items }) => items[0]?.value.dueAt ?? Infinity));
}

/** Goes from one instant to the next, for as long as `next` names one. */
async function pass(bench: Bench, next: () => Promise<number | undefined>): Promise<void> {
  const { clock, problems } = bench;
  for (let timers = 0; timers < MAX_TIMERS; timers++) {
    await finishWhatIsDue(bench);
    const instant = problems.length === 0 ? await bench.observe(next) : undefined;
    if (instant === undefined) return;
    clock.advance(Math.min(instant, bench.meter ? await nextDueAt(bench) : Infinity) - clock.now());
  }
  problems.push(`The run did not come to rest within ${MAX_TIMERS} timers. Test it with fewer items or less time.`);
}

/** Back-offs and timers pass. While someone is asked, only short ones do, and never one that reaches an expiry. */
export function settle(bench: Bench): Promise<void> {
  return pass(bench, async () => {
    const open = (await allRuns(bench)).filter(isOpen);
    const timer = bench.clock.nextTimer();
    if (open.length === 0 || timer === undefined) return undefined;
    const waits = await openWaits(bench);
    if (waits.length > 0 && open.every(({ status }) => status === 'waiting')) return undefined;
    return waits.some(({ expiresAt }) => expiresAt && Date.parse(expiresAt) <= timer) ? undefined : timer;
  });
}

export function advance(bench: Bench, ms: number): Promise<void> {
  const { clock } = bench;
  const target = clock.now() + ms;
  return pass(bench, async () => {
    const timer = clock.nextTimer() ?? Infinity;
    if (timer <= target) return timer;
    return clock.now() < target ? target : undefined;
  });
}
