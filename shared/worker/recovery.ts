import pLimit from 'p-limit';
import type { Backend } from '../runs/backend.ts';
import { DUE_PARTITIONS, type DueItem, dueKey, owe } from '../runs/due.ts';
import { scan } from '../workspace/records.ts';
import { carryOut } from './follow-ups.ts';

const FIRST_RETRY_MS = 5000;
const LONGEST_RETRY_MS = 3_600_000;
const SWEEP_CONCURRENCY = 16;

async function attempt(backend: Backend, item: DueItem): Promise<DueItem | undefined> {
  try {
    return await carryOut(backend, item.followUp);
  } catch (error) {
    const { kind, run } = item.followUp;
    backend.log.error('A follow-up failed, and will be tried again', { kind, run, error: String(error) });
    backend.log.count('FollowUpFaults');
    const delay = Math.min(FIRST_RETRY_MS * 2 ** item.failures, LONGEST_RETRY_MS);
    return { ...item, failures: item.failures + 1, dueAt: Math.max(backend.clock.now(), item.dueAt) + delay };
  }
}

/** Does what a due item asks, then removes it or stores what is owed next. */
export async function follow(backend: Backend, item: DueItem): Promise<void> {
  const next = await attempt(backend, item);
  try {
    // Conditional, so that two sweeps at once do not each leave a successor.
    await backend.table.write([{ delete: dueKey(item), ifRev: 1 }, ...(next ? [owe(next)] : [])]);
  } catch (error) {
    backend.log.error('A due item stays for the sweep', { run: item.followUp.run, error: String(error) });
  }
}

export interface SweepOptions {
  /** Younger items are left to their writers. A host that knows those to be dead passes 0. */
  graceMs: number;
  /** No item is begun after this instant. */
  deadline?: number;
  /** Nor once this is true. It is told how many have been begun. */
  isEnough?(followed: number): boolean;
}

/** Does every follow-up that is due, and gives their number. */
export async function sweep(backend: Backend, options: SweepOptions): Promise<number> {
  const { graceMs, deadline = Infinity, isEnough } = options;
  const dueBy = backend.clock.now() - graceMs;
  const limit = pLimit(SWEEP_CONCURRENCY);
  let followed = 0;
  const sweepPartition = async (pk: string): Promise<void> => {
    const batch: Promise<void>[] = [];
    for await (const { value: item } of scan<DueItem>(backend.table, { pk, limit: 100 })) {
      if (item.dueAt > dueBy || backend.clock.now() > deadline || isEnough?.(followed)) break;
      followed += 1;
      if (batch.push(limit(() => follow(backend, item))) >= SWEEP_CONCURRENCY) await Promise.all(batch.splice(0));
    }
    await Promise.all(batch);
  };
  await Promise.all(DUE_PARTITIONS.map(sweepPartition));
  return followed;
}
