import { isCollection, type ParsedNode } from 'yaml';
import { checkValue, type JsonObject, jsonEquals } from '../../values/json.ts';
import type { Path } from '../fault.ts';
import { MAX_SOURCE_BYTES, TOO_LARGE } from '../source.ts';
import { bottomOf, type Entry, entriesOf, topOf } from './entries.ts';
import { beginsLine, columnOf, spliced } from './lines.ts';
import { EditRefused, type Parsed, parseDraft, readDraft } from './read.ts';
import { type Hint, reconcile } from './reconcile.ts';
import { styleOf } from './style.ts';
import { type Edit, editValue, memberAt } from './values.ts';
import type { Pen } from './write.ts';

/** The lines of a member of a block map, to be written again elsewhere. */
function lift({ text, root, value }: Parsed, path: Path): Pen['carried'] {
  let node: ParsedNode | null = root;
  let entry: Entry | undefined;
  let floor = 0;
  for (const key of path) {
    if (!isCollection(node) || node.flow) return undefined;
    const entries = entriesOf(text, node);
    const index = entries.findIndex((each, at) => (each.key?.source ?? String(at)) === String(key));
    floor = entries[index - 1]?.end ?? 0;
    entry = entries[index];
    node = entry?.node ?? null;
  }
  if (!entry || !beginsLine(text, entry.start)) return undefined;
  const margin = new RegExp(`^ {0,${columnOf(text, entry.start)}}`);
  const lines = text.slice(topOf(text, entry, floor), bottomOf(text, entry)).split('\n');
  const member = { key: entry.key?.source, value: memberAt(value, path) ?? null };
  return { ...member, lines: lines.map((line) => line.replace(margin, '')) };
}

function hintOf([edit, another]: Edit[], after: JsonObject): Hint | undefined {
  if (!edit || another || 'set' in edit || 'move' in edit) return undefined;
  const path = 'rename' in edit ? edit.rename : edit.remove;
  const within = memberAt(after, path.slice(0, -1));
  if ('remove' in edit) return { within, removed: Number(path.at(-1)) };
  return { within, renamed: { from: String(path.at(-1)), to: edit.to } };
}

/** Of `edits`, only the first may rename or move, and then it is alone. */
function applyTogether(raw: string, edits: Edit[]): string {
  const parsed = parseDraft(raw);
  const after = edits.reduce(editValue, parsed.value);
  if (jsonEquals(parsed.value, after)) return raw;
  checkValue(after);
  const [edit] = edits;
  const style = styleOf(parsed);
  const carried = edit && 'move' in edit ? lift(parsed, edit.move) : undefined;
  const pens: Pen[] = [
    ...(carried ? [{ ...style, blocks: true, carried }] : []),
    { ...style, blocks: true },
    { ...style, blocks: false },
  ];
  for (const pen of pens) {
    const text = spliced(raw, reconcile(parsed, after, pen, hintOf(edits, after)));
    if (text.length > MAX_SOURCE_BYTES) throw new EditRefused(`With this change the file ${TOO_LARGE}. Shorten it.`);
    if (jsonEquals(readDraft(text).value, after)) return text;
  }
  throw new EditRefused(
    'The file would not read back with this change, so it is not made. Make it in the file itself.',
  );
}

/** Changes only the lines concerned. Throws `EditRefused` rather than give a text that holds anything else. */
export function applyEdits(text: string, edits: readonly Edit[]): string {
  // Each batch costs one reading of the file, however many settings it changes.
  const batches: Edit[][] = [];
  let open: Edit[] | undefined;
  for (const edit of edits) {
    if ('rename' in edit || 'move' in edit) {
      batches.push([edit]);
      open = undefined;
    } else if (open) open.push(edit);
    else {
      open = [edit];
      batches.push(open);
    }
  }
  return batches.reduce(applyTogether, text);
}
