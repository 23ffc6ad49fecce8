import { sendReply } from '../channels/replies.ts';
import type { Position } from '../compiler/position.ts';
import type { ExecutionStatus } from '../platform/ports.ts';
import type { Backend } from '../runs/backend.ts';
import { type DueItem, due, type FollowUp } from '../runs/due.ts';
import { openInLane } from '../runs/lanes.ts';
import { recoverExecution } from '../runs/lost-execution.ts';
import { watchTick } from '../runs/next-tick.ts';
import { wake, wakeParent } from '../runs/parking.ts';
import { executionOf, findRun, isOpen, type Run } from '../runs/run.ts';
import { launch } from '../runs/start.ts';
import { discardUpload } from '../runs/uploads.ts';
import { closeWait, isOverdue } from '../waits/close.ts';
import { dueReminder } from '../waits/reminders.ts';
import { findWait } from '../waits/wait.ts';
import { abandon } from './abandon.ts';
import { duePurge, purge } from './retention.ts';

const FIRST_WATCH_MS = 15 * 60_000;
const LONGEST_WATCH_MS = 24 * 3_600_000;

/** The older a run, the less often it is looked at. */
function nextWatch(backend: Backend, { organization, id, createdAt }: Run): DueItem {
  const now = backend.clock.now();
  const delay = Math.min(Math.max(now - createdAt, FIRST_WATCH_MS), LONGEST_WATCH_MS);
  return due({ kind: 'watch', organization, run: id }, now + delay);
}

async function start(backend: Backend, run: Run): Promise<void> {
  await (run.clearing ? (await import('./retry/retry.ts')).carryOn(backend, run) : launch(backend, run));
}

/** Status events are best effort. This is what stands behind them. */
async function watch(backend: Backend, run: Run): Promise<DueItem | undefined> {
  const status = await backend.engine.status(executionOf(run));
  if (status === 'missing') await start(backend, run);
  else if (status !== 'running') await recoverExecution(backend, run, status);
  return nextWatch(backend, run);
}

/** The last thing owed for an ended run, until its retention is up. */
async function report(backend: Backend, run: Run): Promise<DueItem> {
  if (run.status === 'completed' && !run.abandonedWork) return duePurge(backend, run);
  const { reportUncertainWrites } = await import('./uncertain-writes.ts');
  const againAt = await reportUncertainWrites(backend, run);
  return againAt
    ? due({ kind: 'report', organization: run.organization, run: run.id }, againAt)
    : duePurge(backend, run);
}

async function close(backend: Backend, run: Run): Promise<DueItem> {
  await wakeParent(backend, run);
  if (run.replyTo?.channel === 'chat') await (await import('../channels/chat.ts')).sendClosingReply(backend, run);
  const [next] = run.lane === undefined ? [] : await openInLane(backend, run, run.lane);
  if (next && !next.clearing) await launch(backend, next);
  // Each step of a run that completes has closed its own waits.
  if (run.status !== 'completed' || run.abandonedWork) await abandon(backend, run);
  if (run.status === 'cancelled') await backend.engine.stop(executionOf(run));
  const { organization, id: runId, agent, version, status, error, epoch: attempt } = run;
  const detail = JSON.stringify({ organization, runId, agent, version, attempt, status, errorCode: error?.code });
  await backend.events.publish({ type: 'Run Ended', detail });
  // A child's failure is its parent's to handle.
  if (status === 'failed' && !run.parents) await (await import('./failure-alert.ts')).alertOfFailure(backend, run);
  return report(backend, run);
}

async function notify(backend: Backend, run: Run, id: string, again = false): Promise<undefined> {
  const wait = (await findWait(backend, run.organization, id))?.value;
  if (!wait || wait.outcome) return;
  // The run may have ended, and closed its waits, just before this one opened.
  if (!isOpen(run) || wait.epoch < run.epoch) return void (await closeWait(backend, wait, 'cancelled'));
  if (wait.inThread) await (await import('../channels/chat.ts')).askInThread(backend, run, wait);
  const { mailWait } = await import('../channels/wait-mail.ts');
  await mailWait(backend, wait);
  if (again) return;
  const { organization, agent, version, kind, path } = wait;
  const detail = JSON.stringify({ organization, runId: run.id, agent, version, waitId: id, kind, path });
  await backend.events.publish({ type: 'Wait Opened', detail });
}

async function remind(backend: Backend, run: Run, id: string, round: number): Promise<DueItem | undefined> {
  const wait = (await findWait(backend, run.organization, id))?.value;
  if (!wait || wait.outcome || !isOpen(run) || isOverdue(wait, backend.clock.now())) return;
  await (await import('../channels/wait-mail.ts')).mailReminders(backend, wait, round);
  return dueReminder(wait, round + 1, backend.clock.now());
}

/** Gives what is owed next, if anything. */
export async function carryOut(backend: Backend, followUp: FollowUp): Promise<DueItem | undefined> {
  if (followUp.kind === 'discard') return void (await discardUpload(backend, followUp.organization, followUp.upload));
  if (followUp.kind === 'tick') return watchTick(backend, followUp);
  if (followUp.kind === 'heldMail')
    return (await backend.settleHeldMail?.(followUp)) ? due(followUp, backend.clock.now()) : undefined;
  if (followUp.kind === 'alert')
    return void (await (await import('../channels/alert-mail.ts')).sendAlert(backend, followUp));
  if (followUp.kind === 'embed') {
    const againAt = await (await import('../knowledge/embed.ts')).embedBase(backend, followUp);
    return againAt === undefined ? undefined : due(followUp, againAt);
  }
  const id = { organization: followUp.organization, id: followUp.run };
  if (followUp.kind === 'wake') return void (await wake(backend, id, followUp.path));
  if (followUp.kind === 'purge') return purge(backend, id);
  const run = (await findRun(backend, id))?.value;
  if (!run) return;
  switch (followUp.kind) {
    case 'start':
      if (!isOpen(run)) return;
      await start(backend, run);
      return nextWatch(backend, run);
    case 'watch':
      return isOpen(run) ? watch(backend, run) : undefined;
    case 'close':
      return isOpen(run) ? undefined : close(backend, run);
    case 'reply':
      return void (await sendReply(backend, run, followUp.reply));
    case 'report':
      return isOpen(run) ? undefined : report(backend, run);
    case 'notify':
      return notify(backend, run, followUp.wait, followUp.again);
    case 'remind':
      return remind(backend, run, followUp.wait, followUp.round);
  }
}

/** For an engine's word that an execution is over. `input` is what it was started with. */
export function executionEnded(backend: Backend, input: Position, status: ExecutionStatus): Promise<void> {
  return recoverExecution(
    backend,
    { organization: input.organization, id: input.run, execution: input.execution },
    status,
  );
}
