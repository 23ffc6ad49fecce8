import type { Backend } from '../runs/backend.ts';
import { due, owe } from '../runs/due.ts';
import { durationMs } from '../values/duration.ts';
import type { StepError } from '../values/errors.ts';
import { put, read } from '../workspace/records.ts';
import type { OpenTrigger } from './open.ts';

const HOUR_MS = 3_600_000;
const FAILURES_IN_A_ROW = 3;
const REMIND_MS = 24 * HOUR_MS;
const MAX_CAUSE_LENGTH = 500;

interface Streak {
  failures: number;
  since: number;
  alertedAt?: number | undefined;
}

/** Tells `alerts.to` of a poll that keeps failing, and of its recovery. The sweep sends it, as a tick may send no mail. */
export async function trackPoll(
  { table, clock }: Backend,
  { organization, agent: { name }, trigger }: OpenTrigger<'poll'>,
  fault: StepError | undefined,
): Promise<void> {
  const key = { pk: `${organization}#poll#${name}`, sk: 'failures' };
  const seen = await read<Streak | null>(table, key);
  const now = clock.now();
  const alert = (title: string, ...paragraphs: string[]) =>
    owe(due({ kind: 'alert', organization, subject: `${title} (${name})`, paragraphs }, now));
  // If an overlapping poll writes first, its word stands.
  if (!fault) {
    if (!seen?.value) return;
    const relief = alert('A poll works again', `${trigger.tool} is read again, from where the poll had stopped.`);
    await table.write([put(key, seen, null), ...(seen.value.alertedAt === undefined ? [] : [relief])]);
    return;
  }
  const streak: Streak = { since: now, ...seen?.value, failures: (seen?.value?.failures ?? 0) + 1 };
  const isLasting = streak.failures >= FAILURES_IN_A_ROW || durationMs(trigger.every) >= HOUR_MS;
  if (!isLasting || now < (streak.alertedAt ?? -Infinity) + REMIND_MS) {
    await table.write([put(key, seen, streak)]);
    return;
  }
  const warning = alert(
    'A poll is failing',
    `Each poll of ${trigger.tool} since ${new Date(streak.since).toISOString()} has failed, the last with ${fault.code}:
  ${fault.message.slice(0, MAX_CAUSE_LENGTH).replaceAll('\n', '\n  ')}`,
    'Its cursor stays where it is, and it goes on trying. You are reminded once a day.',
    `See: stepwell deliveries list --agent ${name}`,
  );
  await table.write([put(key, seen, { ...streak, alertedAt: now }), warning]);
}
