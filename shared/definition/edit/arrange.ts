import { isJsonObject } from '../../values/json.ts';
import { bottomOf, type Collection, type Entry, isBlockCollection, topOf } from './entries.ts';
import {
  beginsLine,
  columnOf,
  lineEnd,
  lineStart,
  marginOf,
  nextToken,
  past,
  pastBlankLines,
  type Splice,
  spaces,
  upOver,
} from './lines.ts';
import type { Plan } from './plan.ts';
import { type Member, type Pen, writeFlowMember, writeMember } from './write.ts';

// Adds and removes the entries of a collection, of which at least one stays.

export interface Arrangement extends Plan {
  text: string;
  pen: Pen;
  entries: Entry[];
}

const cut = (from: number, to: number): Splice => ({ from, to, text: '' });
const put = (at: number, text: string): Splice => ({ from: at, to: at, text });

/** Puts lines at the end of a line. If they end in empty lines of block text, those that follow would join them. */
export const linesAt = (text: string, from: number, to: number, lines: string): Splice => ({
  from,
  to: lines.endsWith('\n') ? pastBlankLines(text, to) : to,
  text: lines,
});

/** A comment above a node goes with it. One above a single setting may speak for its neighbours too. */
function firstLineOf({ text, entries }: Arrangement, entry: Entry, index: number): number {
  if (!isBlockCollection(entry.node)) return lineStart(text, entry.start);
  return topOf(text, entry, entries[index - 1]?.end ?? 0);
}

function* removeLines(arrangement: Arrangement): Generator<Splice> {
  const { text, entries, kept } = arrangement;
  const firstKept = entries.findIndex((entry) => kept.has(entry));
  const [head] = entries;
  const lastLeading = entries[firstKept - 1];
  // The first entry may share its line with a dash, which the next then moves up to.
  const shared = head && lastLeading && !beginsLine(text, head.start);
  if (shared) yield cut(head.start, past(text, bottomOf(text, lastLeading), /[ \t\n]*/y));
  for (const [index, entry] of entries.entries()) {
    if (kept.has(entry) || (shared && index < firstKept)) continue;
    const top = firstLineOf(arrangement, entry, index);
    const bottom = bottomOf(text, entry);
    const below = pastBlankLines(text, bottom);
    if (index < firstKept) yield cut(top, below + 1);
    else {
      const floor = (entries[index - 1]?.end ?? 0) + 1;
      const takesGap = below > bottom || index === entries.length - 1;
      yield cut((takesGap ? upOver(text, top, floor, (line) => line.trim() === '') : top) - 1, bottom);
    }
  }
}

/** `spacedAlone` says whether to set maps apart where one entry gives no example. */
export function* arrangeBlock(arrangement: Arrangement, spacedAlone: boolean): Generator<Splice> {
  const { text, pen, entries, first, kept } = arrangement;
  const [head, beforeLast, last] = [entries[0], entries.at(-2), entries.at(-1)];
  if (!head || !last) return;
  const margin = spaces(columnOf(text, head.start));
  const spaced = beforeLast ? /\n[ \t]*\n/.test(text.slice(beforeLast.end, last.start)) : spacedAlone;
  const gap = ({ value }: Member, above: string): string =>
    spaced && isJsonObject(value) && !above.endsWith('\n') ? '\n\n' : '\n';
  if (first.length > 0) {
    const lines = first.map((member) => writeMember(member, pen, margin)).map((one) => `${one}\n${margin}`);
    if (beginsLine(text, head.start)) {
      yield put(topOf(text, head, 0), margin + lines.join('').slice(0, -margin.length || undefined));
    } else yield put(head.start, lines.join(''));
  }
  for (const { entry, added } of kept.values()) {
    if (added.length === 0) continue;
    const bottom = bottomOf(text, entry);
    // Under block text, an empty line may become part of it.
    const above = pen.blocks ? text.charAt(bottom - 1) : '\n';
    const lines = added.reduce(
      (written, member) => written + gap(member, written || above) + margin + writeMember(member, pen, margin),
      '',
    );
    yield linesAt(text, bottom, bottom, lines);
  }
  yield* removeLines(arrangement);
}

/** True of brackets that hold one entry to a line, as JSON usually does. */
export function isSpread(text: string, collection: Collection, entries: Entry[]): boolean {
  const apart = entries.length > 0 && entries.every(({ start }) => beginsLine(text, start));
  const commasFollow = entries.slice(0, -1).every(({ end }) => text[past(text, end, /[ \t]*/y)] === ',');
  return apart && commasFollow && beginsLine(text, collection.range[1] - 1);
}

export function* arrangeSpread(arrangement: Arrangement): Generator<Splice> {
  const { text, pen, entries, first, kept } = arrangement;
  const [head, last] = [entries[0], entries.at(-1)];
  if (!head || !last) return;
  const margin = marginOf(text, head.start);
  const write = (member: Member): string => margin + writeFlowMember(member, pen, margin);
  const trailingComma = text[nextToken(text, last.end)] === ',';
  const lastKept = entries.findLast((entry) => kept.has(entry));
  yield put(lineStart(text, head.start), first.map((member) => `${write(member)},\n`).join(''));
  for (const { entry, added } of kept.values()) {
    const comma = nextToken(text, entry.end);
    const closes = entry === lastKept && !trailingComma;
    if (text[comma] !== ',' && added.length > 0) yield put(entry.end, ',');
    if (text[comma] === ',' && closes && added.length === 0) yield cut(comma, comma + 1);
    if (added.length > 0) yield put(lineEnd(text, entry.end), `\n${added.map(write).join(',\n')}${closes ? '' : ','}`);
  }
  yield* removeLines(arrangement);
}

export function* arrangeInline({ text, pen, entries, first, kept }: Arrangement): Generator<Splice> {
  const [head, second] = entries;
  if (!head) return;
  const comma = pen.tight || (second && text.slice(head.end, second.start) === ',') ? ',' : ', ';
  const lastKept = entries.findLastIndex((entry) => kept.has(entry));
  yield put(head.start, first.map((member) => writeFlowMember(member, pen) + comma).join(''));
  for (const [index, entry] of entries.entries()) {
    const added = kept.get(entry)?.added;
    if (added) yield put(entry.end, added.map((member) => comma + writeFlowMember(member, pen)).join(''));
    else if (index < lastKept) yield cut(entry.start, entries[index + 1]?.start ?? entry.end);
    else yield cut(entries[index - 1]?.end ?? entry.start, entry.end);
  }
}

/** Takes the brackets off a collection on one line, under `owner`. Its entries stay as they are written. */
export function* unbracket(arrangement: Arrangement, collection: Collection, owner: Entry): Generator<Splice> {
  const { text, pen, entries, first, kept } = arrangement;
  const dash = entries[0]?.key ? '' : '- ';
  const margin = spaces(columnOf(text, owner.start)) + (owner.key ? (dash ? pen.listStep : pen.step) : '  ');
  const lines = (members: Member[]): string =>
    members.map((member) => `\n${margin}${writeMember(member, pen, margin)}`).join('');
  const comment = text.slice(collection.range[1], lineEnd(text, owner.end));
  let from = owner.head;
  let pending = lines(first);
  for (const entry of entries.filter((each) => kept.has(each))) {
    const lead = `${pending}\n${margin}${dash}`;
    const opening = owner.key || comment.trim() ? comment + lead : ` ${lead.trimStart()}`;
    yield { from, to: entry.start, text: from === owner.head ? opening : lead };
    from = entry.end;
    pending = lines(kept.get(entry)?.added ?? []);
  }
  yield linesAt(text, from, lineEnd(text, owner.end), pending);
}
