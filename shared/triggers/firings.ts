import { recurrenceOf } from '../definition/recurrence.ts';
import type { Trigger } from '../definition/trigger.ts';
import { instantsOf } from '../values/recurrence.ts';

const SHOWN = 5;

/** The next few instants at which a schedule fires or a poll looks. Other triggers have none. */
export async function firingsOf(trigger: Trigger, now: number): Promise<string[]> {
  const recurrence = recurrenceOf(trigger);
  if (!recurrence) return [];
  const after = await instantsOf(recurrence);
  const next: string[] = [];
  for (let at = after(now); next.length < SHOWN && at < Infinity; at = after(at)) next.push(new Date(at).toISOString());
  return next;
}
