import { isDeepStrictEqual } from 'node:util';
import { recurrenceOf } from '../definition/recurrence.ts';
import type { Key, Platform, Tick, Write } from '../platform/ports.ts';
import { instantsOf, type Recurrence } from '../values/recurrence.ts';
import { type AgentRecord, takesRuns } from '../workspace/agents.ts';
import { readBundle } from '../workspace/bundles.ts';
import { put, read, type Stored } from '../workspace/records.ts';
import { type DueItem, due, owe } from './due.ts';

/** The one tick that an agent waits for. This record alone decides: a host's timer only says when to look at it. */
export interface NextTick {
  recurrence: Recurrence;
  at: number;
}

type Owner = Omit<Tick, 'at'>;

/** Scheduler may be a minute late, and the function that it invokes may take two. */
const OVERDUE_MS = 180_000;

const keyOf = ({ organization, agent }: Owner): Key => ({ pk: `${organization}#ticks`, sk: agent });

/** The value is null once an agent has stopped ticking, so that the revision never starts again. */
export const readNextTick = ({ table }: Platform, owner: Owner): Promise<Stored<NextTick | null> | undefined> =>
  read(table, keyOf(owner));

export interface TickChange {
  writes: Write[];
  /** Call it once they are stored. It never throws: a due item among them stands behind it. */
  setTimers(): Promise<void>;
}

export function moveTick(
  platform: Platform,
  { organization, agent }: Owner,
  seen: Stored<NextTick | null> | undefined,
  next: NextTick | null,
): TickChange {
  const { schedules, clock, log } = platform;
  const tick = next && { organization, agent, at: next.at };
  const last = seen?.value?.at;
  const writes = [put(keyOf({ organization, agent }), seen, next)];
  if (tick) writes.push(owe(due({ kind: 'tick', ...tick }, clock.now())));
  return {
    writes: isDeepStrictEqual(seen?.value ?? null, next) ? [] : writes,
    async setTimers() {
      try {
        if (tick) await schedules?.set(tick);
        if (last && last !== tick?.at && last > clock.now()) await schedules?.cancel({ organization, agent, at: last });
      } catch (error) {
        log.error('A timer could not be changed, and the sweep will set the next', { agent, error: String(error) });
      }
    },
  };
}

async function wantedBy(
  platform: Platform,
  organization: string,
  record: AgentRecord,
): Promise<Recurrence | undefined> {
  const release = record.draft ?? record.live;
  if (!takesRuns(record) || !release) return undefined;
  return recurrenceOf((await readBundle(platform, organization, release.hash)).agent.trigger);
}

/** What goes with storing an agent's record. A tick stays as it is, even overdue, while its recurrence does. */
export async function alignTick(platform: Platform, organization: string, record: AgentRecord): Promise<TickChange> {
  const owner = { organization, agent: record.name };
  const seen = await readNextTick(platform, owner);
  // A host without timers begins no ticking, or the first one with timers would take itself to have been down.
  const recurrence = (seen || platform.schedules) && (await wantedBy(platform, organization, record));
  if (!recurrence) return moveTick(platform, owner, seen, null);
  if (seen?.value && isDeepStrictEqual(seen.value.recurrence, recurrence)) {
    return moveTick(platform, owner, seen, seen.value);
  }
  return moveTick(platform, owner, seen, { recurrence, at: (await instantsOf(recurrence))(platform.clock.now()) });
}

/** Sets a tick's timer, and again whenever it is overdue, until the tick has been dealt with. */
export async function watchTick(platform: Platform, { organization, agent, at }: Tick): Promise<DueItem | undefined> {
  const tick = { organization, agent, at };
  if ((await readNextTick(platform, tick))?.value?.at !== at) return undefined;
  await platform.schedules?.set(tick);
  return due({ kind: 'tick', ...tick }, Math.max(at, platform.clock.now()) + OVERDUE_MS);
}
