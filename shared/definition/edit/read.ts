import type { ParsedNode } from 'yaml';
import { isJsonObject, type JsonObject } from '../../values/json.ts';
import { MAX_SOURCE_BYTES, normalText, TOO_LARGE } from '../source.ts';
import { parseYaml } from '../yaml-syntax.ts';
import { readValue } from '../yaml-value.ts';

/** A change that was not made. Its message is for the person who asked for it. */
export class EditRefused extends Error {
  override readonly name = 'EditRefused';
}

export interface Parsed {
  /** With no byte order mark and plain line ends. The ranges of `root` count in this. */
  text: string;
  /** Null if the file holds nothing but comments. */
  root: ParsedNode | null;
  value: JsonObject;
}

/** An edit starts from the text that the last one read back, and the editor then reads the same text. */
let last: { raw: string; parsed: Parsed } | undefined;

/** Reads as the validator does, and throws at the first thing that it would report. */
export function parseDraft(raw: string): Parsed {
  if (last?.raw === raw) return last.parsed;
  if (raw.length > MAX_SOURCE_BYTES) throw new EditRefused(`This file ${TOO_LARGE}. Move scripts to their own files.`);
  const text = normalText(raw);
  const abort = (offset: number, message: string, fix: string): never => {
    throw new EditRefused(`Line ${text.slice(0, offset).split('\n').length}: ${message}. ${fix}`);
  };
  const contents = parseYaml(text, abort)?.contents ?? null;
  const root = contents && contents.range[1] > contents.range[0] ? contents : null;
  const { value, offset } = root ? readValue(root, { text, report: abort, abort }) : { value: {}, offset: 0 };
  if (!isJsonObject(value)) return abort(offset, 'This is not a map of keys to values', 'Write `key: value` lines.');
  last = { raw, parsed: { text, root, value } };
  return last.parsed;
}

/** The file as it is written, with no default filled in. The value is shared: do not change it. */
export function readDraft(text: string): { value: JsonObject | undefined; problem?: string } {
  try {
    return { value: parseDraft(text).value };
  } catch (error) {
    if (error instanceof EditRefused) return { value: undefined, problem: error.message };
    throw error;
  }
}
