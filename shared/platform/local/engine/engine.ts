import type { Engine, Execution, ExecutionStatus } from '../../ports.ts';
import { Activity } from './activity.ts';
import { load, unstored } from './executions.ts';
import { Machines } from './machines.ts';
import { type Counts, end, executionIn, type Outcome, type Progress } from './progress.ts';
import { checkExecution, limitedJson } from './quotas.ts';
import { type EngineOptions, Scheduler } from './scheduler.ts';

export interface Description extends Counts, Omit<Outcome, 'status'> {
  status: ExecutionStatus;
}

/** Runs state machines in this process, under AWS's quotas. One engine owns a table at a time. */
export class EmbeddedEngine implements Engine {
  readonly #options: EngineOptions;
  readonly #machines: Machines;
  readonly #activity: Activity;
  readonly #scheduler: Scheduler;

  constructor(options: EngineOptions) {
    this.#options = options;
    this.#machines = new Machines(options.table);
    this.#activity = new Activity(options.clock);
    this.#scheduler = new Scheduler(options, this.#machines, this.#activity);
  }

  /** Executions that have started keep the definition that they started with. */
  define(machine: string, definition: object): Promise<void> {
    return this.#accept(() => this.#machines.define(machine, definition));
  }

  /** Carries on the stored executions that are due, and sets a timer for the rest. */
  recover(): Promise<void> {
    return this.#accept(() => this.#scheduler.recover());
  }

  start({ machine, name }: Execution, input: object): Promise<void> {
    return this.#accept(async () => {
      checkExecution({ machine, name });
      const copy: unknown = JSON.parse(limitedJson(input, 'The input of the execution'));
      await this.#scheduler.begin(unstored({ machine, name }, await this.#beginning(machine, copy)));
    });
  }

  resume(token: string): Promise<void> {
    return this.#accept(async () => {
      const execution = executionIn(token);
      if (!execution) return;
      await this.#update(execution, (progress, now) => {
        const { phase } = progress;
        if (phase.kind !== 'callback' || phase.token !== token || now >= phase.at) return false;
        // An answer that overtakes its Lambda also accounts for that invocation.
        progress.events += phase.submitted ? 1 : 4;
        progress.invocations += phase.submitted ? 0 : 1;
        progress.phase = { kind: 'answered' };
        return true;
      });
    });
  }

  stop(execution: Execution): Promise<void> {
    return this.#accept(async () => {
      checkExecution(execution);
      await this.#update(execution, (progress, now) => {
        if (progress.phase.kind === 'ended') return false;
        const { events, transitions, invocations } = this.#scheduler.running(execution)?.progress ?? progress;
        end(Object.assign(progress, { events, transitions, invocations }), { status: 'aborted' }, now);
        return true;
      });
    });
  }

  async status(execution: Execution): Promise<ExecutionStatus> {
    return (await this.describe(execution)).status;
  }

  async describe(execution: Execution): Promise<Description> {
    checkExecution(execution);
    const stored = (await load(this.#options.table, execution))?.progress;
    if (!stored) return { status: 'missing', events: 0, transitions: 0, invocations: 0 };
    const outcome = stored.phase.kind === 'ended' ? stored.phase.outcome : undefined;
    const latest = outcome ? stored : (this.#scheduler.running(execution)?.progress ?? stored);
    const { events, transitions, invocations } = latest;
    return { status: 'running', ...outcome, events, transitions, invocations };
  }

  /** Resolves when nothing is running. Executions that wait for a token or a timer do not count. */
  idle(): Promise<void> {
    return this.#activity.idle();
  }

  /** Starts nothing more and does not wait for invocations in flight. The next `recover` repeats those. */
  async close(): Promise<void> {
    this.#activity.close();
  }

  async #accept(work: () => Promise<void>): Promise<void> {
    if (this.#activity.closed) throw new Error('The engine is closed. Try again once it has restarted.');
    await this.#activity.track(work);
  }

  async #beginning(machine: string, input: unknown): Promise<Progress> {
    const definition = await this.#machines.currentHash(machine);
    const { startAt, timeoutSeconds } = await this.#machines.load(definition);
    const now = this.#options.clock.now();
    return {
      definition,
      input,
      startedAt: now,
      deadline: now + timeoutSeconds * 1000,
      variables: {},
      state: startAt,
      stateInput: input,
      enteredAt: now,
      enteredEvent: 0,
      retries: [],
      phase: { kind: 'enter' },
      events: 1,
      transitions: 1,
      invocations: 0,
    };
  }

  /** `edit` says whether it changed anything. */
  async #update(execution: Execution, edit: (progress: Progress, now: number) => boolean): Promise<void> {
    for (;;) {
      const held = await load(this.#options.table, execution);
      if (!held || !edit(held.progress, this.#options.clock.now())) return;
      if (await this.#scheduler.change(held)) return;
    }
  }
}
