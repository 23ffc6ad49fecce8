import type { Write } from '../platform/ports.ts';
import { Refusal } from '../values/errors.ts';
import { type Author, audited } from '../workspace/audit.ts';
import { readMany, replace, type Stored } from '../workspace/records.ts';
import type { Backend } from './backend.ts';
import { due, owe } from './due.ts';
import { findRun, isOpen, type Run, type RunId, readRun, reindex, runKey } from './run.ts';

export type Ending = Pick<Run, 'output' | 'error'> & { status: 'completed' | 'failed' | 'cancelled' };

const METRICS = { completed: 'RunsCompleted', failed: 'RunsFailed', cancelled: 'RunsCancelled' } as const;

/** False if the run has changed since it was read, or a condition in `provided` fails. */
export async function storeEnding(
  backend: Backend,
  seen: Stored<Run>,
  ending: Ending,
  provided: Write[] = [],
): Promise<boolean> {
  const run = seen.value;
  const endedAt = backend.clock.now();
  const close = due({ kind: 'close', organization: run.organization, run: run.id }, endedAt);
  const ended = { ...run, ...ending, endedAt };
  if (!(await backend.table.write([replace(seen, ended), ...reindex(run, ended), owe(close), ...provided])))
    return false;
  backend.log.info('A run ended', { run: run.id, agent: run.agent, status: ending.status, code: ending.error?.code });
  backend.log.count(METRICS[ending.status]);
  await backend.follow(close);
  return true;
}

/**
 * Stores the status first, and owes the rest. Does nothing to a run that has ended, or that has left `execution`.
 * `seen` saves a read.
 */
export async function endRun(
  backend: Backend,
  target: RunId & { execution?: number },
  ending: Ending,
  seen?: Stored<Run>,
): Promise<void> {
  for (let stored = seen ?? (await findRun(backend, target)); stored; stored = await findRun(backend, target)) {
    const run = stored.value;
    if (!isOpen(run) || (target.execution ?? run.execution) !== run.execution) return;
    if (await storeEnding(backend, stored, ending)) return;
  }
}

/** Does nothing once the parent has been retried, since the retry carries its children on. */
export async function cancelChild(backend: Backend, parent: Run, id: string): Promise<void> {
  const keys = [runKey(parent), runKey({ organization: parent.organization, id })];
  for (;;) {
    const [above, child] = await readMany<Run>(backend.table, keys);
    if (above?.value.epoch !== parent.epoch || !child || !isOpen(child.value)) return;
    if (await storeEnding(backend, child, { status: 'cancelled' }, [{ check: above.key, ifRev: above.rev }])) return;
  }
}

export async function cancelRun(backend: Backend, { organization, id }: RunId, author: Author): Promise<Run> {
  for (;;) {
    const seen = await findRun(backend, { organization, id });
    if (!seen || !isOpen(seen.value)) break;
    const entry = audited(backend, organization, author, {
      action: 'run.cancelled',
      target: id,
      details: { agent: seen.value.agent },
    });
    if (await storeEnding(backend, seen, { status: 'cancelled' }, [entry])) break;
  }
  const run = await readRun(backend, { organization, id });
  if (run.status !== 'cancelled') throw new Refusal('conflict', `This run has already ${run.status}.`);
  return run;
}
