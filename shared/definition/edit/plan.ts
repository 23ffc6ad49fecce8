import { canonicalJson, type Json, type JsonObject, jsonEquals } from '../../values/json.ts';
import type { Entry } from './entries.ts';
import type { Member } from './write.ts';

/** An entry that stays, and the new members that follow it. */
export interface Kept extends Member {
  entry: Entry;
  before: Json | undefined;
  added: Member[];
}

/** What becomes of a collection. An entry that is not kept is removed. */
export interface Plan {
  /** New members before the first that is kept. */
  first: Member[];
  kept: Map<Entry, Kept>;
}

export const isMerge = ({ key }: Entry): boolean => key?.source === '<<' && key.type === 'PLAIN';

/** Puts each new member after the one that comes before it in `members`. */
function place(members: (Member & { entry?: Entry | undefined; before?: Json | undefined })[]): Plan {
  const plan: Plan = { first: [], kept: new Map() };
  let added = plan.first;
  for (const { entry, before, ...member } of members) {
    if (entry) {
      added = [];
      plan.kept.set(entry, { ...member, entry, before, added });
    } else added.push(member);
  }
  return plan;
}

export interface MapChange {
  before: JsonObject;
  after: JsonObject;
  /** What its `<<` brings in now. Undefined if it has none, or that has to go. */
  inherited: JsonObject | undefined;
  renamed: { from: string; to: string } | undefined;
}

export function planMap(entries: Entry[], { before, after, inherited, renamed }: MapChange): Plan {
  const nameOf = ({ key }: Entry): string | undefined => (key?.source === renamed?.from ? renamed?.to : key?.source);
  const written = new Map(entries.filter((entry) => !isMerge(entry)).map((entry) => [nameOf(entry), entry]));
  const members = Object.entries(after).flatMap(([key, value]) => {
    const entry = written.get(key);
    if (entry) return { key, value, entry, before: before[entry.key?.source ?? key] };
    return inherited && Object.hasOwn(inherited, key) && jsonEquals(inherited[key], value) ? [] : { key, value };
  });
  const merges = inherited ? entries.filter(isMerge).map((entry) => ({ key: '<<', value: null, entry })) : [];
  return place([...merges, ...members]);
}

/** For each item of `after`, the item of `before` that it is, if any. They stay in order. */
function align(before: Json[], after: Json[]): (number | undefined)[] {
  if (before.length === after.length) return after.map((_, index) => index);
  const [old, now] = [before.map(canonicalJson), after.map(canonicalJson)];
  let spare = before.length - after.length;
  let from = 0;
  return now.map((item, index) => {
    if (from >= old.length) return undefined;
    if (old[from] === item) return from++;
    if (spare > 0) {
      const skipped = old.slice(from, from + spare + 1).indexOf(item);
      spare -= Math.max(0, skipped);
      from += Math.max(0, skipped);
    } else if (now.slice(index, index - spare + 1).includes(old[from] ?? '')) {
      spare++;
      return undefined;
    }
    return from++;
  });
}

/** `removed` is the index that an edit named, which tells equal items apart. */
export function planList(entries: Entry[], before: Json[], after: Json[], removed: number | undefined): Plan {
  const sources = removed === undefined ? align(before, after) : [...before.keys()].toSpliced(removed, 1);
  return place(
    after.map((value, index) => {
      const source = sources[index];
      return source === undefined ? { value } : { value, entry: entries[source], before: before[source] };
    }),
  );
}
