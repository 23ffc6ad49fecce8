import type { Positions } from '../graph/place.ts';

export interface Version {
  text: string;
  layout: Positions;
}

export interface History {
  past: Version[];
  present: Version;
  future: Version[];
  /** What made the last change. More from the same source is part of the same step. */
  source?: unknown;
}

const MAX_STEPS = 200;

export const sameLayout = (a: Positions, b: Positions): boolean =>
  a === b ||
  (Object.keys(a).length === Object.keys(b).length &&
    Object.entries(a).every(([key, { x, y }]) => b[key]?.x === x && b[key]?.y === y));

export const sameVersion = (a: Version, b: Version): boolean => a.text === b.text && sameLayout(a.layout, b.layout);

export function record(history: History, next: Version, source?: unknown): History {
  const { past, present } = history;
  if (sameVersion(present, next)) return history;
  const goesOn = source !== undefined && source === history.source;
  return { past: goesOn ? past : [...past.slice(1 - MAX_STEPS), present], present: next, future: [], source };
}

export function undo(history: History): History {
  const { past, present, future } = history;
  const last = past.at(-1);
  return last ? { past: past.slice(0, -1), present: last, future: [present, ...future] } : history;
}

export function redo(history: History): History {
  const { past, present } = history;
  const [next, ...future] = history.future;
  return next ? { past: [...past, present], present: next, future } : history;
}
