import pLimit from 'p-limit';
import type { AgentDetailView, AgentView } from '../shared/api/views.ts';
import { type Client, route } from './clients/client.ts';

/** A new account may have as few as ten Lambdas at once, which its runs need too. */
const READS_AT_ONCE = 3;

/** Each agent with its releases, or only the one that is named. */
export async function readAgents(client: Client, only?: string): Promise<AgentDetailView[]> {
  const { items } = await client.listAll<AgentView>('/v1/agents');
  return pLimit(READS_AT_ONCE).map(
    items.filter(({ name }) => only === undefined || name === only),
    ({ name }) => client.call<AgentDetailView>('GET', route`/v1/agents/${name}`),
  );
}
