import type { Delivery } from '../connectors/http/send.ts';
import { StepError } from '../values/errors.ts';
import { retryAfterMs } from '../values/retry-after.ts';
import type { Attempt, Settled } from './tool.ts';

type HttpResponse = Extract<Delivery, { outcome: 'answered' }>['response'];

const PASSING_STATUSES = [502, 503, 504];

const failure = (code: string, message: string): Settled => ({
  outcome: 'failed',
  error: new StepError(code, message),
});

export interface Sent {
  write: boolean;
  /** What the request was, for the error's message. */
  summary: string;
  /** A vendor's error, where its status does not say what it means. */
  fault?: { status: number; message: string } | undefined;
}

function settledBy(response: HttpResponse, { summary, fault }: Sent): Settled {
  if (!fault && response.status < 400) return { outcome: 'done', result: response };
  const message = `${summary} was answered with ${response.status}${fault ? `: ${fault.message.slice(0, 1000)}` : '.'}`;
  return { outcome: 'failed', error: new StepError('http_error', message, response) };
}

/** Whether an HTTP request took effect, and whether it may be sent again. */
export function judge(delivery: Delivery, sent: Sent, now: number): Attempt {
  const { write } = sent;
  if (delivery.outcome === 'lost') {
    return { outcome: 'unknown', reason: delivery.message, otherwise: failure('connection_lost', delivery.message) };
  }
  if (delivery.outcome === 'unsent') {
    const otherwise = failure(delivery.code, delivery.message);
    return delivery.transient ? { outcome: 'retry', otherwise } : otherwise;
  }
  if (delivery.outcome === 'unreadable') {
    // An `error` exit would treat a write that was taken as one that was not.
    const refused = delivery.status >= 400 && delivery.status < 500;
    const otherwise = failure(delivery.code, delivery.message);
    return write && !refused ? { outcome: 'unknown', reason: delivery.message, otherwise } : otherwise;
  }
  const { status } = sent.fault ?? delivery.response;
  const otherwise = settledBy(delivery.response, sent);
  if (status >= 500 && write) return { outcome: 'unknown', reason: `It was answered with ${status}.`, otherwise };
  if (write && status >= 300 && status < 400) {
    const reason = `It was answered with ${status}, which says neither yes nor no.`;
    return { outcome: 'unknown', reason, otherwise: failure('http_error', reason) };
  }
  if (status !== 429 && !PASSING_STATUSES.includes(status)) return otherwise;
  return { outcome: 'retry', retryAfterMs: retryAfterMs(delivery.response.headers['retry-after'], now), otherwise };
}
