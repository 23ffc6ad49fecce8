import { isAlias, isCollection, isMap, isSeq, type ParsedNode } from 'yaml';
import { isJsonObject, type Json, type JsonObject, jsonEquals } from '../../values/json.ts';
import { readValue } from '../yaml-value.ts';
import { type Arrangement, arrangeBlock, arrangeInline, arrangeSpread, isSpread, unbracket } from './arrange.ts';
import { type Collection, type Entry, entriesOf } from './entries.ts';
import { columnOf, lineEnd, type Splice, spaces } from './lines.ts';
import { isMerge, type Kept, type Plan, planList, planMap } from './plan.ts';
import { EditRefused, type Parsed } from './read.ts';
import { replaceScalar, replaceValue, type Setting } from './replace.ts';
import { type Pen, writeBlock, writeFlow, writeFlowMember, writeKey } from './write.ts';

// Walks the file beside the value that it should hold, and splices where they differ.

/** What the two values do not show: which key was renamed, or which item removed. */
export interface Hint {
  /** The map or list as it is afterwards. */
  within: Json | undefined;
  renamed?: { from: string; to: string };
  removed?: number;
}

interface Walk {
  text: string;
  pen: Pen;
  hint: Hint | undefined;
  splices: Splice[];
  /** What each anchor holds afterwards. An alias that would change with it is written out instead. */
  anchors: Map<string, Json>;
}

/** Where a collection is written. The top of the file has no owner. */
type Place = { owner: Entry; setting: Setting } | undefined;

const LONG_LINE = 100;

function refuse(): never {
  throw new EditRefused('This `<<` is too intricate to edit around. Make the change in the file itself.');
}

/** What a map's `<<` brings in, unless that is more than the map should hold. */
function inheritedBy(entries: Entry[], after: JsonObject, { text, anchors }: Walk): JsonObject | undefined {
  const sources = entries
    .filter(isMerge)
    .flatMap(({ node }): (ParsedNode | null)[] => (isSeq(node) ? node.items : [node]))
    .map((node) => {
      if (isAlias(node)) return anchors.get(node.source);
      const { value } = readValue(node, { text, report: refuse, abort: refuse });
      if (node?.anchor) anchors.set(node.anchor, value);
      return value;
    });
  if (sources.length === 0 || !sources.every(isJsonObject)) return undefined;
  const inherited: JsonObject = Object.assign({}, ...sources.toReversed());
  return Object.keys(inherited).every((key) => Object.hasOwn(after, key)) ? inherited : undefined;
}

function planOf(node: Collection, before: Json | undefined, after: Json, walk: Walk): Plan | undefined {
  const entries = entriesOf(walk.text, node);
  const { renamed, removed }: Partial<Hint> = walk.hint?.within === after ? walk.hint : {};
  if (Array.isArray(before) && Array.isArray(after)) return planList(entries, before, after, removed);
  if (!isJsonObject(before) || !isJsonObject(after)) return undefined;
  return planMap(entries, { before, after, renamed, inherited: inheritedBy(entries, after, walk) });
}

/** True of brackets on one line that new members would make too long. */
function outgrowsLine({ text, pen, entries, first, kept }: Arrangement, node: Collection, owner: Entry): boolean {
  const added = [...first, ...[...kept.values()].flatMap((each) => each.added)];
  const end = lineEnd(text, owner.start);
  if (added.length === 0 || node.anchor || node.tag || end < owner.end) return false;
  if (entries.some(({ key, head }) => key && !text.startsWith(': ', head - 1))) return false;
  const growth = added.map((member) => `, ${writeFlowMember(member, pen)}`).join('');
  return growth.includes('\\n') || columnOf(text, owner.end) + growth.length > LONG_LINE;
}

function arrange(arrangement: Arrangement, node: Collection, setting: Setting, place: Place): Iterable<Splice> {
  if (setting === 'spread') return arrangeSpread(arrangement);
  if (setting === 'block') {
    const isTopNodes = place?.owner.key?.source === 'nodes' && columnOf(arrangement.text, place.owner.start) === 0;
    return arrangeBlock(arrangement, !place || isTopNodes);
  }
  const outgrown = place?.setting === 'block' && outgrowsLine(arrangement, node, place.owner);
  return outgrown ? unbracket(arrangement, node, place.owner) : arrangeInline(arrangement);
}

/** False if nothing of the collection can stay. */
function reconcileCollection(
  node: Collection,
  before: Json | undefined,
  after: Json,
  place: Place,
  walk: Walk,
): boolean {
  const { text, pen, splices } = walk;
  const plan = planOf(node, before, after, walk);
  if (!plan || plan.kept.size === 0) return false;
  const entries = entriesOf(text, node);
  const grows = plan.first.length > 0 || [...plan.kept.values()].some(({ added }) => added.length > 0);
  const rearranged = grows || plan.kept.size < entries.length;
  const isBarePair = node.flow && isMap(node) && text[node.range[0]] !== '{';
  if (rearranged && isBarePair) return false;
  const setting = node.flow ? (isSpread(text, node, entries) ? 'spread' : 'inline') : 'block';
  const around = rearranged ? [...arrange({ ...plan, text, pen, entries }, node, setting, place)] : [];
  // Where two splices start at one place, what opens the collection comes first and what follows an entry last.
  const opens = ({ from }: Splice): boolean => from <= (entries[0]?.start ?? 0);
  splices.push(...around.filter(opens));
  for (const entry of entries) {
    const kept = plan.kept.get(entry);
    if (kept && !isMerge(entry)) reconcileEntry(kept, setting, walk);
  }
  splices.push(...around.filter((splice) => !opens(splice)));
  return true;
}

/** False if the value has to be written anew. */
function reconcileValue({ entry, before, value }: Kept, setting: Setting, walk: Walk): boolean {
  const { node } = entry;
  if (isAlias(node)) return jsonEquals(walk.anchors.get(node.source), value);
  if (isCollection(node) && node.items.length > 0) {
    return reconcileCollection(node, before, value, { owner: entry, setting }, walk);
  }
  if (jsonEquals(before, value)) return true;
  const splice = replaceScalar(entry, value, walk.pen, setting);
  if (splice) walk.splices.push(splice);
  return splice !== undefined;
}

function reconcileEntry(kept: Kept, setting: Setting, walk: Walk): void {
  const { entry, key, value } = kept;
  if (entry.key && key !== undefined && key !== entry.key.source) {
    const [from, to] = entry.key.range;
    walk.splices.push({ from, to, text: writeKey(key, walk.pen, entry.key.type) });
  }
  if (!reconcileValue(kept, setting, walk)) walk.splices.push(replaceValue(walk.text, entry, value, walk.pen, setting));
  else if (entry.node?.anchor) walk.anchors.set(entry.node.anchor, value);
}

function rewriteAll({ text, root }: Parsed, after: JsonObject, pen: Pen): Splice {
  const margin = spaces(root ? columnOf(text, root.range[0]) : 0);
  const inBrackets = (isMap(root) && root.flow) || Object.keys(after).length === 0;
  const written = inBrackets ? writeFlow(after, pen, margin) : writeBlock(after, pen, margin, true);
  if (!isMap(root))
    return { from: text.length, to: text.length, text: `${/[^\n]$/.test(text) ? '\n' : ''}${written}\n` };
  const to = root.flow ? root.range[1] : (entriesOf(text, root).at(-1)?.end ?? 0);
  return { from: root.range[0], to, text: written };
}

export function reconcile(parsed: Parsed, after: JsonObject, pen: Pen, hint?: Hint): Splice[] {
  const { text, root, value } = parsed;
  const walk: Walk = { text, pen, hint, splices: [], anchors: new Map() };
  if (isMap(root) && reconcileCollection(root, value, after, undefined, walk)) return walk.splices;
  return [rewriteAll(parsed, after, pen)];
}
