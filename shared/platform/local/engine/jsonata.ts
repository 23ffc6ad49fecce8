import { createHash, randomUUID } from 'node:crypto';
import jsonata from 'jsonata';
import type { Bindings } from './plain-path.ts';

const MAX_EVALUATION_MS = 1000;
const MAX_RANGE_ITEMS = 1_000_000;
/** JSONata calls what is bound to this before each node. Its types allow only strings as names. */
const ON_ENTRY = Symbol.for('jsonata.__evaluate_entry') as unknown as string;
/** No expression can name a variable with a space. */
const DEADLINE = 'evaluation deadline';
const HASHES = ['MD5', 'SHA-1', 'SHA-256', 'SHA-384', 'SHA-512'];

function partition(items: unknown[] | undefined, size: number): unknown[][] | undefined {
  const length = Math.floor(size);
  if (items === undefined || length === 0) return undefined;
  if (!(length > 0)) throw new Error('$partition needs a positive size');
  return Array.from({ length: Math.ceil(items.length / length) }, (_, n) => items.slice(n * length, (n + 1) * length));
}

function range(...bounds: number[]): number[] | number | undefined {
  const [first = 0, last = 0, step = 1] = bounds.map(Math.floor);
  const length = step === 0 ? 0 : Math.floor((last - first) / step) + 1;
  if (length > MAX_RANGE_ITEMS) throw new Error('$range is too long');
  if (length > 1) return Array.from({ length }, (_, n) => first + n * step);
  return length === 1 ? first : undefined;
}

function hash(text: string | undefined, algorithm: string): string | undefined {
  if (!HASHES.includes(algorithm)) throw new Error(`$hash takes one of ${HASHES.join(', ')}`);
  return text === undefined ? undefined : createHash(algorithm.replace('-', '')).update(text).digest('hex');
}

function random(seed?: number): number {
  if (seed === undefined) return Math.random();
  return createHash('sha256').update(String(seed)).digest().readUIntBE(0, 6) / 2 ** 48;
}

function checkDeadline(_node: unknown, _input: unknown, environment: jsonata.Environment): void {
  if (performance.now() > environment.lookup(DEADLINE)) throw new Error('it took more than a second');
}

function compile(source: string): jsonata.Expression {
  const expression = jsonata(source);
  expression.registerFunction('parse', (text?: string) => (text === undefined ? text : JSON.parse(text)), '<s:j>');
  expression.registerFunction('partition', partition, '<an:a>');
  expression.registerFunction('range', range, '<nnn:j>');
  expression.registerFunction('hash', hash, '<ss:s>');
  expression.registerFunction('random', random, '<n?:n>');
  expression.registerFunction('uuid', () => randomUUID(), '<:s>');
  expression.assign('eval', undefined);
  expression.assign(ON_ENTRY, checkDeadline);
  return expression;
}

function onlyData(_key: string, value: unknown): unknown {
  const marks = value as { _jsonata_function?: unknown; _jsonata_lambda?: unknown } | null;
  if (typeof value === 'function' || marks?._jsonata_function === true || marks?._jsonata_lambda === true) {
    throw new Error('a function is an unsupported result type');
  }
  return value;
}

/** JSONata as Step Functions has it: with AWS's functions, without `$eval`, and stopped after a second. */
export function compileJsonata(source: string): (bindings: Bindings) => Promise<unknown> {
  const expression = compile(source);
  return async ({ variables, states: { input, result: returned, errorOutput, context } }) => {
    const states = { input, result: returned, errorOutput, context };
    const deadline = performance.now() + MAX_EVALUATION_MS;
    const result: unknown = await expression.evaluate(undefined, { ...variables, states, [DEADLINE]: deadline });
    return result === undefined ? undefined : JSON.parse(JSON.stringify(result, onlyData));
  };
}
