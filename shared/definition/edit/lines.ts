// Positions in a text whose lines end in "\n".

export const lineStart = (text: string, at: number): number => (at === 0 ? 0 : text.lastIndexOf('\n', at - 1) + 1);

/** Before the line's "\n". */
export function lineEnd(text: string, at: number): number {
  const end = text.indexOf('\n', at);
  return end === -1 ? text.length : end;
}

export const columnOf = (text: string, at: number): number => at - lineStart(text, at);

export const spaces = (count: number): string => ' '.repeat(count);

/** What the sticky `pattern` matches at `at`, or nothing. */
export function matchAt(text: string, at: number, pattern: RegExp): string {
  pattern.lastIndex = at;
  return pattern.exec(text)?.[0] ?? '';
}

export const past = (text: string, at: number, pattern: RegExp): number => at + matchAt(text, at, pattern).length;

/** Past white space and comments. */
export const nextToken = (text: string, at: number): number => past(text, at, /(?:[ \t\n]+|#[^\n]*)*/y);

/** The white space that the line of `at` begins with. */
export const marginOf = (text: string, at: number): string => matchAt(text, lineStart(text, at), /[ \t]*/y);

export const beginsLine = (text: string, at: number): boolean => marginOf(text, at).length === columnOf(text, at);

/** From the end of a line to the end of the last blank line that follows it. */
export const pastBlankLines = (text: string, end: number): number => past(text, end, /(?:\n[ \t]*(?=\n))*/y);

/** From the start of a line up over the lines that pass `test`, but not above `floor`. */
export function upOver(text: string, start: number, floor: number, test: (line: string) => boolean): number {
  let top = start;
  while (top > 0) {
    const above = lineStart(text, top - 1);
    if (above < floor || !test(text.slice(above, top - 1))) break;
    top = above;
  }
  return top;
}

export interface Splice {
  from: number;
  to: number;
  text: string;
}

/** Makes splices, which count in the normal form of `raw`, in `raw` itself. Deletions may overlap. */
export function spliced(raw: string, splices: Splice[]): string {
  const newline = /\r\n?|\n/.exec(raw)?.[0] ?? '\n';
  let rawAt = raw.startsWith('\uFEFF') ? 1 : 0;
  let result = raw.slice(0, rawAt);
  let at = 0;
  const advance = (to: number): string => {
    const from = rawAt;
    for (; at < to; at++) rawAt += raw.startsWith('\r\n', rawAt) ? 2 : 1;
    return raw.slice(from, rawAt);
  };
  for (const { from, to, text } of splices.toSorted((a, b) => a.from - b.from)) {
    result += advance(from) + text.replaceAll('\n', newline);
    advance(to);
  }
  return result + raw.slice(rawAt);
}
