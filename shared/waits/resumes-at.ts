import type { Platform } from '../platform/ports.ts';
import { listChildren } from '../runs/children.ts';
import { isOpen, type Run, runKey } from '../runs/run.ts';
import { scanLiveEffects } from '../runs/step-list.ts';
import { readMany } from '../workspace/records.ts';

/** A parking that ends this soon ends for a timer. A longer one may be for a child, or be one leg of a longer sleep. */
const EXACT_WITHIN_MS = 3_600_000;

/** For an open run that waits for nobody: when the first of its timers, or of its children's, is up. */
export async function resumesAt(platform: Platform, run: Run): Promise<number> {
  const now = platform.clock.now();
  if (run.status !== 'waiting' || !run.park) return now;
  if (run.park.until - now < EXACT_WITHIN_MS) return run.park.until;
  let first = Infinity;
  for await (const { value } of scanLiveEffects<{ kind: string; until: number }>(platform, run)) {
    if (value.kind === 'timer' && value.until > now) first = Math.min(first, value.until);
  }
  const keys = (await listChildren(platform, run)).map(({ run: id }) => runKey({ organization: run.organization, id }));
  for (const child of await readMany<Run>(platform.table, keys)) {
    if (child && isOpen(child.value)) first = Math.min(first, await resumesAt(platform, child.value));
  }
  // With neither, it is about to be woken.
  return first === Infinity ? now : first;
}
