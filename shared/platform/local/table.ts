import type { Item, Key, Page, Query, Table, Write } from '../ports.ts';
import { openDatabase } from './database.ts';
import { RecentItems } from './recent-items.ts';
import { Rows } from './rows.ts';
import { checkKey, checkPartitionKey, checkWrites, itemBytes, keyOf } from './table-limits.ts';

const MAX_PAGE_BYTES = 1024 * 1024;
// SQLite runs on the event loop, so each turn takes a bounded share of the work.
const MAX_PAGE_ITEMS = 1000;
const MAX_TRANSACTIONS_A_COMMIT = 512;

interface Pending {
  writes: readonly Write[];
  resolve(written: boolean): void;
  reject(error: unknown): void;
}

const closed = (): Error => new Error('The table is closed. Open it again to use it.');

/** How many items reach the end of a 1 MB page, if they do. */
function fillsPage(sizes: number[]): number | undefined {
  let total = 0;
  for (const [index, bytes] of sizes.entries()) {
    total += bytes;
    if (total >= MAX_PAGE_BYTES) return index + 1;
  }
  return undefined;
}

/** One process owns the file. A second could read what is out of date, though no write of its would break a condition. */
export class SqliteTable implements Table {
  readonly #pending: Pending[] = [];
  readonly #recent: RecentItems;
  #open: Rows | undefined;
  #outsideVersion: number;

  /** Takes a file's path or `:memory:`. */
  constructor(path: string) {
    this.#open = new Rows(openDatabase(path));
    this.#recent = new RecentItems(this.#open);
    this.#outsideVersion = this.#open.outsideVersion();
  }

  async get(key: Key): Promise<Item | undefined> {
    return this.#read(key);
  }

  async getMany(keys: readonly Key[]): Promise<(Item | undefined)[]> {
    return keys.map((key) => this.#read(key));
  }

  async query(query: Query): Promise<Page<Item>> {
    checkPartitionKey(query.pk);
    const { limit = MAX_PAGE_ITEMS } = query;
    if (!Number.isInteger(limit) || limit < 1) throw new Error('The limit of a query must be a whole number from 1.');
    const most = Math.min(limit, MAX_PAGE_ITEMS);
    const full = fillsPage(this.#rows.sizes(query, most)) ?? most;
    const items = this.#rows.page(query, full);
    // As on DynamoDB, a full page has a cursor even if nothing follows it.
    const last = items[full - 1];
    return last ? { items, cursor: last.sk } : { items };
  }

  /** Writes that arrive in one turn of the event loop share a commit. */
  write(writes: readonly Write[]): Promise<boolean> {
    return new Promise((resolve, reject) => {
      checkWrites(writes);
      if (writes.length === 0) resolve(true);
      else if (this.#pending.push({ writes, resolve, reject }) === 1) setImmediate(() => this.#commit());
    });
  }

  /** Returns how many items it dropped. */
  dropExpired(nowMs: number): number {
    const dropped = this.#rows.deleteExpired(nowMs / 1000);
    if (dropped > 0) this.#recent.forget();
    return dropped;
  }

  /** Commits the writes that are waiting. Later calls are refused. */
  close(): void {
    while (this.#pending.length > 0) this.#commit();
    const rows = this.#open;
    this.#open = undefined;
    this.#recent.forget();
    rows?.close();
  }

  get #rows(): Rows {
    if (!this.#open) throw closed();
    return this.#open;
  }

  #read(key: Key): Item | undefined {
    checkKey(key);
    if (!this.#open) throw closed();
    const item = this.#recent.get(key);
    return item && { ...item };
  }

  #commit(): void {
    const batch = this.#pending.splice(0, MAX_TRANSACTIONS_A_COMMIT);
    if (batch.length === 0) return;
    if (this.#pending.length > 0) setImmediate(() => this.#commit());
    try {
      const written = this.#rows.transaction(() => this.#applyAll(batch));
      for (const [index, { resolve }] of batch.entries()) resolve(written[index] === true);
    } catch (error) {
      this.#recent.forget();
      for (const { reject } of batch) reject(error);
    }
  }

  #applyAll(batch: Pending[]): boolean[] {
    const version = this.#rows.outsideVersion();
    if (version !== this.#outsideVersion) this.#recent.forget();
    this.#outsideVersion = version;
    return batch.map(({ writes }) => this.#apply(writes));
  }

  /** Every condition is read before anything changes, so a refused transaction has nothing to undo. */
  #apply(writes: readonly Write[]): boolean {
    for (const write of writes) {
      if (write.ifRev !== undefined && write.ifRev !== (this.#recent.get(keyOf(write))?.rev ?? 0)) return false;
    }
    for (const write of writes) {
      if ('check' in write) continue;
      if ('put' in write) this.#rows.put(write.put, itemBytes(write.put));
      else this.#rows.delete(write.delete);
      this.#recent.changed(keyOf(write), 'put' in write ? write.put : undefined);
    }
    return true;
  }
}
