import { type Json, type JsonObject, objectOf, pointerKey } from '../../values/json.ts';

/** Why an operation cannot become a tool. */
export class Unusable extends Error {
  readonly fix: string;

  constructor(message: string, fix: string) {
    super(message);
    this.fix = fix;
  }
}

export const listOf = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : []);

/** The first paragraph, cut short: a model pays for each word on each turn. */
export function brief(text: Json | undefined, most: number): string {
  const [first = ''] = typeof text === 'string' ? text.trim().split(/\r?\n\r?\n/, 1) : [];
  const plain = first
    .slice(0, 4 * most)
    .replace(/\]\(http[^)\s]*\)/g, ']')
    .replace(/\s+/g, ' ');
  return plain.length > most ? `${plain.slice(0, most).replace(/ \S*$/, '')}…` : plain;
}

export function target(document: JsonObject, ref: string): Json {
  if (!ref.startsWith('#/'))
    throw new Unusable(`it refers to ${ref}, outside the document`, 'Bundle the document into one file.');
  let found: Json | undefined = document;
  for (const part of ref.slice(2).split('/')) {
    const key = pointerKey(decodeURIComponent(part));
    const holder: JsonObject = Array.isArray(found) ? Object.fromEntries(found.entries()) : objectOf(found);
    found = Object.hasOwn(holder, key) ? holder[key] : undefined;
  }
  if (found === undefined) throw new Unusable(`it refers to ${ref}, which is not there`, 'Correct the document.');
  return found;
}

/** A path item, parameter or request body, which may be given by reference. */
export function follow(document: JsonObject, value: Json | undefined): JsonObject {
  const seen = new Set<string>();
  let found = objectOf(value);
  while (typeof found.$ref === 'string') {
    if (seen.has(found.$ref)) throw new Unusable(`${found.$ref} refers to itself`, 'Correct the document.');
    seen.add(found.$ref);
    found = objectOf(target(document, found.$ref));
  }
  return found;
}
