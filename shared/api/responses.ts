import type { Log } from '../platform/ports.ts';
import { Refusal, type RefusalKind, StepError } from '../values/errors.ts';
import { stringifyJson } from '../values/json.ts';

export const REFUSAL_STATUS: Record<RefusalKind, number> = {
  invalid: 400,
  unauthenticated: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  too_large: 413,
  // Senders deliver again after a 503.
  paused: 503,
  busy: 429,
};

export const NEVER_SNIFF_OR_STORE: Record<string, string> = {
  'x-content-type-options': 'nosniff',
  'cache-control': 'no-store',
};

export function jsonResponse(body: unknown, status = 200, type = 'application/json'): Response {
  return new Response(stringifyJson(body), { status, headers: { 'content-type': type, ...NEVER_SNIFF_OR_STORE } });
}

function problem(status: number, code: string, detail: string): Response {
  // Importing the module would load all of `fetch` with it.
  const { STATUS_CODES } = process.getBuiltinModule('node:http');
  const body = { type: 'about:blank', title: STATUS_CODES[status], status, code, detail };
  return jsonResponse(body, status, 'application/problem+json');
}

/** Anything but a refusal is our fault: its cause goes to the log, and the caller is told to try again. */
export function problemResponse(log: Log, error: unknown): Response {
  if (error instanceof Refusal) return problem(REFUSAL_STATUS[error.kind], error.kind, error.message);
  if (error instanceof StepError) {
    log.error('A request could not be served', { error: error.message });
    return problem(503, error.code, error.message);
  }
  log.error('A request failed', { error: error instanceof Error ? error.stack : String(error) });
  return problem(503, 'unavailable', 'Stepwell could not serve this request. Send it again.');
}

export const noSuchRoute = (): Response =>
  problem(404, 'not_found', 'There is no such route. /openapi.json lists them.');
