import type { Field } from '../values/form/fields.ts';
import type { Json } from '../values/json.ts';

// In a thread, several fields are asked for and answered as lines of `label: value`.

export const hintFor = ({ name, label, options }: Field): string =>
  `${label ?? name}${options ? ` (${options.join(', ')})` : ''}`;

/** What follows a heading: perhaps a remark in brackets, then a colon and the value. */
const VALUE = /^\s*(?:\([^)]*\)\s*)?:(.*)/s;

/** A label or an option may itself hold brackets or a colon, so a line goes to the longest heading that it begins with. */
export function answerIn(text: string, fields: Field[] = []): Json {
  if (fields.length <= 1) return text;
  const headings = fields
    .flatMap((field) => {
      const spellings = [hintFor(field), field.label ?? field.name, field.name];
      return spellings.map((heading) => ({ heading: heading.toLowerCase(), length: heading.length, name: field.name }));
    })
    .sort((a, b) => b.length - a.length);
  const entryIn = (line: string): [name: string, value: string][] => {
    for (const { heading, length, name } of headings) {
      const value = line.slice(0, length).toLowerCase() === heading ? VALUE.exec(line.slice(length))?.[1] : undefined;
      if (value !== undefined) return [[name, value.trim()]];
    }
    return [];
  };
  const entries = text.split('\n').flatMap((line) => entryIn(line.trim()));
  return entries.length > 0 ? Object.fromEntries(entries) : text;
}
