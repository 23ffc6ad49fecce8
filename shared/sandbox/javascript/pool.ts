import { readFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { ASSETS, type Job, type Outcome, type Runtime } from '../protocol.ts';
import { Thread } from './thread.ts';
import { type WasmModule, wasm } from './wasm.ts';

const WARM_THREADS = Math.min(4, availableParallelism());
const MAX_THREADS = 16;
const SLOW_AFTER_MS = 200;

/** Quick scripts share a few warm threads. A slow one keeps its thread but gives up its place, so others go past it. */
export class WorkerPool implements Runtime {
  readonly #assets: string;
  readonly #anyPlace = pLimit(MAX_THREADS);
  readonly #quickPlace = pLimit(WARM_THREADS);
  readonly #threads = new Set<Thread>();
  readonly #idle: Thread[] = [];
  #module: Promise<WasmModule> | undefined;
  #closed = false;

  constructor(assets: string) {
    this.#assets = assets;
  }

  run(job: Job, log: (text: string) => void): Promise<Outcome> {
    return this.#anyPlace(async () => {
      const leave = await this.#takeQuickPlace();
      let slow: NodeJS.Timeout | undefined;
      const started = (): void => {
        slow = setTimeout(leave, SLOW_AFTER_MS);
      };
      try {
        const thread = await this.#acquire();
        return await thread.run(job, { started, log }).finally(() => this.#release(thread));
      } finally {
        clearTimeout(slow);
        leave();
      }
    });
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([...this.#threads].map((thread) => thread.stop()));
  }

  /** Resolves, once a place is free, to the function that gives it up. */
  #takeQuickPlace(): Promise<() => void> {
    return new Promise((granted) => this.#quickPlace(() => new Promise<void>((leave) => granted(leave))));
  }

  async #acquire(): Promise<Thread> {
    this.#module ??= this.#compile();
    const module = await this.#module;
    if (this.#closed) throw new Error('The sandbox is closed.');
    const thread = this.#idle.pop() ?? new Thread(join(this.#assets, ASSETS.worker), module);
    this.#threads.add(thread);
    return thread;
  }

  #release(thread: Thread): void {
    if (thread.reusable && this.#idle.length < WARM_THREADS) this.#idle.push(thread);
    else void thread.stop().then(() => this.#threads.delete(thread));
  }

  async #compile(): Promise<WasmModule> {
    try {
      return await wasm.compile(await readFile(join(this.#assets, ASSETS.wasm)));
    } catch (cause) {
      this.#module = undefined;
      throw new Error(
        `The sandbox could not be loaded from ${this.#assets}. Run \`npm run build\`, or install Stepwell again.`,
        { cause },
      );
    }
  }
}
