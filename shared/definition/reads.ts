import { templateKeys } from '../steps/fields.ts';
import { stepType } from '../steps/index.ts';
import { isJsonObject, type Json } from '../values/json.ts';
import { isTemplate, references } from '../values/template.ts';
import type { AgentNode } from './agent.ts';

/** What a step refers to, so that a worker fetches that alone. */
export interface Reads {
  nodes: string[];
  trigger: boolean;
  previous: boolean;
}

function* templatesIn(setting: Json | undefined): Generator<string> {
  if (typeof setting === 'string' && isTemplate(setting)) yield setting;
  const members = Array.isArray(setting) ? setting : isJsonObject(setting) ? Object.values(setting) : [];
  for (const member of members) yield* templatesIn(member);
}

const known = new WeakMap<AgentNode, Reads>();

export function readsOf(node: AgentNode): Reads {
  const cached = known.get(node);
  if (cached) return cached;
  const type = stepType(node.type);
  const paths = templateKeys(type.settings)
    .flatMap((key) => [...templatesIn(node.settings[key])])
    .flatMap((template) => references(template).map(({ path }) => path));
  if (typeof node.settings.approvedBy === 'string') paths.push(['nodes', node.settings.approvedBy]);
  const reads = {
    nodes: [...new Set(paths.flatMap(([root, id]) => (root === 'nodes' && id !== undefined ? String(id) : [])))],
    trigger: paths.some(([root]) => root === 'trigger'),
    previous: paths.some(([root]) => root === 'previous') || (type.readsPrevious?.(node.settings) ?? false),
  };
  known.set(node, reads);
  return reads;
}
