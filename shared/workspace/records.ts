import type { Item, Key, Page, Query, Table, Write } from '../platform/ports.ts';
import { Refusal } from '../values/errors.ts';
import { parseJson, stringifyJson } from '../values/json.ts';

export const RECORD_FORMAT = 1;

/** A value as it was read, with what a conditional write needs to replace it. */
export interface Stored<T> {
  key: Key;
  rev: number;
  value: T;
}

function decode<T>({ pk, sk, rev, body }: Item): Stored<T> {
  const { format, value } = parseJson(body) as unknown as { format: number; value: T };
  if (format > RECORD_FORMAT) {
    const formats = `format ${format}; this one reads ${RECORD_FORMAT}`;
    throw new Refusal('conflict', `A newer version of Stepwell stored this data (${formats}). Upgrade Stepwell.`);
  }
  return { key: { pk, sk }, rev, value };
}

function encode(key: Key, rev: number, value: unknown): Item {
  return { pk: key.pk, sk: key.sk, rev, body: stringifyJson({ format: RECORD_FORMAT, value }) };
}

export async function read<T>(table: Table, key: Key): Promise<Stored<T> | undefined> {
  const item = await table.get(key);
  return item && decode<T>(item);
}

export async function readMany<T>(table: Table, keys: readonly Key[]): Promise<(Stored<T> | undefined)[]> {
  return (await table.getMany(keys)).map((item) => item && decode<T>(item));
}

export async function readPage<T>(table: Table, query: Query): Promise<Page<Stored<T>>> {
  const page = await table.query(query);
  return { ...page, items: page.items.map(decode<T>) };
}

export async function* scan<T>(table: Table, query: Query): AsyncGenerator<Stored<T>> {
  let page = await readPage<T>(table, query);
  yield* page.items;
  while (page.cursor !== undefined) {
    page = await readPage<T>(table, { ...query, after: page.cursor });
    yield* page.items;
  }
}

/** Bounds the work of one request with a rare filter; the cursor carries on from there. */
const MAX_SCANNED = 2000;

interface Sift<T> {
  limit: number;
  keeps(value: T): boolean;
  /** Neither this record nor any after it is wanted. */
  endsAt?(value: T): boolean;
}

/** A page of the records that a filter keeps, for those whose sort key is their id. */
export async function siftPage<T extends { id: string }>(
  table: Table,
  query: Query,
  { limit, keeps, endsAt }: Sift<T>,
): Promise<Page<T>> {
  const items: T[] = [];
  let scanned = 0;
  for await (const { value } of scan<T>(table, query)) {
    if (endsAt?.(value)) break;
    if (keeps(value)) {
      if (items.length === limit) return { items, cursor: items.at(-1)?.id };
      items.push(value);
    }
    if (++scanned === MAX_SCANNED) return { items, cursor: value.id };
  }
  return { items };
}

export async function readAll<T>(table: Table, query: Query): Promise<T[]> {
  const values: T[] = [];
  for await (const { value } of scan<T>(table, query)) values.push(value);
  return values;
}

/** Writes `value` only if the record is still as it was read; `seen` is undefined if there was none. */
export function put<T>(key: Key, seen: { rev: number } | undefined, value: T): Write {
  const ifRev = seen?.rev ?? 0;
  return { put: encode(key, ifRev + 1, value), ifRev };
}

export const create = <T>(key: Key, value: T): Write => put(key, undefined, value);

export const replace = <T>(seen: Stored<T>, value: T): Write => put(seen.key, seen, value);

/** For records that nobody changes conditionally. */
export const overwrite = <T>(key: Key, value: T): Write => ({ put: encode(key, 1, value) });

/** The same write, of an item that the table may drop after that instant. */
export function expiring(write: Write, instant: number): Write {
  return 'put' in write ? { ...write, put: { ...write.put, expiresAt: Math.ceil(instant / 1000) } } : write;
}

/**
 * Reads, changes and conditionally writes until no other writer came between. `change` gives undefined to leave
 * the record alone, and must give the same record if it meets its own earlier result.
 */
export async function update<T>(
  table: Table,
  key: Key,
  change: (current: T | undefined) => T | undefined,
  alongside?: (before: T, after: T) => Write[],
): Promise<T | undefined> {
  for (;;) {
    const seen = await read<T>(table, key);
    const changed = change(seen?.value);
    if (changed === undefined) return seen?.value;
    const more = (seen && alongside?.(seen.value, changed)) ?? [];
    if (await table.write([put(key, seen, changed), ...more])) return changed;
  }
}

/** Makes numbers sort as text. */
export const sortable = (count: number, digits: number): string => String(count).padStart(digits, '0');
