import type { Platform } from '../platform/ports.ts';
import { listAgents } from '../workspace/agents.ts';
import { update } from '../workspace/records.ts';
import { markRemoved } from '../workspace/settings.ts';
import { updateAgent } from './agent-record.ts';

async function markAgents(platform: Platform, organization: string, removed: true | undefined): Promise<void> {
  for (const agent of await listAgents(platform, organization)) {
    if (agent.removed !== removed)
      await updateAgent(platform, organization, agent.name, (current) => current && { ...current, removed });
  }
}

/**
 * Stops the triggers and keys of each organization that was once a guest of `first` and is not listed now, and gives
 * their names. It deletes nothing. Call it before the listed ones are stored, which lets their keys work again.
 */
export async function serveOnlyGuests(platform: Platform, first: string, listed: string[]): Promise<string[]> {
  const key = { pk: `${first}#settings`, sk: 'guests' };
  const ever = await update<string[]>(platform.table, key, (known = []) =>
    listed.every((name) => known.includes(name)) ? undefined : [...new Set([...known, ...listed])],
  );
  const removed = ever?.filter((name) => !listed.includes(name)) ?? [];
  for (const organization of removed) {
    await markRemoved(platform, organization);
    await markAgents(platform, organization, true);
  }
  for (const organization of listed) await markAgents(platform, organization, undefined);
  return removed;
}
