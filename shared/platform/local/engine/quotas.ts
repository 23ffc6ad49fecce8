import type { Execution } from '../../ports.ts';
import { DATA_LIMIT, StatesError } from './errors.ts';

const DAY_SECONDS = 86_400;

export const MAX_PAYLOAD_BYTES: number = 256 * 1024;
export const MAX_DEFINITION_BYTES: number = 1024 * 1024;
export const MAX_HISTORY_EVENTS = 25_000;
export const MAX_EXECUTION_SECONDS: number = 365 * DAY_SECONDS;
export const MAX_TASK_SECONDS = 99_999_999;
export const MAX_NAME_LENGTH = 80;
export const MAX_ERROR_LENGTH = 256;
export const MAX_CAUSE_LENGTH = 32_768;
export const KEEP_ENDED_SECONDS: number = 90 * DAY_SECONDS;
/** AWS takes 10 MiB. Here an execution has to fit in one transaction of the table. */
export const MAX_VARIABLES_BYTES: number = 3 * 1024 * 1024;

const MACHINE_NAME = /^[\w-]{1,56}$/;
const EXECUTION_NAME = /^[\w-]{1,80}$/;

export function isValidExecution({ machine, name }: Execution): boolean {
  return MACHINE_NAME.test(machine) && EXECUTION_NAME.test(name);
}

export function checkMachineName(machine: string): void {
  if (!MACHINE_NAME.test(machine)) throw new Error('Name a machine with 1 to 56 letters, digits, "-" or "_".');
}

export function checkExecution({ machine, name }: Execution): void {
  checkMachineName(machine);
  if (!EXECUTION_NAME.test(name)) throw new Error('Name an execution with 1 to 80 letters, digits, "-" or "_".');
}

export function checkSize(json: string, what: string, limit: number = MAX_PAYLOAD_BYTES): void {
  // No character takes more than three bytes.
  const bytes = json.length * 3 <= limit ? 0 : Buffer.byteLength(json);
  if (bytes <= limit) return;
  throw new StatesError(DATA_LIMIT, `${what} has ${bytes} bytes, and the limit is ${limit}. Pass a reference instead.`);
}

/** The value as JSON, if that is within the limit. */
export function limitedJson(value: unknown, what: string, limit?: number): string {
  const json = JSON.stringify(value) ?? 'null';
  checkSize(json, what, limit);
  return json;
}
