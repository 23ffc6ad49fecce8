import { isJsonObject, type Json, type JsonObject } from '../../values/json.ts';
import type { Path } from '../fault.ts';
import { EditRefused } from './read.ts';

/**
 * `set` makes the maps and lists above it, and adds to a list at the index past its end. `remove` of what is not
 * there does nothing. `move` takes a member of a map, with its comments, to the end of the map `into`.
 */
export type Edit =
  { set: Path; value: Json } | { remove: Path } | { rename: Path; to: string } | { move: Path; into: Path };

type Change = (value: Json | undefined) => Json | undefined;

const shown = (path: Path): string => `\`${path.join('.')}\``;

export function memberAt(root: Json | undefined, path: Path): Json | undefined {
  return path.reduce<Json | undefined>((value, key) => {
    if (Array.isArray(value)) return value[Number(key)];
    return isJsonObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
  }, root);
}

/** People write these last: in an agent, in a node or trigger, and in a branch. */
function closingKeys(map: JsonObject, depth: number): string[] {
  if (depth === 0) return ['trigger', 'nodes'];
  return typeof map.type === 'string' || isJsonObject(map.nodes) ? ['start', 'nodes', 'branches', 'next'] : [];
}

function withMember(map: JsonObject, key: string, value: Json, depth: number): JsonObject {
  if (Object.hasOwn(map, key)) return { ...map, [key]: value };
  const closing = closingKeys(map, depth);
  const later = closing.slice(closing.indexOf(key) + 1);
  const entries = Object.entries(map);
  const at = entries.findLastIndex(([other]) => !later.includes(other)) + 1;
  return Object.fromEntries(entries.toSpliced(at, 0, [key, value]));
}

/** Copies what lies on the path, and shares the rest. */
function changeAt(given: Json | undefined, path: Path, change: Change, depth = 0): Json | undefined {
  const key = path[depth];
  if (key === undefined) return change(given);
  const parent = given ?? (typeof key === 'number' ? [] : {});
  const member = changeAt(memberAt(parent, [key]), path, change, depth + 1);
  if (isJsonObject(parent)) {
    if (member !== undefined) return withMember(parent, String(key), member, depth);
    return Object.fromEntries(Object.entries(parent).filter(([other]) => other !== String(key)));
  }
  const index = Number(key);
  if (!Array.isArray(parent) || !Number.isInteger(index) || index < 0 || index > parent.length) {
    throw new EditRefused(`${shown(path.slice(0, depth))} has no place for "${key}". Set it as a whole.`);
  }
  return member === undefined ? parent.toSpliced(index, 1) : parent.toSpliced(index, 1, member);
}

function existing(root: JsonObject, path: Path): { map: JsonObject; key: string; value: Json } {
  const map = memberAt(root, path.slice(0, -1));
  const value = memberAt(root, path);
  if (path.length > 0 && isJsonObject(map) && value !== undefined) return { map, key: String(path.at(-1)), value };
  throw new EditRefused(`There is no key ${shown(path)}. Open the file again.`);
}

function refuseTaken(root: JsonObject, path: Path): void {
  if (memberAt(root, path) !== undefined) throw new EditRefused(`${shown(path)} exists already. Choose another name.`);
}

export const startsWith = (path: Path, start: Path): boolean =>
  start.every((key, index) => String(key) === String(path[index]));

function edited(root: JsonObject, edit: Edit): Json | undefined {
  if ('set' in edit) return changeAt(root, edit.set, () => edit.value);
  if ('remove' in edit) {
    return memberAt(root, edit.remove) === undefined ? root : changeAt(root, edit.remove, () => undefined);
  }
  if ('rename' in edit) {
    const { map, key } = existing(root, edit.rename);
    const parent = edit.rename.slice(0, -1);
    if (key !== edit.to) refuseTaken(root, [...parent, edit.to]);
    const entries = Object.entries(map).map(([name, value]) => [name === key ? edit.to : name, value]);
    return changeAt(root, parent, () => Object.fromEntries(entries));
  }
  const { key, value } = existing(root, edit.move);
  if (startsWith(edit.into, edit.move))
    throw new EditRefused(`"${key}" cannot go inside itself. Choose another place.`);
  refuseTaken(root, [...edit.into, key]);
  const copied = changeAt(root, [...edit.into, key], () => value);
  return changeAt(copied, edit.move, () => undefined);
}

/** What an edit means, whatever the text. */
export function editValue(root: JsonObject, edit: Edit): JsonObject {
  const value = edited(root, edit);
  if (!isJsonObject(value)) throw new EditRefused('An agent is a map of keys to values. Set one of its keys.');
  return value;
}
