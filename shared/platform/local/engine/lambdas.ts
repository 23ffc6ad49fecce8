import pLimit, { type LimitFunction } from 'p-limit';
import type { Clock } from '../../ports.ts';
import type { Activity } from './activity.ts';
import { StatesError, TIMEOUT } from './errors.ts';
import { checkSize, MAX_CAUSE_LENGTH, MAX_ERROR_LENGTH, MAX_PAYLOAD_BYTES } from './quotas.ts';

export type Invoke = (functionName: string, payload: unknown) => Promise<unknown>;

export interface Call {
  functionName: string;
  payload: unknown;
  /** Gives the instant of the timeout, since time in the queue need not count. */
  timeoutAt(startedAt: number): number;
}

/** AWS wraps the result of `lambda:invoke` in about this much HTTP metadata, which counts towards the limit. */
const METADATA_BYTES = 900;

export function resultOf(json: string, isWrapped: boolean): unknown {
  checkSize(json, 'The result of the Task', MAX_PAYLOAD_BYTES - (isWrapped ? METADATA_BYTES : 0));
  const Payload: unknown = JSON.parse(json);
  return isWrapped ? { ExecutedVersion: '$LATEST', Payload, StatusCode: 200 } : Payload;
}

export const timedOut = (): StatesError => new StatesError(TIMEOUT, 'The Task ran past its timeout.');

function asStatesError(thrown: unknown): StatesError {
  const { name, message } = thrown instanceof Error ? thrown : { name: typeof thrown, message: String(thrown) };
  const cause = JSON.stringify({ errorType: name, errorMessage: message });
  return new StatesError(name.slice(0, MAX_ERROR_LENGTH), cause.slice(0, MAX_CAUSE_LENGTH));
}

/** Invokes functions as Lambda would: a bounded number at once, and with only JSON going in and out. */
export class Lambdas {
  readonly #invoke: Invoke;
  readonly #limit: LimitFunction;
  readonly #clock: Clock;
  readonly #activity: Activity;

  constructor(invoke: Invoke, atOnce: number, clock: Clock, activity: Activity) {
    this.#invoke = invoke;
    this.#limit = pLimit(atOnce);
    this.#clock = clock;
    this.#activity = activity;
  }

  /** Gives the result as JSON. `isWanted` is asked when the call's turn comes. */
  call(call: Call, isWanted: () => boolean): Promise<string> {
    return this.#limit(() => (isWanted() ? this.#withinTime(call) : 'null'));
  }

  #withinTime({ functionName, payload, timeoutAt }: Call): Promise<string> {
    return new Promise((resolve, reject) => {
      const cancel = this.#activity.at(timeoutAt(this.#clock.now()), () => reject(timedOut()));
      const run = async (): Promise<void> => {
        try {
          resolve(JSON.stringify(await this.#invoke(functionName, JSON.parse(JSON.stringify(payload)))) ?? 'null');
        } catch (thrown) {
          reject(asStatesError(thrown));
        }
        cancel();
      };
      void run();
    });
  }
}
