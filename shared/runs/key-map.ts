import type { Key } from '../platform/ports.ts';

/** A map by table key. Nested, because joining a key's halves would copy and hash the long one at every look. */
export class KeyMap<T> {
  readonly #partitions = new Map<string, Map<string, T>>();

  has({ pk, sk }: Key): boolean {
    return this.#partitions.get(pk)?.has(sk) ?? false;
  }

  get({ pk, sk }: Key): T | undefined {
    return this.#partitions.get(pk)?.get(sk);
  }

  set({ pk, sk }: Key, value: T): void {
    const partition = this.#partitions.get(pk);
    if (partition) partition.set(sk, value);
    else this.#partitions.set(pk, new Map<string, T>().set(sk, value));
  }

  /** Leaves the map empty. */
  takeAll(): T[] {
    const values: T[] = [];
    for (const partition of this.#partitions.values()) for (const value of partition.values()) values.push(value);
    this.#partitions.clear();
    return values;
  }
}
