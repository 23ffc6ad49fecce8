import type { Key, Write } from '../platform/ports.ts';
import { addUsage, effectKey, type Failure, type Usage } from '../runs/entries.ts';
import type { Backoff } from '../runs/place.ts';
import type { StepError } from '../values/errors.ts';
import type { Json, JsonObject } from '../values/json.ts';
import { derivedId } from '../workspace/ids.ts';
import type { Packed } from '../workspace/packed.ts';
import type { Attempt, Prepared, Send, Settled, Tool, ToolPlace } from './tool.ts';

export type CallEnding = { state: 'done'; result: Packed } | { state: 'failed'; error: Failure };

export type CallState =
  | CallEnding
  | Backoff
  /** People are deciding on `args`. */
  | { state: 'gated'; args: Packed<JsonObject> }
  /** Only the holder sends, and it has given up by `deadline`. */
  | {
      state: 'claimed';
      holder: string;
      process?: string | undefined;
      deadline: number;
    }
  /** `absentAt` is when the tool first failed to find it, and `forPeople` that the tool cannot tell. */
  | { state: 'unknown'; reason: string; absentAt?: number; forPeople?: true };

/** Who let a call through its gate, and its arguments if they changed them. */
interface Approval {
  by: string[];
  edited?: Packed<JsonObject> | undefined;
}

/** The journal's record of one tool call. Every attempt sends `prepared` again, byte for byte. */
export type CallRecord = {
  kind: 'call';
  path: string;
  name: string;
  tool: string;
  prepared: Packed<Prepared>;
  /** The run's, when the call was first made. */
  epoch: number;
  /** Of its business key. */
  keyHash?: string | undefined;
  attempts: number;
  /** Some attempt so far may have taken effect. */
  doubted?: boolean | undefined;
  /** How long the last attempt took. */
  ms?: number | undefined;
  usage?: Usage | undefined;
  approval?: Approval | undefined;
} & CallState;

/** One call, as it is being worked on. */
export interface Call {
  place: ToolPlace;
  /** Within the step, such as `call[0]` or `turn[4].call[1]`. */
  name: string;
  tool: Tool;
  prepared: Prepared;
  epoch: number;
  keyHash?: string | undefined;
  /** Conditions that each claim depends on. */
  provided?: Write[];
  doubted?: boolean | undefined;
  ms?: number;
  usage?: Usage | undefined;
  approval?: Approval | undefined;
}

/** The same for every attempt of this call. */
export const attemptKey = ({ place, epoch, name }: Call): string => derivedId(place.run.id, epoch, place.path, name);

/** Makes one attempt. */
export async function timed(call: Call, send: Send): Promise<Attempt> {
  const { backend, work, trace } = call.place;
  const began = backend.clock.now();
  const attempt = await send(attemptKey(call), call.name);
  call.ms = backend.clock.now() - began;
  work.ms += call.ms;
  call.usage = 'usage' in attempt ? attempt.usage : undefined;
  trace.usage = addUsage(trace.usage, call.usage);
  return attempt;
}

export const callKey = ({ run, path }: ToolPlace, name: string): Key => effectKey(run, path, name);

export async function recordOf(
  call: Omit<Call, 'tool'> & { tool: { name: string } },
  attempts: number,
  state: CallState,
): Promise<CallRecord> {
  const { place, name, tool, prepared, epoch, keyHash, doubted, ms, usage, approval } = call;
  return {
    kind: 'call',
    path: place.path,
    name,
    tool: tool.name,
    prepared: await place.journal.pack(prepared),
    epoch,
    keyHash,
    attempts,
    doubted,
    ms,
    usage,
    approval,
    ...state,
  };
}

/** For a call that failed before it was prepared. */
export async function rememberFailure(place: ToolPlace, name: string, tool: string, error: StepError): Promise<void> {
  const prepared: Prepared = {
    request: null,
    access: 'read',
    idempotent: true,
    policyName: tool,
    summary: tool,
    timeoutMs: 0,
  };
  const ending = await endingOf(place, { outcome: 'failed', error });
  place.journal.stage(
    callKey(place, name),
    await recordOf({ place, name, tool: { name: tool }, prepared, epoch: place.run.epoch }, 0, ending),
  );
}

export async function endingOf({ journal }: ToolPlace, settled: Settled): Promise<CallEnding> {
  return settled.outcome === 'done'
    ? { state: 'done', result: await journal.pack(settled.result) }
    : { state: 'failed', error: await journal.packFailure(settled.error) };
}

export const hasEnded = (state: CallState): state is CallEnding => state.state === 'done' || state.state === 'failed';

export async function resultOf({ journal }: ToolPlace, ending: CallEnding): Promise<Json> {
  if (ending.state === 'failed') throw await journal.unpackFailure(ending.error);
  return journal.unpack(ending.result);
}

export const isUncertain = (record: CallRecord): boolean =>
  record.state === 'claimed' || record.state === 'unknown' || (record.state === 'backoff' && record.doubted === true);
