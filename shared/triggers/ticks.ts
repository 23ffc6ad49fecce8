import { isDeepStrictEqual } from 'node:util';
import { recurrenceOf } from '../definition/recurrence.ts';
import type { Trigger } from '../definition/trigger.ts';
import type { Tick } from '../platform/ports.ts';
import type { Backend } from '../runs/backend.ts';
import { moveTick, readNextTick } from '../runs/next-tick.ts';
import { instantsOf, latestInstant, type Recurrence } from '../values/recurrence.ts';
import { readAgent, takesRuns } from '../workspace/agents.ts';
import { readBundle } from '../workspace/bundles.ts';
import type { OpenTrigger } from './open.ts';

/**
 * What a trigger does at each instant of its `cron` or `every`, while its release is live and not paused. It may be
 * called twice for one instant, even at once. If it throws, the tick comes again; on AWS it has two minutes.
 */
export type OnTick<Type extends Trigger['type']> = (
  backend: Backend,
  opened: OpenTrigger<Type>,
  at: number,
) => Promise<void>;

/** A trigger whose schema has `every` needs only its line here. */
const ON_TICK: { [Type in Trigger['type']]?: () => Promise<OnTick<Type>> } = {
  schedule: async () => (await import('./schedule.ts')).startScheduled,
  poll: async () => (await import('./poll.ts')).pollOnce,
};

async function deliver(backend: Backend, { organization, agent: name, at }: Tick, due: Recurrence): Promise<void> {
  const record = await readAgent(backend, organization, name);
  const release = record.draft ?? record.live;
  if (!release || !takesRuns(record)) return;
  const { agent } = await readBundle(backend, organization, release.hash);
  const { trigger } = agent;
  if (!isDeepStrictEqual(recurrenceOf(trigger), due)) return;
  const onTick = (await ON_TICK[trigger.type]?.()) as OnTick<Trigger['type']> | undefined;
  await onTick?.(backend, { organization, record, release, agent, trigger }, at);
}

/**
 * For a timer that has gone off: deals with what is due, and sets the next timer. A repeated or outdated one does
 * nothing. Ticks up to `patienceMs` late are each delivered; past that, the latest stands for all that were missed.
 */
export async function fireTick(backend: Backend, tick: Tick, patienceMs: number): Promise<void> {
  const seen = await readNextTick(backend, tick);
  if (seen?.value?.at !== tick.at) return;
  const { recurrence } = seen.value;
  const next = await instantsOf(recurrence);
  // The timer's clock may be a little ahead of this one.
  const now = Math.max(backend.clock.now(), tick.at);
  let at = now - tick.at > patienceMs ? latestInstant(next, tick.at, now) : tick.at;
  for (; at <= now; at = next(at)) await deliver(backend, { ...tick, at }, recurrence);
  const { writes, setTimers } = moveTick(backend, tick, seen, { recurrence, at });
  if (await backend.table.write(writes)) await setTimers();
}
