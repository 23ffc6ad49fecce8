import { type Edit, editValue } from '../../../shared/definition/edit/values.ts';
import { exitsOf, readNode } from '../../../shared/definition/node.ts';
import { isJsonObject, type JsonObject } from '../../../shared/values/json.ts';

const exitsIn = (node: JsonObject): readonly string[] | undefined => exitsOf(readNode('node', node, () => undefined));

/** The edits to `next` that keep a node's wiring true to its exits through a change to its settings. */
export function rewiring(node: JsonObject, edits: Edit[]): Edit[] {
  const { next } = node;
  if (next === undefined || edits.length === 0) return [];
  const before = exitsIn(node);
  const after = exitsIn(edits.reduce(editValue, node));
  if (!before || !after) return [];
  const gone = before.filter((exit) => !after.includes(exit));
  const come = after.filter((exit) => !before.includes(exit));
  if (!isJsonObject(next)) {
    // `next: pay` names no exit, which does only while there is one.
    const [only = ''] = before;
    return before.length === 1 && after.length > 1 ? [{ set: ['next'], value: { [only]: next } }] : [];
  }
  const wired = gone.filter((exit) => Object.hasOwn(next, exit));
  const [to] = come;
  if (gone.length === 1 && to !== undefined && !Object.hasOwn(next, to)) {
    return wired.map((exit) => ({ rename: ['next', exit], to }));
  }
  if (wired.length > 0 && wired.length === Object.keys(next).length) return [{ remove: ['next'] }];
  return wired.map((exit) => ({ remove: ['next', exit] }));
}
