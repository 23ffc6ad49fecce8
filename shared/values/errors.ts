import type { Json } from './json.ts';

/** A step's own failure. It is journaled, and takes the `error` exit or fails the run; any other throw is retried. */
export class StepError extends Error {
  override readonly name = 'StepError';
  readonly code: string;
  /** Joins `code` and `message` in `nodes.<id>.error`. */
  readonly details: Record<string, Json> | undefined;

  constructor(code: string, message: string, details?: Record<string, Json>) {
    super(message);
    this.code = code;
    this.details = details;
  }
}

export type RefusalKind =
  'invalid' | 'unauthenticated' | 'forbidden' | 'not_found' | 'conflict' | 'too_large' | 'paused' | 'busy';

/** A request that Stepwell declines. Its message is for the caller, and says what to do next where it can. */
export class Refusal extends Error {
  override readonly name = 'Refusal';
  readonly kind: RefusalKind;

  constructor(kind: RefusalKind, message: string) {
    super(message);
    this.kind = kind;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** A connection that failed at each of a host's addresses has no message of its own. */
export function causeOf(error: unknown): string {
  return error instanceof AggregateError ? error.errors.map(messageOf).join('; ') : messageOf(error).trim();
}
