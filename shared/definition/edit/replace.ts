import { isScalar, type Scalar } from 'yaml';
import type { Json } from '../../values/json.ts';
import { linesAt } from './arrange.ts';
import { type Entry, isBlockCollection, isBlockText, isUnwritten } from './entries.ts';
import { columnOf, lineEnd, marginOf, matchAt, nextToken, type Splice, spaces } from './lines.ts';
import { isNested, type Pen, writeAfterHead, writeFlow, writeScalar } from './write.ts';
import { blockText } from './write-text.ts';

/** How the collection around an entry is written. */
export type Setting = 'block' | 'spread' | 'inline';

const MIN_FOLD = 72;

/** Block text stays block text, as far in and as wide as it was. */
function sameBlockText(text: string, entry: Entry, old: Scalar.Parsed, value: string, pen: Pen): string | undefined {
  const column = columnOf(text, entry.start);
  const lines = text.slice(old.range[0], entry.end).split('\n').slice(1);
  const filled = lines.filter((line) => line.trim() !== '');
  const indent = filled.reduce((least, line) => Math.min(least, line.search(/[^ ]/)), Number.POSITIVE_INFINITY);
  const width = filled.reduce((most, line) => Math.max(most, line.length - indent), MIN_FOLD);
  const step = filled.length > 0 ? spaces(indent - column) : pen.step;
  return blockText(value, { margin: spaces(column), step, foldAt: old.type === 'BLOCK_FOLDED' ? width : undefined });
}

/** The comment on an entry's first line, or else after its value. */
function commentOf(text: string, { node, head, end }: Entry): string {
  const opening = matchAt(text, head, /(?:[ \t]+[&!|>]\S*)*[ \t]+#[^\n]*/y);
  if (opening) return /[ \t]+#.*/.exec(opening)?.[0] ?? '';
  return isBlockCollection(node) || isBlockText(node) ? '' : matchAt(text, end, /[ \t]+#[^\n]*/y);
}

function replaceInBlock(text: string, entry: Entry, value: Json, pen: Pen): Splice {
  const { node, key } = entry;
  const margin = spaces(columnOf(text, entry.start));
  const same = pen.blocks && isBlockText(node) && typeof value === 'string';
  const block = same ? sameBlockText(text, entry, node, value, pen) : undefined;
  const written = block ? ` ${block}` : writeAfterHead({ key: key?.source, value }, pen, margin);
  const firstLine = lineEnd(written, 0);
  const lines = written.slice(0, firstLine) + commentOf(text, entry) + written.slice(firstLine);
  return linesAt(text, entry.head, lineEnd(text, entry.end), lines);
}

function replaceInFlow(text: string, entry: Entry, value: Json, pen: Pen, setting: Setting): Splice {
  const written = writeFlow(value, pen, setting === 'spread' ? marginOf(text, entry.start) : undefined);
  if (!isUnwritten(entry.node)) return { from: nextToken(text, entry.head), to: entry.end, text: written };
  const colon = entry.key && text[entry.head - 1] !== ':' ? ':' : '';
  return { from: entry.head, to: entry.end, text: `${colon} ${written}` };
}

/** A scalar that stays on its line changes nothing but itself, and keeps its quotes and its anchor. */
export function replaceScalar({ node }: Entry, value: Json, pen: Pen, setting: Setting): Splice | undefined {
  if (!isScalar(node) || isUnwritten(node) || isBlockText(node) || node.tag || isNested(value)) return undefined;
  const needsLines = typeof value === 'string' && value.includes('\n') && !node.source.includes('\n');
  if (needsLines && setting === 'block') return undefined;
  return { from: node.range[0], to: node.range[1], text: writeScalar(value, pen, setting !== 'block', node.type) };
}

/** Writes an entry's value anew, without its anchor. */
export const replaceValue = (text: string, entry: Entry, value: Json, pen: Pen, setting: Setting): Splice =>
  setting === 'block' ? replaceInBlock(text, entry, value, pen) : replaceInFlow(text, entry, value, pen, setting);
