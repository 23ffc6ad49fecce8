import { isMap, isSeq, type ParsedNode } from 'yaml';
import { entriesOf, isBlockCollection } from './entries.ts';
import { columnOf, marginOf, nextToken } from './lines.ts';
import type { Parsed } from './read.ts';

/** How a file is written, so that what is added looks like the rest. */
export interface Style {
  json: boolean;
  /** One level of indentation. */
  step: string;
  /** How far a list's dashes lie beyond its key. */
  listStep: string;
  /** JSON with no white space. */
  tight: boolean;
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** The indentation of the first block map or list that lies under a key. */
function stepOf(text: string, node: ParsedNode | null, kind: (node: unknown) => boolean): string | undefined {
  if (!isMap(node) || node.flow) return undefined;
  for (const { node: inner, start } of entriesOf(text, node)) {
    if (inner && kind(inner) && isBlockCollection(inner)) {
      return ' '.repeat(Math.max(0, columnOf(text, inner.range[0]) - columnOf(text, start)));
    }
    const found = stepOf(text, inner, kind);
    if (found !== undefined) return found;
  }
  return undefined;
}

export function styleOf({ text, root }: Parsed): Style {
  const flow = isMap(root) && root.flow === true;
  const json = flow && isJson(text);
  const step = (flow ? marginOf(text, nextToken(text, root.range[0] + 1)) : stepOf(text, root, isMap)) || '  ';
  return { json, step, listStep: stepOf(text, root, isSeq) ?? step, tight: json && /^\s*\{"[^"]*":\S/.test(text) };
}
