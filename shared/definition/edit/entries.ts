import { isCollection, isMap, isScalar, type ParsedNode, type Scalar, type YAMLMap, type YAMLSeq } from 'yaml';
import { columnOf, lineEnd, lineStart, marginOf, nextToken, past, upOver } from './lines.ts';

export type Collection = YAMLMap.Parsed | YAMLSeq.Parsed;

/** Where a member of a map, or an item of a list, is written. */
export interface Entry {
  key?: Scalar.Parsed;
  node: ParsedNode | null;
  /** At its key or dash. */
  start: number;
  /** After its colon or dash. */
  head: number;
  /** After its value. */
  end: number;
}

export const isBlockText = (
  node: ParsedNode | null,
): node is Scalar.Parsed & { type: 'BLOCK_LITERAL' | 'BLOCK_FOLDED' } =>
  isScalar(node) && (node.type === 'BLOCK_LITERAL' || node.type === 'BLOCK_FOLDED');

export const isBlockCollection = (node: ParsedNode | null): boolean => isCollection(node) && !node.flow;

export const isUnwritten = (node: ParsedNode | null): boolean => !node || node.range[0] === node.range[1];

const known = new WeakMap<Collection, Entry[]>();

function endOf(text: string, node: ParsedNode | null, head: number): number {
  if (!node || isUnwritten(node)) return past(text, head, /(?:[ \t]+[&!][^\s,\]}]*)*/y);
  // The library's range of a block collection takes in the comments after it.
  if (isCollection(node) && !node.flow) return entriesOf(text, node).at(-1)?.end ?? head;
  const end = node.range[1];
  return text[end - 1] === '\n' ? end - 1 : end;
}

export function entriesOf(text: string, collection: Collection): Entry[] {
  const cached = known.get(collection);
  if (cached) return cached;
  const { flow, range } = collection;
  // `[a: 1]` holds a map with no braces.
  let at = flow && '[{'.includes(text.charAt(range[0])) ? range[0] + 1 : range[0];
  const written = isMap(collection)
    ? collection.items.map(({ key, value }) => ({ key: key as Scalar.Parsed, node: value }))
    : collection.items.map((node) => ({ key: undefined, node }));
  const entries = written.map(({ key, node }) => {
    const start = nextToken(text, at);
    const colon = key && nextToken(text, key.range[1]);
    const afterKey = key && (text[colon ?? 0] === ':' ? (colon ?? 0) + 1 : key.range[1]);
    const head = afterKey ?? (flow ? start : start + 1);
    const end = endOf(text, node, head);
    at = flow ? nextToken(text, end) + 1 : end;
    return { key, node, start, head, end };
  });
  known.set(collection, entries);
  return entries;
}

/** The end of an entry's last line, or of the comments that are indented under it. */
export function bottomOf(text: string, { start, end }: Entry): number {
  const deeper = new RegExp(`(?:(?:\\n[ \\t]*)*?\\n {${columnOf(text, start) + 1},}#[^\\n]*)*`, 'y');
  return past(text, lineEnd(text, end), deeper);
}

/** The start of an entry's first line, or of the comments right above it. `floor` is the end of what comes before. */
export function topOf(text: string, { start }: Entry, floor: number): number {
  const comment = `${marginOf(text, start)}#`;
  const top = upOver(text, lineStart(text, start), floor, (line) => line.startsWith(comment));
  // Comments that open the file are the file's.
  return top === 0 ? lineStart(text, start) : top;
}
