import { AsyncLocalStorage } from 'node:async_hooks';
import type { EmbeddedEngine } from '../../shared/platform/local/engine/engine.ts';
import type { Blobs, Engine, Execution, Keys, Platform } from '../../shared/platform/ports.ts';
import { DUE_PARTITIONS } from '../../shared/runs/due.ts';
import type { Sandbox } from '../../shared/sandbox/sandbox.ts';
import { MeteredTable, type TableRequest } from './metered-table.ts';
import { ASSUMED_MS, type Charge, GIGABYTES, noQuantities, type Quantities } from './prices.ts';

const KEYS_A_LISTING = 1000;

/** Counts what AWS would bill, from between product logic and the ports. The engine's own storage lies below it. */
export class Meter {
  readonly #counted = noQuantities();
  readonly #aside = new AsyncLocalStorage<true>();
  readonly #executions = new Map<string, Execution>();
  readonly #blobSizes = new Map<string, number>();
  #table: MeteredTable | undefined;

  /** For what only a test does. It must start no run, which would go uncounted too. */
  aside<T>(work: () => Promise<T>): Promise<T> {
    return this.#aside.run(true, work);
  }

  wrap(platform: Platform): Platform {
    const { mail, events } = platform;
    this.#table = new MeteredTable(platform.table, (request) => this.#tableRequest(request));
    return {
      ...platform,
      table: this.#table,
      blobs: this.#blobs(platform.blobs),
      engine: this.#engine(platform.engine),
      keys: this.#keys(platform.keys),
      mail: { send: (sent) => this.#request(mail.send(sent), 'mails', sent.to.length) },
      events: { publish: (event) => this.#request(events.publish(event), 'events') },
    };
  }

  wrapSandbox(sandbox: Sandbox): Sandbox {
    return {
      run: (script) => {
        // Its worker is billed too, while it waits.
        this.#add('sandboxInvocations', 1, ASSUMED_MS.script * (1 + GIGABYTES[script.language] / GIGABYTES.worker));
        return sandbox.run(script);
      },
      close: () => sandbox.close(),
    };
  }

  /** A request from outside, and the function that takes it. */
  httpRequest(): void {
    this.#add('httpRequests', 1, 0);
    this.#add('invocations', 1, ASSUMED_MS.invocation);
  }

  storedBytes(): { table: number; blobs: number } {
    const blobs = [...this.#blobSizes.values()].reduce((total, bytes) => total + bytes, 0);
    return { table: this.#table?.storedBytes ?? 0, blobs };
  }

  /** All so far, with the engine's counts for the executions that were started. */
  async read(engine: EmbeddedEngine): Promise<Quantities> {
    const total = { ...this.#counted };
    for (const execution of this.#executions.values()) {
      const { status, transitions, invocations } = await engine.describe(execution);
      // The status event of any other ending invokes `recovery`.
      const invoked = invocations + (status === 'failed' || status === 'aborted' ? 1 : 0);
      total.transitions += transitions;
      total.invocations += invoked;
      total.workingGbSeconds += gbSeconds(invoked * ASSUMED_MS.invocation);
    }
    return total;
  }

  #add(charge: Charge | undefined, quantity: number, ms: number): void {
    if (this.#aside.getStore()) return;
    if (charge) this.#counted[charge] += quantity;
    this.#counted.workingGbSeconds += gbSeconds(ms);
  }

  #request<T>(answer: T, charge?: Charge, quantity = 1): T {
    this.#add(charge, quantity, ASSUMED_MS.otherRequest);
    return answer;
  }

  #tableRequest({ kind, keys, units }: TableRequest): void {
    if (kind === 'write') this.#add('writeUnits', units, ASSUMED_MS.tableWrite);
    // The sweep looks once a minute however many runs there are. What it then does for a run is counted.
    else if (!DUE_PARTITIONS.includes(keys[0]?.pk ?? '')) this.#add('readUnits', units, ASSUMED_MS.tableRead);
  }

  #blobs(blobs: Blobs): Blobs {
    return {
      put: (key, bytes) => {
        this.#blobSizes.set(key, bytes.length);
        return this.#request(blobs.put(key, bytes), 's3Writes');
      },
      get: (key) => this.#request(blobs.get(key), 's3Reads'),
      deleteFolder: (folder) => {
        const inside = [...this.#blobSizes.keys()].filter((key) => key.startsWith(`${folder}/`));
        for (const key of inside) this.#blobSizes.delete(key);
        // Listing is billed, and deleting is free.
        const listings = Math.max(1, Math.ceil(inside.length / KEYS_A_LISTING));
        return this.#request(blobs.deleteFolder(folder), 's3Writes', listings);
      },
    };
  }

  /** These calls are free, but take time. */
  #engine(engine: Engine): Engine {
    return {
      start: (execution, input) => {
        this.#executions.set(`${execution.machine} ${execution.name}`, execution);
        return this.#request(engine.start(execution, input));
      },
      resume: (token) => this.#request(engine.resume(token)),
      stop: (execution) => this.#request(engine.stop(execution)),
      status: (execution) => this.#request(engine.status(execution)),
    };
  }

  /** A function remembers for some minutes what it has opened, so a value is counted once. */
  #keys(keys: Keys): Keys {
    const opened = new Set<string>();
    return {
      seal: (plaintext, context) => this.#request(keys.seal(plaintext, context), 'keyRequests'),
      open: (sealed, context) => {
        if (!opened.has(sealed)) this.#add('keyRequests', 1, ASSUMED_MS.otherRequest);
        if (!this.#aside.getStore()) opened.add(sealed);
        return keys.open(sealed, context);
      },
    };
  }
}

export const gbSeconds = (workerMs: number): number => (workerMs / 1000) * GIGABYTES.worker;
