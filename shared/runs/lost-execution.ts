import type { ExecutionStatus } from '../platform/ports.ts';
import type { Backend } from './backend.ts';
import { endRun } from './end.ts';
import { moveToFreshExecution } from './parking.ts';
import { findRun, isOpen, type RunId } from './run.ts';

/** An execution retries a fault for about a quarter of an hour, so these outlast an outage of about three hours. */
const MAX_REVIVALS = 10;

/** For an execution that is over. If its run is still open, nothing else would ever carry it on or close it. */
export async function recoverExecution(
  backend: Backend,
  target: RunId & { execution: number },
  status: ExecutionStatus,
): Promise<void> {
  for (let seen = await findRun(backend, target); seen; seen = await findRun(backend, target)) {
    if (!isOpen(seen.value) || seen.value.execution !== target.execution) return;
    const revivals = (seen.value.revivals ?? 0) + 1;
    // One that someone stopped stays stopped.
    if (status !== 'failed' || revivals > MAX_REVIVALS) {
      const message = `The run's execution ${status} before the run had ended. Its finished steps are kept, and \`stepwell runs retry\` carries it on.`;
      return endRun(backend, target, { status: 'failed', error: { code: 'execution_lost', message, node: null } });
    }
    if (await moveToFreshExecution(backend, seen, { revivals })) return;
  }
}
