import { templateKeys } from '../../steps/fields.ts';
import { isJsonObject, type Json, type JsonObject } from '../../values/json.ts';
import { nodeId } from '../agent-file.ts';
import type { Path } from '../fault.ts';
import { EditRefused } from './read.ts';
import { renameReferences } from './references.ts';
import { type Edit, memberAt, startsWith } from './values.ts';
import { startOf, stepOf, unwireWhere } from './wires.ts';

// A node is addressed by its path, such as ['nodes', 'bills', 'nodes', 'post'], and a scope by that of its `nodes`.

const idOf = (at: Path): string => String(at.at(-1));
const scopeOf = (at: Path): Path => at.slice(0, -1);

function pathsIn(agent: JsonObject, scope: Path): Path[] {
  const nodes = memberAt(agent, scope);
  return Object.keys(isJsonObject(nodes) ? nodes : {}).map((id) => [...scope, id]);
}

function scopesUnder(agent: JsonObject, at: Path): Path[] {
  const node = memberAt(agent, at);
  const bodies = isJsonObject(node) ? stepOf(node)?.bodies?.find(node) : undefined;
  return bodies?.map(([, path]) => [...at, ...path, 'nodes']) ?? [];
}

/** Those inside containers too, but for the scopes that `enter` declines. */
function pathsFrom(agent: JsonObject, scope: Path, enter: (inner: Path) => boolean = () => true): Path[] {
  return pathsIn(agent, scope).flatMap((at) => [
    at,
    ...scopesUnder(agent, at).flatMap((inner) => (enter(inner) ? pathsFrom(agent, inner, enter) : [])),
  ]);
}

/** An id must differ from those of its scope, of the scopes around it and of those inside, or one would hide another. */
function checkId(agent: JsonObject, at: Path, except?: Path): void {
  const id = idOf(at);
  const issue = nodeId.safeParse(id).error?.issues[0];
  if (issue) throw new EditRefused(`"${id}" cannot be the id of a node. ${issue.message}.`);
  const meets = (other: Path): boolean => startsWith(other, scopeOf(at)) || startsWith(at, scopeOf(other));
  const rivals = pathsFrom(agent, ['nodes']).filter((other) => idOf(other) === id && meets(other));
  if (rivals.some((other) => !except || !startsWith(other, except))) {
    throw new EditRefused(`There is already a node "${id}". Choose another id.`);
  }
}

const isStep = (node: Json | undefined): boolean => stepOf(node)?.type !== 'note';

/** The first step of a scope becomes its start. */
function startIfFirst(agent: JsonObject, at: Path, node: Json | undefined): Edit[] {
  const start = startOf(scopeOf(at));
  const alone = !pathsIn(agent, scopeOf(at)).some((other) => isStep(memberAt(agent, other)));
  return alone && isStep(node) && !memberAt(agent, start) ? [{ set: start, value: idOf(at) }] : [];
}

/** Removes every wire that leads to a node. */
function unwireTo(agent: JsonObject, at: Path): Edit[] {
  const start = startOf(scopeOf(at));
  return [
    ...(memberAt(agent, start) === idOf(at) ? [{ remove: start }] : []),
    ...pathsIn(agent, scopeOf(at)).flatMap((from) => unwireWhere(agent, from, (_, to) => to === idOf(at))),
  ];
}

/** `at` ends in the new node's id. The first step of a scope becomes its start. */
export function addNode(agent: JsonObject, at: Path, node: JsonObject): Edit[] {
  checkId(agent, at);
  return [{ set: at, value: node }, ...startIfFirst(agent, at, node)];
}

/** Unwires what led to it. References to it stay, for the validator to point at. */
export function removeNode(agent: JsonObject, at: Path): Edit[] {
  return [...unwireTo(agent, at), { remove: at }];
}

function* renameInSettings(agent: JsonObject, at: Path, from: string, to: string): Generator<Edit> {
  const node = memberAt(agent, at);
  const step = stepOf(node);
  if (memberAt(node, ['approvedBy']) === from) yield { set: [...at, 'approvedBy'], value: to };
  for (const key of step ? templateKeys(step.settings) : []) {
    yield* renameReferences(memberAt(node, [key]), [...at, key], from, to);
  }
}

/** Wires, `approvedBy` and the references in templates follow. */
export function renameNode(agent: JsonObject, at: Path, to: string): Edit[] {
  const [scope, from] = [scopeOf(at), idOf(at)];
  if (from === to) return [];
  checkId(agent, [...scope, to]);
  const wires = pathsIn(agent, scope).flatMap((node) => {
    const next = memberAt(agent, [...node, 'next']);
    return isJsonObject(next) ? Object.keys(next).map((exit) => [...node, 'next', exit]) : [[...node, 'next']];
  });
  const readers = pathsFrom(agent, scope, (inner) => memberAt(agent, [...inner, from]) === undefined);
  return [
    ...[startOf(scope), ...wires].filter((path) => memberAt(agent, path) === from).map((set) => ({ set, value: to })),
    ...readers.flatMap((node) => [...renameInSettings(agent, node, from, to)]),
    { rename: at, to },
  ];
}

/** `into` is the path of a `nodes`. No wire crosses the edge of a scope, so the node's wires are removed. */
export function moveNode(agent: JsonObject, at: Path, into: Path): Edit[] {
  if (into.length === at.length - 1 && startsWith(at, into)) return [];
  if (startsWith(into, at)) throw new EditRefused(`"${idOf(at)}" cannot go inside itself. Choose another place.`);
  const to = [...into, idOf(at)];
  checkId(agent, to, at);
  return [
    ...unwireTo(agent, at),
    { remove: [...at, 'next'] },
    ...startIfFirst(agent, to, memberAt(agent, at)),
    { move: at, into },
  ];
}
