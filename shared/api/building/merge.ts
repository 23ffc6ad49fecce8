import { applyEdits, type Edit } from '../../definition/edit/index.ts';
import type { JsonObject } from '../../values/json.ts';
import { changeBetween } from './guard/outline.ts';

/** A renamed step keeps its place and its comments. Inner ones go first, while the paths above them still hold. */
function renamesBetween(before: JsonObject, after: JsonObject): Edit[] {
  const change = changeBetween(before, after);
  const ids = new Set(change.before.steps.map(({ id }) => id));
  return [...change.was]
    .filter(([now, old]) => !ids.has(now.id) && now.path.slice(0, -1).join() === old.path.slice(0, -1).join())
    .sort(([a], [b]) => b.path.length - a.path.length)
    .map(([now, old]) => ({ rename: old.path, to: now.id }));
}

/** `text`, which holds `before`, with only those lines changed that must be for it to hold `after`. */
export const merged = (text: string, before: JsonObject, after: JsonObject): string =>
  applyEdits(text, [...renamesBetween(before, after), { set: [], value: after }]);
