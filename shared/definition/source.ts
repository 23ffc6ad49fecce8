import { LineCounter } from 'yaml';
import { isJsonObject, type JsonObject } from '../values/json.ts';
import { type Fault, InvalidDefinition, type Path, type Report } from './fault.ts';
import { parseYaml, type ReportAt } from './yaml-syntax.ts';
import { type Located, readValue } from './yaml-value.ts';

/** A YAML or JSON file. `file` is how faults name it. */
export interface Source {
  file: string;
  text: string;
}

export const MAX_SOURCE_BYTES = 1024 * 1024;
export const TOO_LARGE = `is larger than ${MAX_SOURCE_BYTES / 2 ** 20} MB`;
const MAX_FAULTS = 1000;

/** The same text whichever system saved it. */
export const normalText = (text: string): string => text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');

function offsetOf(root: Located, path: Path, at: 'key' | 'value'): number {
  let located = root;
  for (const key of path) {
    const member = located.members?.get(String(key));
    if (!member) return located.keyOffset ?? located.offset;
    located = member;
  }
  // A map or list often starts on the line after its key.
  return at === 'key' || located.members ? (located.keyOffset ?? located.offset) : located.offset;
}

type ReportAtPath = (...fault: [...Parameters<ReportAt>, path?: Path]) => void;

function faultLog({ file, text }: Source): { faults: Fault[]; report: ReportAtPath } {
  const lines = new LineCounter();
  lines.addNewLine(0);
  for (const { index } of text.matchAll(/\n/g)) lines.addNewLine(index + 1);
  const faults: Fault[] = [];
  const report: ReportAtPath = (offset, message, fix, path) => {
    const { line, col: column } = lines.linePos(offset);
    if (faults.length < MAX_FAULTS)
      return void faults.push({ file, line, column, message, fix, ...(path && { path }) });
    faults.push({ file, line, column, message: `Stopped after ${MAX_FAULTS} faults`, fix: 'Fix these first.' });
    throw new InvalidDefinition(faults);
  };
  return { faults, report };
}

/** Reads a file that holds a map and hands it to `check`. There is a result only if nothing was reported. */
export async function checkSource<Result>(
  source: Source,
  check: (value: JsonObject, report: Report) => Result | undefined | Promise<Result | undefined>,
): Promise<{ result?: Result; faults: Fault[] }> {
  const tooLarge = source.text.length > MAX_SOURCE_BYTES;
  const text = tooLarge ? '' : normalText(source.text);
  const { faults, report } = faultLog({ file: source.file, text });
  const abort = (offset: number, message: string, fix: string): never => {
    report(offset, message, fix);
    throw new InvalidDefinition(faults);
  };
  try {
    if (tooLarge) abort(0, `This file ${TOO_LARGE}`, 'Split it, or move scripts to files of their own.');
    const document = parseYaml(text, report);
    if (!document) return { faults };
    const root = readValue(document.contents, { text, report, abort });
    if (!isJsonObject(root.value)) {
      const message = root.value === null ? 'This file is empty' : 'This file does not hold a map of keys to values';
      return abort(root.offset, message, 'Write `key: value` lines; `stepwell init` makes an example.');
    }
    const result = await check(root.value, (path, message, fix, at = 'value') =>
      report(offsetOf(root, path, at), message, fix, path),
    );
    if (result !== undefined && faults.length === 0) return { result, faults };
  } catch (error) {
    if (!(error instanceof InvalidDefinition)) throw error;
  }
  return { faults: faults.sort((a, b) => a.line - b.line || a.column - b.column) };
}
