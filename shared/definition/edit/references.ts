import { isJsonObject, type Json } from '../../values/json.ts';
import type { Path } from '../fault.ts';
import type { Edit } from './values.ts';

/** Text that Liquid does not evaluate, or else an output or a tag. */
const MARKUP =
  /\{%-?\s*(raw|comment)\s*-?%\}.*?(?:\{%-?\s*end\1\s*-?%\}|$)|\{\{(?:"[^"]*"|'[^']*'|.)*?(?:\}\}|$)|\{%.*?(?:%\}|$)/gs;
/** `nodes.id` or `nodes["id"]`, or else a string, which is passed over. */
const REFERENCE = /(?<!\w|[^.]\.|\w-)nodes(?:\.((?:\w|-(?![}%]))+)|\[\s*["']([\w-]+)["']\s*\])|"[^"]*"|'[^']*'/g;

function renameInMarkup(markup: string, from: string, to: string): string {
  return markup.replace(REFERENCE, (found, dotted, quoted) =>
    (dotted ?? quoted) === from ? `nodes${found.slice('nodes'.length).replace(from, to)}` : found,
  );
}

/** Edits that make the templates in a setting name the node `to` where they name `from`. */
export function* renameReferences(setting: Json | undefined, at: Path, from: string, to: string): Generator<Edit> {
  if (typeof setting === 'string') {
    const value = setting.replace(MARKUP, (markup, verbatim) => (verbatim ? markup : renameInMarkup(markup, from, to)));
    if (value !== setting) yield { set: at, value };
  } else if (Array.isArray(setting)) {
    for (const [index, item] of setting.entries()) yield* renameReferences(item, [...at, index], from, to);
  } else if (isJsonObject(setting)) {
    for (const [key, member] of Object.entries(setting)) yield* renameReferences(member, [...at, key], from, to);
  }
}
