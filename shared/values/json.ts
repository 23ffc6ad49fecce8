import { LosslessNumber, parse } from 'lossless-json';
import { messageOf, Refusal, StepError } from './errors.ts';
import { compareNumbers, isNumeric, MAX_DIGITS, parseNumber } from './numbers.ts';

/** An integer past 2^53 is a `bigint`, and a decimal that a double would change is a `LosslessNumber`. */
export type Json = null | boolean | number | bigint | LosslessNumber | string | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json;
}

export const MAX_VALUE_BYTES = 4 * 1024 * 1024;
export const MAX_DEPTH = 100;

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof LosslessNumber);
}

/** A double holds any number of up to 15 digits with no exponent. A match inside a string only costs time. */
const MAY_LOSE_DIGITS = /(?:^|[:,[])\s*-?\d(?:[\d.]{15}|[\d.]{0,14}[eE])/;

function parseExactly(text: string): Json {
  return parse(text, null, { parseNumber, onDuplicateKey: ({ newValue }) => newValue }) as Json;
}

/** For text that Stepwell wrote itself. */
export function parseJson(text: string): Json {
  return MAY_LOSE_DIGITS.test(text) ? parseExactly(text) : JSON.parse(text);
}

/** For text from outside. A byte order mark is ignored. */
export function parseUntrustedJson(text: string): Json {
  const json = text.startsWith('\uFEFF') ? text.slice(1) : text;
  refuseExcess(json);
  try {
    return parseJson(json);
  } catch {
    return parseOrExplain(json);
  }
}

/** The native parser does not always say where it stopped; the library does. */
function parseOrExplain(text: string): Json {
  try {
    return parseExactly(text);
  } catch (error) {
    const cause = messageOf(error)
      .replace(/(?<=^Invalid number '.{30}).+(?=', )/, '…')
      .replace(/position (\d+)$/, (_, offset) => placeOf(text, Number(offset)));
    throw new Refusal('invalid', `This is not valid JSON: ${cause}. Correct it and try again.`);
  }
}

function placeOf(text: string, offset: number): string {
  let line = 1;
  let lineStart = 0;
  for (let at = text.indexOf('\n'); at !== -1 && at < offset; at = text.indexOf('\n', lineStart)) {
    line++;
    lineStart = at + 1;
  }
  return `line ${line}, column ${offset - lineStart + 1}`;
}

/** One pass with no recursion, before any parser spends stack on nesting or time on a huge number. */
function refuseExcess(text: string): void {
  let depth = 0;
  let digits = 0;
  for (let at = 0; at < text.length; at++) {
    const char = text.charAt(at);
    if (char >= '0' && char <= '9') digits++;
    else if (!'.eE+-'.includes(char)) digits = 0;
    if (char === '"') at = closingQuote(text, at);
    else if (char === '[' || char === '{') depth++;
    else if (char === ']' || char === '}') depth--;
    if (depth > MAX_DEPTH) {
      const message = `This JSON is nested more than ${MAX_DEPTH} levels deep at ${placeOf(text, at)}. Flatten it.`;
      throw new Refusal('too_large', message);
    }
    if (digits > MAX_DIGITS) {
      const message = `A number has more than ${MAX_DIGITS} digits at ${placeOf(text, at)}. Send it as a string.`;
      throw new Refusal('too_large', message);
    }
  }
}

function closingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at !== -1; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text[at - 1 - backslashes] === '\\') backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}

export function checkValue(value: Json): void {
  if (isDeeperThan(value, MAX_DEPTH)) {
    throw new StepError('too_large', `A value is nested more than ${MAX_DEPTH} levels deep. Flatten it.`);
  }
}

function isDeeperThan(value: Json, levels: number): boolean {
  if (typeof value !== 'object' || value === null || value instanceof LosslessNumber) return false;
  if (levels === 0) return true;
  if (Array.isArray(value)) return value.some((item) => isDeeperThan(item, levels - 1));
  for (const key in value) if (isDeeperThan(value[key] as Json, levels - 1)) return true;
  return false;
}

/** As `JSON.stringify`, but every number keeps its digits and its sign. */
export function stringifyJson(value: unknown, indent = 0): string {
  const text = holdsExactNumber(value)
    ? write(value, Object.keys, ' '.repeat(indent), indent > 0 ? '\n' : '')
    : JSON.stringify(value, null, indent);
  return text ?? 'null';
}

/** The same text whatever the order of the keys, for hashing. */
export function canonicalJson(value: unknown): string {
  return write(value, (object) => Object.keys(object).sort(), '', '') ?? 'null';
}

function holdsExactNumber(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return typeof value === 'bigint' || Object.is(value, -0);
  if (value instanceof LosslessNumber) return true;
  if (Array.isArray(value)) return value.some(holdsExactNumber);
  // Every stored value comes this way, and a loop makes no list of members to collect.
  for (const key in value) if (holdsExactNumber((value as JsonObject)[key])) return true;
  return false;
}

function write(value: unknown, keysOf: (object: object) => string[], step: string, margin: string): string | undefined {
  if (Object.is(value, -0)) return '-0';
  if (typeof value === 'bigint' || value instanceof LosslessNumber) return String(value);
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  if ('toJSON' in value && typeof value.toJSON === 'function') return write(value.toJSON(), keysOf, step, margin);
  const inner = margin + step;
  const parts: string[] = [];
  if (Array.isArray(value)) {
    for (const item of value) parts.push(write(item, keysOf, step, inner) ?? 'null');
  } else {
    for (const key of keysOf(value)) {
      const member = write((value as JsonObject)[key], keysOf, step, inner);
      if (member !== undefined) parts.push(`${JSON.stringify(key)}:${step && ' '}${member}`);
    }
  }
  const body = parts.length > 0 ? inner + parts.join(`,${inner}`) + margin : '';
  return Array.isArray(value) ? `[${body}]` : `{${body}}`;
}

/** Numbers are equal by amount, and the order of keys does not count. */
export function jsonEquals(a: Json | undefined, b: Json | undefined): boolean {
  if (a === b) return true;
  if (isNumeric(a)) return isNumeric(b) && compareNumbers(a, b) === 0;
  if (Array.isArray(a)) {
    return Array.isArray(b) && a.length === b.length && a.every((item, index) => jsonEquals(item, b[index]));
  }
  if (!isJsonObject(a) || !isJsonObject(b)) return false;
  const keys = Object.keys(a);
  return (
    keys.length === Object.keys(b).length && keys.every((key) => Object.hasOwn(b, key) && jsonEquals(a[key], b[key]))
  );
}

/** Reads well in a sentence: "expected a list, but got a string". */
export function typeName(value: unknown): string {
  if (value === null) return 'null';
  if (value === undefined) return 'nothing';
  if (isNumeric(value)) return 'a number';
  if (Array.isArray(value)) return 'a list';
  return typeof value === 'object' ? 'an object' : `a ${typeof value}`;
}

/** The start of a value, for a message. */
export function preview(value: unknown): string {
  const text = stringifyJson(value);
  return text.length > 60 ? `${text.slice(0, 60)}…` : text;
}

/** A value's type and its start, for a message: `a string ("900")`. */
export function describeValue(value: unknown): string {
  return value === null || value === undefined ? typeName(value) : `${typeName(value)} (${preview(value)})`;
}

/** Strings as they are, and everything else as JSON. */
export function asText(value: Json): string {
  return typeof value === 'string' ? value : stringifyJson(value);
}

/** Anything but an object counts as an empty one. */
export const objectOf = (value: Json | undefined): JsonObject => (isJsonObject(value) ? value : {});

/** The key that one part of a JSON Pointer stands for. */
export const pointerKey = (part: string): string => part.replaceAll('~1', '/').replaceAll('~0', '~');
