import type { Scalar } from 'yaml';

/** What YAML allows only as an escape. */
const UNPRINTABLE = /[^\P{Cc}\n\t]|[\p{Cs}\u2028\u2029\uFEFF\uFFFE\uFFFF]/u;
/** Older YAML, which other tools read, takes `no` and `on` for booleans too. */
const KEYWORD = /^(?:true|false|null|yes|no|on|off)$/i;
const PLAIN = /^(?:[\p{L}_/$][^\n\t{}]*|\d+(?:ms|[smhdw]))$/u;

function isPlain(text: string, inFlow: boolean): boolean {
  if (!PLAIN.test(text) || KEYWORD.test(text) || /:\s|\s#|[\s:]$/.test(text)) return false;
  return !inFlow || !/[,[\]]/.test(text);
}

const escaped = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;

const doubleQuoted = (text: string): string => JSON.stringify(text).replace(new RegExp(UNPRINTABLE, 'gu'), escaped);

/** On one line, in the quotes that it `was` in where they can hold it. */
export function inlineText(text: string, inFlow: boolean, was?: Scalar.Type): string {
  if (was === 'QUOTE_DOUBLE' || text.includes('\n') || UNPRINTABLE.test(text)) return doubleQuoted(text);
  if (was !== 'QUOTE_SINGLE' && isPlain(text, inFlow)) return text;
  const single = was === 'QUOTE_SINGLE' || (/["\\]/.test(text) && !text.includes("'"));
  return single ? `'${text.replaceAll("'", "''")}'` : doubleQuoted(text);
}

function wrapped(line: string, width: number): string[] {
  const lines: string[] = [];
  for (const word of line.split(/(?<=\S) (?=\S)/)) {
    const open = lines.at(-1);
    if (open !== undefined && open.length + word.length < width) lines[lines.length - 1] = `${open} ${word}`;
    else lines.push(word);
  }
  return lines;
}

/** In folded text a line break is a space, and an empty line a break. */
const folded = (lines: string[], width: number): string[] =>
  lines.flatMap((line, index) => (line === '' ? [''] : [...(index > 0 ? [''] : []), ...wrapped(line, width)]));

export interface BlockShape {
  /** Of the key or dash that it belongs to. */
  margin: string;
  step: string;
  /** Set to fold it at this many characters. */
  foldAt?: number | undefined;
}

/** A header such as `|-` and the lines under it. Undefined if only quotes can hold the text. */
export function blockText(text: string, { margin, step, foldAt }: BlockShape): string | undefined {
  if (UNPRINTABLE.test(text) || text.trim() === '') return undefined;
  const lines = text.split('\n');
  const breaks = lines.length - 1 - lines.findLastIndex((line) => line !== '');
  const body = lines.slice(0, lines.length - breaks);
  const fold = foldAt !== undefined && body[0] !== '' && body.every((line) => !/^\s/.test(line));
  const indicator = /^\n*[ \t]/.test(text) ? step.length : '';
  const header = `${fold ? '>' : '|'}${indicator}${['-', ''][breaks] ?? '+'}`;
  const written = (fold ? folded(body, foldAt) : body).map((line) => line && margin + step + line);
  return [header, ...written].join('\n') + '\n'.repeat(Math.max(0, breaks - 1));
}
