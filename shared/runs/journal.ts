import { type Key, MAX_TRANSACTION_WRITES, type Platform, type Write } from '../platform/ports.ts';
import { StepError } from '../values/errors.ts';
import { type Packed, pack, unpack } from '../workspace/packed.ts';
import { put, readMany, type Stored, scan } from '../workspace/records.ts';
import { type Failure, shortMessage } from './entries.ts';
import { HandBack } from './interruptions.ts';
import { KeyMap } from './key-map.ts';
import { type RunId, runFolder } from './run.ts';

/**
 * One worker's view of a run's records. Reads are remembered, and writes are staged so that a step and the pure
 * steps after it share one commit. Every write is conditional on what was read: the first outcome stands.
 */
export class Journal {
  readonly #platform: Platform;
  readonly #folder: string;
  readonly #known = new KeyMap<Stored<unknown> | undefined>();
  readonly #staged = new KeyMap<Write>();
  readonly #unpacked = new Map<string, Promise<unknown>>();
  /** Every record under this prefix is known, so one that is not known does not exist. */
  #whole: Key | undefined;
  #flushed: Promise<void> = Promise.resolve();

  constructor(platform: Platform, run: RunId) {
    this.#platform = platform;
    this.#folder = runFolder(run);
  }

  /** Fetches, in one round trip, whichever of these it has not seen. */
  async load(keys: readonly Key[]): Promise<void> {
    const unseen = keys.filter((key) => !this.#known.has(key));
    if (unseen.length === 0) return;
    const found = await readMany(this.#platform.table, unseen);
    unseen.forEach((key, index) => {
      if (!this.#known.has(key)) this.#known.set(key, found[index]);
    });
  }

  /** Fetches every record under a prefix, of which `first` is the first to be written: without it there are none. */
  async loadAll({ pk, sk: prefix }: Key, first: Key): Promise<void> {
    if (await this.stored(first)) {
      for await (const record of scan(this.#platform.table, { pk, prefix })) {
        if (!this.#known.has(record.key)) this.#known.set(record.key, record);
      }
    }
    this.#whole = { pk, sk: prefix };
  }

  async stored<T>(key: Key): Promise<Stored<T> | undefined> {
    if (!this.#knows(key)) await this.load([key]);
    return this.#known.get(key) as Stored<T> | undefined;
  }

  async get<T>(key: Key): Promise<T | undefined> {
    if (!this.#knows(key)) await this.load([key]);
    return this.#known.get(key)?.value as T | undefined;
  }

  #knows(key: Key): boolean {
    return this.#known.has(key) || (key.pk === this.#whole?.pk && key.sk.startsWith(this.#whole.sk));
  }

  /** For a record that was read or written behind the journal's back. */
  learn(key: Key, record: Stored<unknown> | undefined): void {
    this.#known.set(key, record);
  }

  /** The key must have been read first. */
  stage<T>(key: Key, value: T): void {
    const ifRev = this.#staged.get(key)?.ifRev ?? this.#known.get(key)?.rev ?? 0;
    this.#staged.set(key, put(key, { rev: ifRev }, value));
    this.#known.set(key, { key, rev: ifRev + 1, value });
  }

  /**
   * Makes what is staged durable. It comes before every effect, so that nothing acts on an outcome that could be lost.
   * `share` may store the writes in a transaction of its own, and says whether it has.
   */
  flush(share?: (writes: Write[]) => Promise<boolean>): Promise<void> {
    const writes = this.#staged.takeAll();
    if (writes.length === 0) return this.#flushed;
    this.#flushed = this.#flushed.then(async () => {
      if (share && (await share(writes))) return;
      for (let from = 0; from < writes.length; from += MAX_TRANSACTION_WRITES) {
        const stored = await this.#platform.table.write(writes.slice(from, from + MAX_TRANSACTION_WRITES));
        if (!stored) throw new HandBack();
      }
    });
    return this.#flushed;
  }

  pack<T>(value: T): Promise<Packed<T>> {
    return pack(this.#platform.blobs, this.#folder, value);
  }

  async unpack<T>(packed: Packed<T>): Promise<T> {
    if ('value' in packed) return packed.value;
    const value = this.#unpacked.get(packed.blob) ?? unpack(this.#platform.blobs, packed);
    this.#unpacked.set(packed.blob, value);
    return value as Promise<T>;
  }

  async packFailure(error: StepError): Promise<Failure> {
    return {
      code: error.code,
      message: shortMessage(error),
      details: error.details && (await this.pack(error.details)),
    };
  }

  async unpackFailure({ code, message, details }: Failure): Promise<StepError> {
    return new StepError(code, message, details && (await this.unpack(details)));
  }
}
