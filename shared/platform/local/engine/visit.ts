import type { Execution } from '../../ports.ts';
import { QUERY_ERROR, StatesError } from './errors.ts';
import type { Machine } from './machine.ts';
import { end, type Progress } from './progress.ts';
import { limitedJson, MAX_VARIABLES_BYTES } from './quotas.ts';
import type { Exit } from './states.ts';

/** One turn of an execution in its current state. */
export interface Visit {
  execution: Execution;
  machine: Machine;
  progress: Progress;
  now(): number;
}

/** What `$states` holds beside the input and the context. */
interface Known {
  result?: unknown;
  errorOutput?: unknown;
  token?: string;
}

const ARN = 'arn:aws:states:local:000000000000';

function contextOf({ execution: { machine, name }, progress }: Visit, token: string | undefined): object {
  return {
    Execution: {
      Id: `${ARN}:execution:${machine}:${name}`,
      Input: progress.input,
      Name: name,
      RedriveCount: 0,
      StartTime: new Date(progress.startedAt).toISOString(),
    },
    State: {
      EnteredTime: new Date(progress.enteredAt).toISOString(),
      Name: progress.state,
      RetryCount: progress.retries.reduce((total, count) => total + count, 0),
    },
    StateMachine: { Id: `${ARN}:stateMachine:${machine}`, Name: machine },
    ...(token === undefined ? {} : { Task: { Token: token } }),
  };
}

/** `$states`. Few expressions read its context, so that is made when asked for. */
class States {
  readonly input: unknown;
  readonly result: unknown;
  readonly errorOutput: unknown;
  readonly #visit: Visit;
  readonly #token: string | undefined;

  constructor(visit: Visit, { result, errorOutput, token }: Known) {
    this.input = visit.progress.stateInput;
    this.result = result;
    this.errorOutput = errorOutput;
    this.#visit = visit;
    this.#token = token;
  }

  get context(): object {
    return contextOf(this.#visit, this.#token);
  }
}

export function queryError({ progress }: Visit, fault: string): StatesError {
  progress.events += 1;
  const where = `the state '${progress.state}' (entered at the event id #${progress.enteredEvent})`;
  return new StatesError(QUERY_ERROR, `An error occurred while executing ${where}. ${fault}`);
}

/** Gives the value, or a promise of it. */
export function fill(visit: Visit, field: string, template: unknown, known: Known = {}): unknown {
  const { machine, progress } = visit;
  const filled = machine.templates.fill(
    template,
    { variables: progress.variables, states: new States(visit, known) },
    field,
  );
  if (!(filled instanceof Promise)) return filled;
  return filled.catch((error: unknown) => {
    throw error instanceof StatesError ? queryError(visit, error.message) : error;
  });
}

export async function fillAs<T>(
  visit: Visit,
  field: string,
  template: unknown,
  fits: (value: unknown) => value is T,
): Promise<T> {
  const value = await fill(visit, field, template);
  if (fits(value)) return value;
  throw queryError(visit, `The field '${field}' cannot take the value ${JSON.stringify(value).slice(0, 100)}.`);
}

async function variablesAfter(visit: Visit, assign: object, known: Known): Promise<Record<string, unknown>> {
  const assigned = (await fill(visit, 'Assign', assign, known)) as object;
  limitedJson(assigned, `The Assign of '${visit.progress.state}'`);
  const variables = { ...visit.progress.variables, ...assigned };
  limitedJson(variables, 'The set of all variables', MAX_VARIABLES_BYTES);
  return variables;
}

/** Leaves the state. Output and Assign both see the variables as they were on entry. */
export async function leave(visit: Visit, exit: Exit, known: Known = {}): Promise<void> {
  const { progress } = visit;
  const variables = exit.Assign ? await variablesAfter(visit, exit.Assign, known) : progress.variables;
  const passed = 'result' in known ? known.result : (known.errorOutput ?? progress.stateInput);
  const output = exit.Output === undefined ? passed : await fill(visit, 'Output', exit.Output, known);
  limitedJson(output, `The output of '${progress.state}'`);
  progress.events += 1;
  if (exit.Next === undefined) return end(progress, { status: 'succeeded', output }, visit.now());
  progress.variables = variables;
  progress.state = exit.Next;
  progress.stateInput = output;
  progress.phase = { kind: 'enter' };
}
