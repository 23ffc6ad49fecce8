import { isJsonObject } from '../../../shared/values/json.ts';

export const isNested = (value) => Array.isArray(value) || isJsonObject(value);

/** Every value below this one, with its path. */
export function membersBelow(value, at = []) {
  if (!isNested(value)) return [];
  const members = Array.isArray(value) ? [...value.entries()] : Object.entries(value);
  return members.flatMap(([key, member]) => [[[...at, key], member], ...membersBelow(member, [...at, key])]);
}

/** The same edit on plain values, written apart from the editor's own. */
export function edited(value, edit) {
  const copy = (each) => {
    if (Array.isArray(each)) return each.map(copy);
    return isJsonObject(each) ? Object.fromEntries(Object.entries(each).map(([key, one]) => [key, copy(one)])) : each;
  };
  const root = copy(value);
  const at = (path) => path.reduce((parent, key) => parent[key], root);
  const path = edit.set ?? edit.remove ?? edit.rename ?? edit.move;
  const [parent, key] = [at(path.slice(0, -1)), path.at(-1)];
  if (edit.set) parent[key] = edit.value;
  if (edit.rename) parent[edit.to] = parent[key];
  if (edit.move) at(edit.into)[key] = parent[key];
  if (!edit.set && Array.isArray(parent)) parent.splice(key, 1);
  else if (!edit.set) delete parent[key];
  return root;
}

/** The lines that differ, as one stretch of each text. */
export function changedLines(before, after) {
  const [old, now] = [before.split('\n'), after.split('\n')];
  let from = 0;
  while (from < old.length && old[from] === now[from]) from++;
  let tail = 0;
  while (tail < Math.min(old.length, now.length) - from && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
  return { from, removed: old.slice(from, old.length - tail), added: now.slice(from, now.length - tail) };
}
