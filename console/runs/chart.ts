import type { Agent, AgentNode, Scope } from '../../shared/definition/agent.ts';
import { mapValues } from '../map-values.ts';

/** The graph goes by id, so here a node whose id an earlier scope has used is named in full. */
export interface Chart {
  agent: Agent;
  /** By `placeOf` a path. */
  places: Map<string, { node: AgentNode; name: string }>;
}

/** The same for every occurrence of a node: `bills.post` for `bills[3].post`. */
export const placeOf = (path: string): string => path.replace(/\[\d*\]/g, '');

export function chartOf(agent: Agent): Chart {
  const places: Chart['places'] = new Map();
  const used = new Set<string>();
  function renamed({ start, nodes }: Scope, prefix: string): Scope {
    for (const [id, node] of Object.entries(nodes)) {
      places.set(prefix + id, { node, name: used.has(id) ? prefix + id : id });
      used.add(id);
    }
    const nameOf = (id: string): string => places.get(prefix + id)?.name ?? id;
    const entries = Object.entries(nodes).map(([id, node]) => {
      const inside = (scope: Scope, branch: string): Scope =>
        renamed(scope, node.type === 'parallel' ? `${prefix}${id}.${branch}.` : `${prefix}${id}.`);
      return [
        nameOf(id),
        { ...node, next: mapValues(node.next, nameOf), scopes: mapValues(node.scopes ?? {}, inside) },
      ];
    });
    return { start: nameOf(start), nodes: Object.fromEntries(entries) };
  }
  return { agent: { ...agent, ...renamed(agent, '') }, places };
}
