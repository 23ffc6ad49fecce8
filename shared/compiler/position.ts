export const TASK_FORMAT = 1;

/**
 * What passes between a state machine and its workers: ids and counters, never data. It is a stored format, since
 * old executions call new workers.
 */
export interface Position {
  format: number;
  organization: string;
  run: string;
  /** The hash of its bundle, so that a worker knows what to read before it reads the run. */
  release: string;
  /** Which of the run's executions this is. A Task of an earlier one does nothing. */
  execution: number;
  /** The node whose output is `previous`; empty at the start. */
  from: string;
  /** The Task to run next; empty once the run has ended. */
  next: string;
  /** How often this execution has parked or handed back, which is what fills its history. */
  hops: number;
}

export interface Parking extends Position {
  /** The run's wake count when the Task began. If it has moved since, there is no reason to park. */
  wakes: number;
  /** How long to park at most. */
  seconds: number;
  /** Whether the run shows as waiting, which it does not during a short back-off. */
  waiting: boolean;
}

export type TaskPayload =
  | { task: string; position: Position }
  /** `attempt` is the park state's retry count, since each attempt has a new token. */
  | { token: string; attempt: number; position: Parking };

/** The Lambda functions that a machine calls. */
export const WORKERS = ['flow', 'code', 'connector', 'ai'] as const;
export type WorkerName = (typeof WORKERS)[number];

/** The only error names that a worker throws. `wait` and `again` carry the next position as their message. */
export const SIGNALS = {
  wait: 'Stepwell.Wait',
  again: 'Stepwell.Again',
  ended: 'Stepwell.Ended',
  fault: 'Stepwell.Fault',
} as const;

export const WORKER_TIMEOUT_SECONDS = 900;
