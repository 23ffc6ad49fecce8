import type { EventBridgeEvent, ScheduledEvent } from 'aws-lambda';
import { type Position, TASK_FORMAT } from '../shared/compiler/position.ts';
import { EXECUTION_STATUSES } from '../shared/platform/aws/execution-status.ts';
import { executionEnded } from '../shared/worker/follow-ups.ts';
import { sweep } from '../shared/worker/recovery.ts';
import { backend } from './support/backend.ts';
import { type Handler, lambda } from './support/lambda.ts';

type StatusEvent = EventBridgeEvent<
  'Step Functions Execution Status Change',
  { status: keyof typeof EXECUTION_STATUSES; input: string | null }
>;

const GRACE_MS = 60_000;

/** The next sweep starts a minute after this one, and takes what is left. */
const SWEEP_MS = 50_000;

backend.settleHeldMail = async (owner) =>
  (await import('../shared/triggers/email/held.ts')).settleHeldMail(backend, owner);

async function closeRun({ status, input }: StatusEvent['detail']): Promise<void> {
  const position: Position | null = JSON.parse(input ?? 'null');
  const ending = EXECUTION_STATUSES[status];
  // An execution that someone started by hand has no run.
  if (position?.format === TASK_FORMAT && ending !== 'running') await executionEnded(backend, position, ending);
}

export const handler: Handler<ScheduledEvent | StatusEvent, void> = lambda(async (event) => {
  if (event['detail-type'] !== 'Scheduled Event') return closeRun(event.detail);
  const followed = await sweep(backend, { graceMs: GRACE_MS, deadline: backend.clock.now() + SWEEP_MS });
  if (followed > 0) backend.log.info('Swept due items', { followed });
});
