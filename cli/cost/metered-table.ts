import { itemBytes, keyOf } from '../../shared/platform/local/table-limits.ts';
import type { Item, Key, Page, Query, Table, Write } from '../../shared/platform/ports.ts';

/** One round trip to DynamoDB. The table has no secondary index, so a write is billed once. */
export interface TableRequest {
  kind: 'read' | 'write';
  /** For a query, its partition and prefix. */
  keys: Key[];
  units: number;
}

const READ_UNIT_BYTES = 4096;
const WRITE_UNIT_BYTES = 1024;
/** What DynamoDB adds to each item when it bills storage. */
const STORAGE_OVERHEAD_BYTES = 100;

/** Finding nothing costs a unit too. Every read is strong, so none is halved. */
const unitsOf = (bytes: number, unit: number): number => Math.max(1, Math.ceil(bytes / unit));
const sum = (numbers: number[]): number => numbers.reduce((total, each) => total + each, 0);
const sizeOf = (item: Item | undefined): number => (item ? itemBytes(item) : 0);
const idOf = ({ pk, sk }: Key): string => `${pk}\n${sk}`;

/** Tells what DynamoDB would bill for each call. It must see every write, to know the size of what one replaces. */
export class MeteredTable implements Table {
  readonly #table: Table;
  readonly #note: (request: TableRequest) => void;
  readonly #sizes = new Map<string, number>();

  constructor(table: Table, note: (request: TableRequest) => void) {
    this.#table = table;
    this.#note = note;
  }

  get storedBytes(): number {
    return sum([...this.#sizes.values()]) + this.#sizes.size * STORAGE_OVERHEAD_BYTES;
  }

  async get(key: Key): Promise<Item | undefined> {
    const item = await this.#table.get(key);
    this.#note({ kind: 'read', keys: [key], units: unitsOf(sizeOf(item), READ_UNIT_BYTES) });
    return item;
  }

  /** A batch rounds each item up by itself. */
  async getMany(keys: readonly Key[]): Promise<(Item | undefined)[]> {
    const items = await this.#table.getMany(keys);
    const units = new Map(keys.map((key, at) => [idOf(key), unitsOf(sizeOf(items[at]), READ_UNIT_BYTES)]));
    if (keys.length > 0) this.#note({ kind: 'read', keys: [...keys], units: sum([...units.values()]) });
    return items;
  }

  /** A query rounds up their total. */
  async query(query: Query): Promise<Page<Item>> {
    const page = await this.#table.query(query);
    const keys = [{ pk: query.pk, sk: query.prefix ?? '' }];
    this.#note({ kind: 'read', keys, units: unitsOf(sum(page.items.map(sizeOf)), READ_UNIT_BYTES) });
    return page;
  }

  /** By the larger of the item before and after, double in a transaction, and whether or not its conditions hold. */
  async write(writes: readonly Write[]): Promise<boolean> {
    const stored = await this.#table.write(writes);
    const units = writes.map((write) => {
      const id = idOf(keyOf(write));
      const [before, after] = [this.#sizes.get(id) ?? 0, 'put' in write ? itemBytes(write.put) : 0];
      if (stored && 'put' in write) this.#sizes.set(id, after);
      if (stored && 'delete' in write) this.#sizes.delete(id);
      return unitsOf(Math.max(before, after), WRITE_UNIT_BYTES);
    });
    const factor = writes.length > 1 || writes.some((write) => 'check' in write) ? 2 : 1;
    if (writes.length > 0) this.#note({ kind: 'write', keys: writes.map(keyOf), units: factor * sum(units) });
    return stored;
  }
}
