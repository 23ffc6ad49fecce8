import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Clock, Execution, Log, Table } from '../../ports.ts';
import type { Activity } from './activity.ts';
import { Alarm } from './alarm.ts';
import { agenda, type Held, load, save } from './executions.ts';
import { advance } from './interpreter.ts';
import { type Invoke, Lambdas } from './lambdas.ts';
import type { Machines } from './machines.ts';
import { dueAt, idOf, type Outcome } from './progress.ts';
import type { TaskVisit } from './task.ts';

export interface EngineOptions {
  table: Table;
  clock: Clock;
  log: Log;
  /** Is given a function's name, also where the definition has its ARN. */
  invoke: Invoke;
  /** Best effort, like AWS's status events: a crash just after the end loses it. */
  onEnded?(execution: Execution, input: unknown, status: Outcome['status']): void;
  /** Invocations at once; the rest queue. */
  maxInvocations?: number;
}

const DEFAULT_MAX_INVOCATIONS = 256;
const AFTER_FAULT_MS = 5000;
/** Work that never waits for I/O still lets other work in this often. */
const MOVES_A_TURN = 128;

/**
 * Runs the executions that are due; the rest are only in the table. Every save is conditional, so whoever changes an
 * execution first (its run, a token or a stop) wins, and a run that lost just ends.
 */
export class Scheduler {
  readonly #options: EngineOptions;
  readonly #machines: Machines;
  readonly #activity: Activity;
  readonly #lambdas: Lambdas;
  readonly #alarm: Alarm;
  readonly #running = new Map<string, Held>();

  constructor(options: EngineOptions, machines: Machines, activity: Activity) {
    const { invoke, maxInvocations = DEFAULT_MAX_INVOCATIONS, clock } = options;
    this.#options = options;
    this.#machines = machines;
    this.#activity = activity;
    this.#lambdas = new Lambdas(invoke, maxInvocations, clock, activity);
    this.#alarm = new Alarm(activity, () => this.#wakeDue(1).catch((error: unknown) => this.#fault(error)));
  }

  /** The execution as it is in memory, which may be ahead of the table. */
  running(execution: Execution): Held | undefined {
    return this.#running.get(idOf(execution));
  }

  async recover(): Promise<void> {
    const next = await this.#wakeDue(0);
    if (next !== undefined) this.#alarm.expect(next);
  }

  /** Runs a new execution while it is being stored, so that it shares a commit with its first step. */
  async begin(held: Held): Promise<void> {
    const { table } = this.#options;
    if (await load(table, held.execution)) return;
    const rival = this.running(held.execution);
    if (!rival) {
      held.firstSave = save(table, held);
      this.#launch(held);
    }
    await (rival ?? held).firstSave;
  }

  /** Saves a change from outside and acts on it. False if the execution changed since it was read. */
  async change(held: Held): Promise<boolean> {
    const wasDueAt = held.storedDueAt;
    if (!(await save(this.#options.table, held))) return false;
    this.#launch(held);
    this.#alarm.forget(wasDueAt);
    return true;
  }

  async #wakeDue(from: number): Promise<number | undefined> {
    let seen = 0;
    for await (const { at, execution } of agenda(this.#options.table, from)) {
      if (this.#activity.closed) return undefined;
      if (at > this.#options.clock.now()) return at;
      await this.#wake(execution);
      if (++seen % MOVES_A_TURN === 0) await nextTurn();
    }
    return undefined;
  }

  async #wake(execution: Execution): Promise<void> {
    if (this.running(execution)) return;
    try {
      const held = await load(this.#options.table, execution);
      if (held && held.storedDueAt !== undefined) this.#launch(held);
    } catch (error) {
      this.#wakeAfterFault(execution, error);
    }
  }

  #launch(held: Held): void {
    const rival = this.running(held.execution);
    if (rival && rival.version.rev >= held.version.rev) return;
    const id = idOf(held.execution);
    this.#running.set(id, held);
    void this.#activity.track(async () => {
      try {
        if (await this.#run(held)) this.#rest(held);
      } catch (error) {
        this.#wakeAfterFault(held.execution, error);
      } finally {
        if (this.#running.get(id) === held) this.#running.delete(id);
      }
    });
  }

  /** Runs until the execution sleeps or ends, and that is stored. False if it was taken over first. */
  async #run(held: Held): Promise<boolean> {
    const { table, clock } = this.#options;
    const { execution, progress } = held;
    const id = idOf(execution);
    const isWanted = (): boolean => !this.#activity.closed && this.#running.get(id) === held;
    const isDue = (): boolean => (dueAt(progress) ?? Number.POSITIVE_INFINITY) <= Math.max(clock.now(), 1);
    if (!isDue()) return true;
    const visit: TaskVisit = {
      execution,
      progress,
      machine: await this.#machines.load(progress.definition),
      now: () => clock.now(),
      invoke: (call) => this.#lambdas.call(call, isWanted),
    };
    for (let moves = 1; isWanted(); moves++) {
      const hadToken = progress.phase.kind === 'callback';
      await advance(visit);
      const rests = !isDue();
      // A token is stored before it is handed out, and is spent in the table before the execution goes on without it.
      const mustSave = rests || hadToken || progress.phase.kind === 'callback';
      if (mustSave) await held.firstSave;
      if (mustSave && !(isWanted() && (await save(table, held)))) return false;
      if (rests) return true;
      if (moves % MOVES_A_TURN === 0) await nextTurn();
    }
    return false;
  }

  #rest({ execution, progress: { phase, input }, storedDueAt }: Held): void {
    if (storedDueAt !== undefined) this.#alarm.expect(storedDueAt);
    if (phase.kind === 'ended' && !this.#activity.closed) {
      this.#options.onEnded?.(execution, input, phase.outcome.status);
    }
  }

  #wakeAfterFault(execution: Execution, error: unknown): void {
    this.#activity.at(this.#fault(error, execution), () => void this.#activity.track(() => this.#wake(execution)));
  }

  /** Gives the instant at which to try again from what is stored. */
  #fault(error: unknown, execution?: Execution): number {
    const { log, clock } = this.#options;
    if (!this.#activity.closed) {
      log.error('The engine met a fault and will try again. Check the disk.', { ...execution, fault: String(error) });
    }
    return clock.now() + AFTER_FAULT_MS;
  }
}
