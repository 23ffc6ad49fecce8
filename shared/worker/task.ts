import { END, planOf } from '../compiler/plan.ts';
import { type Parking, type Position, SIGNALS, TASK_FORMAT, type TaskPayload } from '../compiler/position.ts';
import type { Write } from '../platform/ports.ts';
import type { Backend } from '../runs/backend.ts';
import { endRun, storeEnding } from '../runs/end.ts';
import { HandBack, Pause } from '../runs/interruptions.ts';
import { Journal } from '../runs/journal.ts';
import { moveToFreshExecution, park, wakeParent, wokenAt } from '../runs/parking.ts';
import { Pulse } from '../runs/pulse.ts';
import { isOpen, type Run, runKey } from '../runs/run.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { readBundle } from '../workspace/bundles.ts';
import { unpack } from '../workspace/packed.ts';
import { replace, type Stored } from '../workspace/records.ts';
import { type Frame, keysFor, topFrame } from './frame.ts';
import { type Walked, walk } from './walk.ts';

export interface Worker {
  backend: Backend;
  sandbox: Sandbox;
  /** When the host will stop this invocation. */
  deadline: number;
}

/** A hop fills at most 11 of an execution's 25,000 history events, which leaves half for steps and retries. */
const MAX_HOPS = 1000;

/** An execution may last a year, and no single park outlasts this, so moving on after some months keeps it inside. */
const LONGEST_PARK_SECONDS = 7 * 86_400;
const LONGEST_EXECUTION_MS = 300 * 86_400_000;

/** Left for the journal's last write. */
const DEADLINE_MARGIN_MS = 20_000;

/** The last steps share a commit with the run's end. More would not repay a transaction's double price. */
const MOST_WRITES_WITH_ENDING = 4;

function signal(name: keyof typeof SIGNALS, position?: Position | Parking): Error {
  return Object.assign(new Error(position ? JSON.stringify(position) : SIGNALS[name]), {
    name: SIGNALS[name],
    stack: '',
  });
}

const isSignal = (error: unknown): boolean =>
  error instanceof Error && Object.values<string>(SIGNALS).includes(error.name);

function moved(
  { format, organization, run, release, execution, from, next, hops }: Position,
  changes: Partial<Position>,
): Position {
  return { format, organization, run, release, execution, from, next, hops, ...changes };
}

async function walkTask(frame: Frame, seen: Stored<Run>, task: string, position: Position): Promise<Position> {
  const { backend, bundle } = frame.invocation;
  let ended = false;
  async function close({ last, next }: Walked, writes: Write[]): Promise<boolean> {
    if (next !== END || last.status !== 'completed' || writes.length > MOST_WRITES_WITH_ENDING) return false;
    // After a fault the steps are stored alone, so that they do not run again, and the end is tried after them.
    ended = await storeEnding(backend, seen, { status: 'completed', output: last.output }, writes).catch(() => false);
    return ended;
  }
  const { from } = position;
  const { last, next } = await walk(frame, { start: from === '' ? bundle.agent.start : task, from, only: task, close });
  if (ended || next !== END) return moved(position, { from: last.node, next });
  if (last.status === 'completed') {
    await endRun(backend, seen.value, { status: 'completed', output: last.output }, seen);
    return moved(position, { from: last.node, next: END });
  }
  const { code, message, details } = last.error;
  const inside = details && (await unpack(backend.blobs, details)).node;
  const error = { code, message, node: typeof inside === 'string' ? inside : last.node };
  await endRun(backend, seen.value, { status: 'failed', error }, seen);
  throw signal('ended');
}

/** Gives the run as this Task should see it, or throws if the Task has no business with it. */
async function admit({ backend }: Worker, seen: Stored<Run> | undefined, position: Position): Promise<Stored<Run>> {
  if (!seen || !isOpen(seen.value) || seen.value.execution !== position.execution) throw signal('ended');
  const { createdAt, executionAt = createdAt, status } = seen.value;
  if (position.hops >= MAX_HOPS || backend.clock.now() - executionAt > LONGEST_EXECUTION_MS) {
    throw (await moveToFreshExecution(backend, seen)) ? signal('ended') : new HandBack();
  }
  // A timeout wakes the machine without telling the record. A late copy of an earlier Task must not speak for it.
  if (status !== 'waiting' || position.hops < (seen.value.park?.hops ?? 0)) return seen;
  const value = wokenAt(seen.value, '');
  if (!(await backend.table.write([replace(seen, value)]))) throw new HandBack();
  // If this was only a copy of the Task, the machine is still parked, and must come round to park again.
  if (value.park && backend.clock.now() < value.park.until) await backend.engine.resume(value.park.token);
  await wakeParent(backend, value);
  return { ...seen, rev: seen.rev + 1, value };
}

async function runTask(worker: Worker, task: string, position: Position): Promise<Position> {
  const { backend } = worker;
  const id = { organization: position.organization, id: position.run };
  const bundle = await readBundle(backend, id.organization, position.release);
  const journal = new Journal(backend, id);
  const nodes = planOf(bundle.agent).tasks.get(task)?.nodes ?? [];
  await journal.load([runKey(id), ...keysFor(id, bundle.agent, '', nodes, position.from)]);
  const stored = await journal.stored<Run>(runKey(id));
  // The answer of the Task that completed it may have been lost.
  if (stored?.value.status === 'completed') return moved(position, { next: END });
  const again = moved(position, { hops: position.hops + 1 });
  let wakes = 0;
  try {
    const seen = await admit(worker, stored, position);
    wakes = seen.value.wakes;
    const deadline = worker.deadline - DEADLINE_MARGIN_MS;
    const pulse = new Pulse(backend, seen.value);
    const frame = topFrame({ backend, sandbox: worker.sandbox, deadline, run: seen.value, bundle, pulse }, journal);
    return await walkTask(frame, seen, task, position);
  } catch (error) {
    if (error instanceof HandBack) throw signal('again', again);
    if (!(error instanceof Pause)) throw error;
    const seconds = Math.min(Math.max(Math.ceil((error.until - backend.clock.now()) / 1000), 1), LONGEST_PARK_SECONDS);
    throw signal('wait', { ...again, wakes, seconds, waiting: error.kind === 'waiting' });
  }
}

/** What a state machine calls. It throws only a signal: the cause of a fault goes to the log, not into the history. */
export async function handleTask(worker: Worker, payload: TaskPayload): Promise<Position | null> {
  const { backend } = worker;
  try {
    const { format } = payload.position;
    if (format !== TASK_FORMAT) {
      const formats = `format ${format}; this one reads ${TASK_FORMAT}`;
      throw new Error(`A newer version of Stepwell began this execution (${formats}). Upgrade Stepwell and deploy.`);
    }
    if ('task' in payload) return await runTask(worker, payload.task, payload.position);
    await park(backend, payload.position, payload.token, payload.attempt);
    return null;
  } catch (error) {
    if (isSignal(error)) throw error;
    const cause = error instanceof Error ? error.stack : String(error);
    backend.log.error('A step met a fault, and will be entered again', { run: payload.position.run, error: cause });
    backend.log.count('WorkerFaults');
    throw signal('fault');
  }
}
