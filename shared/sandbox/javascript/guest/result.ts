import { tooLarge } from '../../failures.ts';
import { ScriptFault } from './errors.ts';
import { LongDecimal, type Mark, type Visitor } from './json.ts';

export interface Limits {
  maxBytes: number;
  maxDepth: number;
}

const { getPrototypeOf, prototype: PLAIN } = Object;

const ADVICE: Record<string, string> = {
  Map: 'Convert it with Object.fromEntries(map).',
  Set: 'Convert it with [...set].',
  Promise: 'Await it first.',
};

/** A replacer for `JSON.stringify` that refuses, by path, whatever would otherwise be dropped or changed in silence. */
export function resultChecker({ maxBytes, maxDepth }: Limits, mark: Mark): Visitor {
  const parents: unknown[] = [];
  const keys: string[] = [];
  let depth = 0;
  let parent: unknown;
  // A lower bound, which stops a huge result early. The host counts the bytes.
  let size = 0;

  function refuse(
    key: string,
    what: string,
    advice = 'Return only objects, lists, text, numbers and booleans.',
  ): never {
    const steps = [...keys.slice(0, depth), key]
      .slice(1)
      .map((step, at) => (Array.isArray(parents[at]) ? `[${step}]` : `.${step}`));
    throw new ScriptFault(`The script's result is not JSON: result${steps.join('')} is ${what}. ${advice}`);
  }

  function checkKind(key: string, value: object): void {
    const kind = Array.isArray(value) ? 'Object' : PLAIN.toString.call(value).slice(8, -1);
    if (kind !== 'Object') refuse(key, `${/^[AEIO]/.test(kind) ? 'an' : 'a'} ${kind}`, ADVICE[kind]);
  }

  // This is interpreted once for each value, so the common kinds leave first and make no further call.
  return function (key, value) {
    while (parent !== this && depth > 0) parent = parents[--depth - 1];
    size += typeof value === 'string' ? value.length + 2 : 1;
    if (size > maxBytes) throw new ScriptFault(tooLarge('result', maxBytes).message, 'script_too_large');
    if (typeof value === 'string') return value;
    if (typeof value === 'number') {
      return value * 0 === 0 ? value : refuse(key, String(value), 'Look for a missing value or a division by zero.');
    }
    if (typeof value === 'function' || typeof value === 'symbol') refuse(key, `a ${typeof value}`);
    if (value === null && (this as Record<string, unknown>)[key] instanceof Date) {
      refuse(key, 'an invalid Date', 'Check its source.');
    }
    if (typeof value !== 'object' || value === null) return typeof value === 'bigint' ? mark(value) : (value ?? null);
    if (getPrototypeOf(value) !== PLAIN) {
      if (value instanceof LongDecimal) return mark(value);
      checkKind(key, value);
    }
    for (let above = 0; above < depth; above++) {
      if (parents[above] === value) refuse(key, 'a circular reference', 'Remove the link back to its parent.');
    }
    if (depth === maxDepth) {
      throw new ScriptFault(`The script's result nests more than ${maxDepth} levels. Flatten it.`, 'script_too_large');
    }
    keys[depth] = key;
    parents[depth++] = parent = value;
    return value;
  };
}
