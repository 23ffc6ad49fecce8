import type { Parking } from '../compiler/position.ts';
import { replace, type Stored, update } from '../workspace/records.ts';
import type { Backend } from './backend.ts';
import { due, owe } from './due.ts';
import { isOpen, type Run, type RunId, reindex, runKey } from './run.ts';
import { tryLaunch } from './start.ts';

// Parking and waking both write the run's item. Whichever comes second sees the other, so no wake is missed.

function isLatest({ park: stored }: Run, hops: number, attempt: number): boolean {
  return !stored || hops > stored.hops || (hops === stored.hops && attempt >= stored.attempt);
}

/** Keeps the execution's task token, or sends it straight back if there is no longer a reason to wait. */
export async function park(backend: Backend, position: Parking, token: string, attempt: number): Promise<void> {
  const { organization, execution, hops, wakes, seconds, waiting } = position;
  const until = backend.clock.now() + seconds * 1000;
  const undisturbed = (run: Run | undefined): run is Run =>
    run !== undefined && isOpen(run) && run.execution === execution && run.wakes === wakes;
  const status = waiting ? ({ status: 'waiting', waited: true } as const) : ({ status: 'running' } as const);
  const parked = (current: Run | undefined): Run | undefined =>
    undisturbed(current) && isLatest(current, hops, attempt)
      ? { ...current, ...status, park: { token, hops, attempt, until } }
      : undefined;
  const run = await update<Run>(backend.table, runKey({ organization, id: position.run }), parked, reindex);
  if (!undisturbed(run)) await backend.engine.resume(token);
  else if (waiting) await wakeParent(backend, run);
}

const REMEMBERED_WAKES = 16;

/** The run, once `path` has something new to look at. Only a path inside a container needs remembering. */
export function wokenAt(run: Run, path: string): Run {
  const woken = [...(run.woken ?? []), path.includes('.') ? path : ''].slice(-REMEMBERED_WAKES);
  return { ...run, status: 'running', wakes: run.wakes + 1, woken };
}

/** Makes the run look again at what it waits for. */
export async function wake(backend: Backend, id: RunId, path: string): Promise<void> {
  const run = await update<Run>(backend.table, runKey(id), (current) =>
    current && isOpen(current) ? wokenAt(current, path) : undefined,
  );
  if (!run || !isOpen(run)) return;
  if (run.park) await backend.engine.resume(run.park.token);
  await wakeParent(backend, run);
}

/** A parent shows as waiting only while its child does, so it hears of each change. */
export async function wakeParent(backend: Backend, { organization, parents }: Run): Promise<void> {
  const parent = parents?.at(-1);
  if (parent) await wake(backend, { organization, id: parent.run }, parent.path);
}

/** Carries the run on in a fresh execution over the same journal. False if the run changed since it was read. */
export async function moveToFreshExecution(
  backend: Backend,
  seen: Stored<Run>,
  changes: Partial<Run> = {},
): Promise<boolean> {
  const { park: _spent, ...run } = { ...seen.value, ...changes };
  const now = backend.clock.now();
  const moved: Run = { ...run, status: 'running', execution: run.execution + 1, executionAt: now };
  const start = due({ kind: 'start', organization: run.organization, run: run.id }, now);
  if (!(await backend.table.write([replace(seen, moved), owe(start)]))) return false;
  await tryLaunch(backend, moved);
  return true;
}
