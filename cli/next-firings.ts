import type { Release } from '../shared/definition/release.ts';
import { firingsOf } from '../shared/triggers/firings.ts';

interface Firings {
  timezone: string;
  next: string[];
}

/** By the name of each agent that has a schedule. */
export async function nextFirings(drafts: Iterable<Release>, now: number): Promise<Record<string, Firings>> {
  const schedules: Record<string, Firings> = {};
  for (const { bundle } of drafts) {
    const { name, trigger } = bundle.agent;
    if (trigger.type === 'schedule')
      schedules[name] = { timezone: trigger.timezone, next: await firingsOf(trigger, now) };
  }
  return schedules;
}

export function firingLines(schedules: Record<string, Firings>): string[] {
  return Object.entries(schedules).flatMap(([name, { timezone, next }]) => {
    const local = new Intl.DateTimeFormat('en-GB', { timeZone: timezone, dateStyle: 'full', timeStyle: 'medium' });
    return [`${name} fires next (${timezone}):`, ...next.map((at) => `  ${at}  ${local.format(new Date(at))}`)];
  });
}
