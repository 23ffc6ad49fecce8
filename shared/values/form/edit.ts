import { messageOf } from '../errors.ts';
import {
  describeValue,
  isJsonObject,
  type Json,
  type JsonObject,
  jsonEquals,
  parseUntrustedJson,
  stringifyJson,
} from '../json.ts';
import { isNumeric } from '../numbers.ts';
import { type Reading, readBoolean, readNumber } from './typed.ts';

/** A new item of a list may be like the one in its place, or like one of the first few. */
const SAMPLE_ITEMS = 10;

/** A value as a form shows it for editing. */
export function editText(value: Json): string {
  if (value === null) return '';
  return typeof value === 'string' ? value : stringifyJson(value, 2);
}

/** What a browser makes of text that nobody touched. */
const asPosted = (text: string): string => text.replace(/\r\n?/g, '\n').replace(/[\0\p{Cs}]/gu, '\ufffd');

function kindOf(value: Json): string {
  if (isNumeric(value)) return 'a number';
  if (Array.isArray(value)) return 'a list';
  if (typeof value === 'string') return 'text';
  return typeof value === 'boolean' ? 'true or false' : 'an object';
}

/** Inside a list or an object, entries may come and go or be null. Those that stay keep their types. */
function mismatch(old: Json | undefined, value: Json, path: string): string | undefined {
  if (old === undefined || old === null || (value === null && path !== '')) return undefined;
  if (value === null || kindOf(old) !== kindOf(value)) {
    return `Expected ${kindOf(old)}${path && ` at ${path.replace(/^\./, '')}`}, but got ${describeValue(value)}.`;
  }
  if (isJsonObject(old) && isJsonObject(value)) {
    const kept = Object.entries(value).filter(([key]) => Object.hasOwn(old, key));
    return kept.map(([key, inner]) => mismatch(old[key], inner, `${path}.${key}`)).find(Boolean);
  }
  if (!Array.isArray(old) || !Array.isArray(value)) return undefined;
  const faults = value.map((item, index) => {
    const against = (model: Json | undefined): string | undefined => mismatch(model, item, `${path}[${index}]`);
    const fault = against(old[Math.min(index, old.length - 1)]);
    return fault && old.slice(0, SAMPLE_ITEMS).every(against) ? fault : undefined;
  });
  return faults.find(Boolean);
}

function readTyped(old: Json, text: string): Reading {
  if (asPosted(text) === asPosted(editText(old))) return { value: old };
  if (old === null || typeof old === 'string') return { value: text };
  if (isNumeric(old)) return readNumber(text.trim());
  if (typeof old === 'boolean') return readBoolean(text.trim());
  try {
    return { value: parseUntrustedJson(text) };
  } catch (error) {
    return { fault: `Write ${kindOf(old)} as JSON. ${messageOf(error)}` };
  }
}

/** Takes what replaces `old` as JSON of the same type, or as the text that a person typed. Anything may replace null. */
function readEdit(old: Json, given: Json): Reading {
  const reading = typeof given === 'string' ? readTyped(old, given) : { value: given };
  const fault = 'value' in reading && mismatch(old, reading.value, '');
  return fault ? { fault } : reading;
}

/** The new values that differ from the data's, and by key what is wrong with the others. */
export function readEdits(
  data: JsonObject,
  given: Iterable<[string, Json]>,
): { changed: JsonObject; faults: Map<string, string> } {
  const changed: [string, Json][] = [];
  const faults = new Map<string, string>();
  for (const [key, value] of given) {
    const reading = readEdit(data[key] as Json, value);
    if ('fault' in reading) faults.set(key, reading.fault);
    else if (!jsonEquals(reading.value, data[key])) changed.push([key, reading.value]);
  }
  return { changed: Object.fromEntries(changed), faults };
}
