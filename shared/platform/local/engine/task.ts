import { matches, StatesError } from './errors.ts';
import { type Call, resultOf, timedOut } from './lambdas.ts';
import { isWhole } from './machine.ts';
import { newToken, type Phase } from './progress.ts';
import { limitedJson, MAX_TASK_SECONDS } from './quotas.ts';
import { CALLBACK, INVOKE, LAMBDA_ARN, type Retrier, type TaskState } from './states.ts';
import { isRecord } from './templates.ts';
import { fill, fillAs, leave, queryError, type Visit } from './visit.ts';

export interface TaskVisit extends Visit {
  invoke(call: Call): Promise<string>;
}

type Request = Pick<Call, 'functionName' | 'payload'>;
type Callback = Extract<Phase, { kind: 'callback' }>;

const plainName = (nameOrArn: string): string => LAMBDA_ARN.exec(nameOrArn)?.[1] ?? nameOrArn;

async function requestOf(visit: Visit, task: TaskState, token?: string): Promise<Request> {
  const { stateInput, state } = visit.progress;
  const given = task.Arguments === undefined ? stateInput : await fill(visit, 'Arguments', task.Arguments, { token });
  limitedJson(given, `The input of the Task '${state}'`);
  if (task.Resource !== INVOKE && task.Resource !== CALLBACK) {
    return { functionName: plainName(task.Resource), payload: given };
  }
  if (!isRecord(given) || typeof given.FunctionName !== 'string') {
    throw queryError(visit, "The field 'Arguments' needs a FunctionName.");
  }
  return { functionName: plainName(given.FunctionName), payload: given.Payload === undefined ? {} : given.Payload };
}

const isSeconds = (value: unknown): value is number => isWhole(value, 1);

/** Three events: scheduled, started, and then succeeded, submitted, failed or timed out. */
function invoke(visit: TaskVisit, { functionName, payload }: Request, timeoutAt: Call['timeoutAt']): Promise<string> {
  const { progress } = visit;
  progress.events += 3;
  progress.invocations += 1;
  return visit.invoke({
    functionName,
    payload,
    timeoutAt: (startedAt) => Math.min(timeoutAt(startedAt), progress.deadline),
  });
}

export async function attempt(visit: TaskVisit, task: TaskState): Promise<void> {
  const { TimeoutSeconds: seconds = MAX_TASK_SECONDS } = task;
  const allowed = 1000 * (isSeconds(seconds) ? seconds : await fillAs(visit, 'TimeoutSeconds', seconds, isSeconds));
  if (task.Resource === CALLBACK) {
    const token = newToken(visit.execution);
    visit.progress.phase = { kind: 'callback', at: visit.now() + allowed, token, submitted: false };
    return;
  }
  const returned = await invoke(visit, await requestOf(visit, task), (startedAt) => startedAt + allowed);
  await leave(visit, task, { result: resultOf(returned, task.Resource === INVOKE) });
}

/** Hands the token out, or times out. */
export async function continueCallback(visit: TaskVisit, task: TaskState, callback: Callback): Promise<void> {
  if (visit.now() >= callback.at) {
    visit.progress.events += callback.submitted ? 1 : 3;
    throw timedOut();
  }
  await invoke(visit, await requestOf(visit, task, callback.token), () => callback.at);
  visit.progress.phase = { ...callback, submitted: true };
}

function delayMs(retrier: Retrier, retries: number): number {
  const { IntervalSeconds = 1, BackoffRate = 2, MaxDelaySeconds = MAX_TASK_SECONDS, JitterStrategy } = retrier;
  const seconds = Math.min(IntervalSeconds * BackoffRate ** retries, MaxDelaySeconds);
  return Math.ceil(1000 * seconds * (JitterStrategy === 'FULL' ? Math.random() : 1));
}

/** Only the first retrier that matches counts. Throws the error if nothing retries or catches it. */
export async function handleFault(visit: Visit, task: TaskState, error: string, cause: string): Promise<void> {
  const { progress } = visit;
  const { Retry = [], Catch = [] } = task;
  const index = Retry.findIndex(({ ErrorEquals }) => matches(ErrorEquals, error));
  const retrier = Retry[index];
  const retries = progress.retries[index] ?? 0;
  if (retrier && retries < (retrier.MaxAttempts ?? 3)) {
    progress.retries = Retry.map((_, at) => (at === index ? retries + 1 : (progress.retries[at] ?? 0)));
    progress.transitions += 1;
    progress.phase = { kind: 'attempt', at: visit.now() + delayMs(retrier, retries) };
    return;
  }
  const catcher = Catch.find(({ ErrorEquals }) => matches(ErrorEquals, error));
  if (!catcher) throw new StatesError(error, cause);
  await leave(visit, catcher, { errorOutput: { Error: error, Cause: cause } });
}
