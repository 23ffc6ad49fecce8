import type { Dispatcher } from 'undici';
import { isWrite } from '../../steps/http.ts';
import { causeOf, StepError } from '../../values/errors.ts';
import type { Delivery } from './delivery.ts';
import { freshDispatcher, type Policy, pooledDispatcher } from './dispatchers.ts';
import type { OutgoingRequest } from './request.ts';
import { readBody } from './response-body.ts';

export type Hop = Delivery | { outcome: 'redirect'; status: number; location: string };

const REDIRECT_STATUSES = [301, 302, 303, 307, 308];

function unsent(error: unknown, host: string): Delivery {
  const because = (code: string, transient: boolean, advice: string): Delivery => ({
    outcome: 'unsent',
    code,
    transient,
    message: `Nothing was sent to ${host}: ${causeOf(error)}. ${advice}`,
  });
  if (error instanceof StepError)
    return { outcome: 'unsent', code: error.code, message: error.message, transient: false };
  const { code = '', syscall } = error as NodeJS.ErrnoException;
  if (syscall === 'getaddrinfo' || /^(ENOTFOUND|EAI_)/.test(code)) {
    return because('dns_failed', code !== 'ENOTFOUND', 'Check the host name.');
  }
  if (/SSL|TLS|CERT|SIGNATURE|EPROTO/.test(code)) {
    return because('tls_failed', false, 'Check its certificate, and that the port serves https.');
  }
  if (/^UND_ERR_(INVALID_ARG|NOT_SUPPORTED|REQ_CONTENT)/.test(code)) {
    return because('invalid_request', false, "Check the connection's headers and their secrets.");
  }
  return because('connection_failed', true, 'Check that it is up and can be reached.');
}

/** undici calls `onRequestStart` on an open socket just before the first byte, and writes nothing once aborted. */
function watchStart(progress: { began: boolean }): Dispatcher.DispatcherComposeInterceptor {
  return (dispatch) => (options, handler) =>
    dispatch(options, {
      onRequestStart(controller, context) {
        if (progress.began) return controller.abort(new Error('the connection closed'));
        progress.began = true;
        handler.onRequestStart?.(controller, context);
      },
      onResponseStart: (...args) => handler.onResponseStart?.(...args),
      onResponseData: (...args) => handler.onResponseData?.(...args),
      onResponseEnd: (...args) => handler.onResponseEnd?.(...args),
      onResponseError: (...args) => handler.onResponseError?.(...args),
    });
}

/** undici notices an abort only once it has a socket, so DNS and connecting are raced against the signal. */
function untilAborted<Result>(work: Promise<Result>, signal: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    if (signal.aborted) reject(signal.reason);
    signal.addEventListener('abort', () => reject(signal.reason), { once: true });
    work.then(resolve, reject);
  });
}

async function readAnswer(answer: Dispatcher.ResponseData, host: string, raw = false): Promise<Hop> {
  const status = answer.statusCode;
  const headers = Object.fromEntries(
    Object.entries(answer.headers).map(([name, value]) => [name, [value].flat().join(', ')]),
  );
  if (REDIRECT_STATUSES.includes(status) && headers.location) {
    answer.body.on('error', () => {}).destroy();
    return { outcome: 'redirect', status, location: headers.location };
  }
  try {
    return {
      outcome: 'answered',
      response: { status, headers, body: await readBody(answer.body, headers, raw && status < 400) },
    };
  } catch (error) {
    const { code, message } =
      error instanceof StepError
        ? error
        : { code: 'response_incomplete', message: `its body was cut short: ${causeOf(error)}. Check the service.` };
    return { outcome: 'unreadable', status, code, message: `${host} answered ${status}, but ${message}` };
  }
}

/** Sends one request once, and follows no redirect. */
export async function exchange(request: OutgoingRequest, policy: Policy, signal: AbortSignal): Promise<Hop> {
  const { method, headers, body } = request;
  const { origin, host, pathname, search } = new URL(request.url);
  // On a kept-alive socket that the server has just closed, a write would be lost rather than unsent.
  const write = isWrite(method);
  const dispatcher = write ? freshDispatcher(policy) : pooledDispatcher(policy);
  const progress = { began: false };
  try {
    const sending = dispatcher
      .compose(watchStart(progress))
      .request({ origin, path: pathname + search, method, headers, body, signal, idempotent: false });
    return await readAnswer(await untilAborted(sending, signal), host, request.raw);
  } catch (error) {
    if (!progress.began) return unsent(error, host);
    return { outcome: 'lost', message: `The request went to ${host}, but no answer came: ${causeOf(error)}.` };
  } finally {
    if (write) await dispatcher.destroy();
  }
}
