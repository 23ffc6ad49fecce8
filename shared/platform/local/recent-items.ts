import type { Item, Key } from '../ports.ts';
import type { Rows } from './rows.ts';

/** Of text. At this much, all is forgotten: what is still in use is soon read again. */
const CAPACITY = 2 * 1024 * 1024;
const OVERHEAD = 100;

interface Partition {
  /** Undefined for an item that is known not to exist. */
  items: Map<string, Item | undefined>;
  /** It was empty when first read, so an item that is not here does not exist. */
  isWhole: boolean;
}

/**
 * Remembers what was lately read and written. A run's partition begins empty, so its steps find their records, and
 * that they have not run yet, without asking SQLite.
 */
export class RecentItems {
  readonly #rows: Rows;
  readonly #partitions = new Map<string, Partition>();
  #size = 0;

  constructor(rows: Rows) {
    this.#rows = rows;
  }

  get(key: Key): Item | undefined {
    if (this.#size > CAPACITY) this.forget();
    let partition = this.#partitions.get(key.pk);
    const known = partition?.items.get(key.sk);
    if (known || partition?.isWhole || partition?.items.has(key.sk)) return known;
    const item = this.#rows.get(key);
    if (!partition) {
      partition = { items: new Map(), isWhole: !item && this.#rows.isEmpty(key.pk) };
      this.#partitions.set(key.pk, partition);
    }
    this.#remember(partition, key, item);
    return item;
  }

  /** Call for every change to the table. */
  changed(key: Key, item: Item | undefined): void {
    const partition = this.#partitions.get(key.pk);
    if (partition) this.#remember(partition, key, item);
    if (this.#size > CAPACITY) this.forget();
  }

  forget(): void {
    this.#partitions.clear();
    this.#size = 0;
  }

  #remember({ items }: Partition, { pk, sk }: Key, item: Item | undefined): void {
    items.set(sk, item);
    this.#size += OVERHEAD + pk.length + sk.length + (item?.body.length ?? 0);
  }
}
