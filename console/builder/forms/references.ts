import { OUTPUT_ROOTS, POLL_ROOTS, STEP_ROOTS } from '../../../shared/definition/check-templates.ts';
import { memberAt } from '../../../shared/definition/edit/values.ts';
import type { Path } from '../../../shared/definition/fault.ts';
import { sortGraph } from '../../../shared/definition/graph.ts';
import { readNode, type WrittenNode } from '../../../shared/definition/node.ts';
import { type Outcome, type Vantage, vantagesIn } from '../../../shared/definition/vantage.ts';
import { edgesOf } from '../../../shared/definition/wiring.ts';
import { ERROR } from '../../../shared/steps/step.ts';
import { isJsonObject, type Json, type JsonObject, objectOf } from '../../../shared/values/json.ts';
import { FAILURE, FILE, having, inputOf, listOf, named, outputOf } from './outputs.ts';
import type { Schema } from './schema.ts';

/** What a reference may start with, and what is known to lie below each. */
export type Roots = Record<string, Schema>;

interface Scope {
  nodes: ReadonlyMap<string, WrittenNode>;
  vantageOf(id: string): Vantage;
  rootsOf(id: string): Roots;
  outputOf(id: string): Schema;
}

/** What a scope is given by the agent, or by the container that holds it. */
interface Around {
  roots: Roots;
  first: Schema;
  vantage?: Vantage;
  scope?: Scope;
}

const ignore = (): void => undefined;

/** The fields below a value, with those that Liquid gives a list. */
export function fieldsBelow({ properties, items, type }: Schema): Roots {
  if (type === 'array') return { size: { type: 'number' }, first: items ?? {}, last: items ?? {} };
  const fields = Object.entries(isJsonObject(properties) ? properties : {});
  return Object.fromEntries(fields.map(([key, field]) => [key, objectOf(field as Json) as Schema]));
}

/** `path` is written as in a template: `a.b[0]["c d"]`. */
export function follow(roots: Roots, path: string): Schema {
  let schema = having(roots);
  for (const [, index, quoted, plain] of path.matchAll(/\[(\d+)\]|\["([^"]*)"\]|([\w-]+)/g)) {
    schema = (index ? schema.items : fieldsBelow(schema)[quoted ?? plain ?? '']) ?? {};
  }
  return schema;
}

function rendered(setting: Json | undefined, roots: () => Roots): Schema {
  if (Array.isArray(setting)) return listOf(rendered(setting[0], roots));
  if (isJsonObject(setting)) {
    return having(Object.fromEntries(Object.entries(setting).map(([key, member]) => [key, rendered(member, roots)])));
  }
  const reference = typeof setting === 'string' ? /^\{\{([^{}|]+)\}\}$/.exec(setting)?.[1] : undefined;
  return reference ? follow(roots(), reference) : {};
}

function nodesBefore(vantage: Vantage, output: (id: string) => Schema): Schema {
  function field(id: string, name: string, outcome: Outcome, schema: () => Schema): [string, Schema][] {
    const odds = vantage.odds(id, outcome);
    return odds === 'never' ? [] : [[name, { ...schema(), ...(odds === 'maybe' && { title: 'needs a default' }) }]];
  }
  const ids = vantage.ids.filter((id) => vantage.odds(id, 'ran') !== 'never');
  const fieldsOf = (id: string): [string, Schema][] => [
    ...field(id, 'output', 'completed', () => output(id)),
    ...field(id, 'files', 'completed', () => listOf(FILE)),
    ...field(id, 'error', 'failed', () => FAILURE),
  ];
  const titleOf = (id: string): string => (vantage.odds(id, 'ran') === 'maybe' ? 'may not have run' : '');
  return having(
    Object.fromEntries(ids.map((id) => [id, { ...having(Object.fromEntries(fieldsOf(id))), title: titleOf(id) }])),
  );
}

function readScope(start: Json | undefined, written: Json | undefined, around: Around): Scope {
  const entries = Object.entries(objectOf(written));
  const nodes = new Map(entries.map(([id, value]) => [id, readNode(id, value, ignore)]));
  const graph = new Map([...nodes].map(([id, node]) => [id, edgesOf(node, nodes)]));
  const reached = sortGraph(graph, typeof start === 'string' && nodes.has(start) ? start : undefined);
  // A node that is not wired in yet may come to follow any that is.
  const loose: Vantage = {
    ids: [...[...reached.keys()].filter((id) => nodes.get(id)?.written.type !== 'end'), ...(around.vantage?.ids ?? [])],
    odds(id, outcome) {
      if (!nodes.has(id)) return around.vantage?.odds(id, outcome);
      const possible = outcome === 'approved' ? nodes.get(id)?.written.type === 'approval' : outcome !== 'failed';
      return possible ? 'sure' : 'never';
    },
    given: () => loose,
  };
  const wired = vantagesIn([...nodes.keys()], reached, around.vantage);
  const vantageOf = (id: string): Vantage => (reached.has(id) ? wired(id) : loose);
  const outputs = new Map<string, Schema>();

  function previousOf(id: string): Schema {
    if (id === start) return around.first;
    const ways = [...reached].flatMap(([from, edges]) =>
      edges.filter(({ to }) => to === id).map(({ exit }) => (exit === ERROR ? FAILURE : output(from))),
    );
    return new Set(ways).size === 1 ? (ways[0] as Schema) : {};
  }

  function output(id: string): Schema {
    const node = nodes.get(id);
    if (!node) return around.scope?.outputOf(id) ?? {};
    let roots: Roots | undefined;
    const rootsOnce = (): Roots => (roots ??= rootsOf(id));
    const known =
      outputs.get(id) ??
      outputOf(node.written, { previous: () => previousOf(id), rendered: (setting) => rendered(setting, rootsOnce) });
    outputs.set(id, known);
    return known;
  }

  const rootsOf = (id: string): Roots => ({
    ...around.roots,
    previous: previousOf(id),
    nodes: nodesBefore(vantageOf(id), output),
  });
  return { nodes, vantageOf, rootsOf, outputOf: output };
}

/** The names that a container binds, and the first `previous` inside it. */
function inside({ step, settings, written }: WrittenNode, roots: Roots): Pick<Around, 'roots' | 'first'> {
  const item = rendered(written.items, () => roots).items ?? {};
  const names = step?.bodies?.binds(settings) ?? [];
  const bound = names.map((name) => [name, name === 'index' || name === 'round' ? { type: 'number' } : item]);
  const first = names.includes('item') ? item : (roots.previous ?? {});
  return { roots: { ...roots, ...Object.fromEntries(bound) }, first };
}

function triggerRoots(trigger: JsonObject): Roots {
  const headers: Roots = trigger.type === 'webhook' ? { headers: {} } : {};
  return { trigger: having({ input: inputOf(trigger), actor: named('id email verified'), ...headers }) };
}

/** The innermost scope on a node's path, and the node's id there. */
function scopeAt(agent: JsonObject, at: Path): { scope: Scope; id: string } {
  const trigger = objectOf(agent.trigger);
  const roots = { ...triggerRoots(trigger), run: named(STEP_ROOTS.get('run')?.join(' ') ?? '') };
  let scope = readScope(trigger.next, agent.nodes, { roots, first: inputOf(trigger) });
  let end = 2;
  while (end < at.length) {
    const id = String(at[end - 1]);
    const container = scope.nodes.get(id) as WrittenNode;
    const around = { ...inside(container, scope.rootsOf(id)), vantage: scope.vantageOf(id), scope };
    end += at[end] === 'branches' ? 4 : 2;
    const body = objectOf(memberAt(agent, at.slice(0, end - 2)));
    scope = readScope(body.start, body.nodes, around);
  }
  return { scope, id: String(at.at(-1)) };
}

/** For the templates in one setting of the trigger or a node. */
export function rootsAt(agent: JsonObject, at: Path, setting: string): Roots {
  if (at.length < 2) {
    const trigger = objectOf(agent.trigger);
    const own = trigger.type === 'poll' ? POLL_ROOTS[setting] : undefined;
    return own ? fieldsBelow(named(own.join(' '))) : triggerRoots(trigger);
  }
  const { scope, id } = scopeAt(agent, at);
  const node = scope.nodes.get(id) as WrittenNode;
  const roots = node.step?.bodies?.alsoForSettings ? inside(node, scope.rootsOf(id)).roots : scope.rootsOf(id);
  const allowed = Object.entries(roots).filter(
    ([name]) => setting !== 'actionApprovalDescription' || OUTPUT_ROOTS.has(name),
  );
  return Object.fromEntries(allowed);
}

/** The approval steps that have been given on every path to a node. */
export function approvalsBefore(agent: JsonObject, at: Path): string[] {
  const { scope, id } = scopeAt(agent, at);
  const vantage = scope.vantageOf(id);
  return vantage.ids.filter((other) => vantage.odds(other, 'approved') === 'sure');
}
