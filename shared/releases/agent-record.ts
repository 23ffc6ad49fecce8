import type { Platform, Write } from '../platform/ports.ts';
import { due, owe } from '../runs/due.ts';
import { alignTick } from '../runs/next-tick.ts';
import { type AgentRecord, agentKey, listAgents, takesRuns } from '../workspace/agents.ts';
import { put, read, type Stored } from '../workspace/records.ts';

/** The one way to write an agent's record, so that its next tick changes with it. False if a condition failed. */
export async function storeAgent(
  platform: Platform,
  organization: string,
  seen: Stored<AgentRecord> | undefined,
  record: AgentRecord,
  alongside: Write[] = [],
): Promise<boolean> {
  const { writes, setTimers } = await alignTick(platform, organization, record);
  const pointer = put(agentKey(organization, record.name), seen, record);
  if (seen && !takesRuns(seen.value) && takesRuns(record))
    writes.push(owe(due({ kind: 'heldMail', organization, agent: record.name }, platform.clock.now())));
  const stored = await platform.table.write([...alongside, pointer, ...writes]);
  if (stored) await setTimers();
  return stored;
}

/** As `update` does for other records. */
export async function updateAgent(
  platform: Platform,
  organization: string,
  name: string,
  change: (current: AgentRecord | undefined) => AgentRecord | undefined,
  alongside?: (before: AgentRecord | undefined) => Write[],
): Promise<AgentRecord | undefined> {
  for (;;) {
    const seen = await read<AgentRecord>(platform.table, agentKey(organization, name));
    const changed = change(seen?.value);
    if (changed === undefined) return seen?.value;
    if (await storeAgent(platform, organization, seen, changed, alongside?.(seen?.value))) return changed;
  }
}

/** For a host whose timers end with its process. */
export async function resumeTicks(platform: Platform, organization: string): Promise<void> {
  for (const record of await listAgents(platform, organization)) {
    const { writes, setTimers } = await alignTick(platform, organization, record);
    await (writes.length > 0 ? updateAgent(platform, organization, record.name, (same) => same) : setTimers());
  }
}
