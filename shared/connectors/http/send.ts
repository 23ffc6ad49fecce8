import { isWrite } from '../../steps/http.ts';
import type { Delivery } from './delivery.ts';
import type { Resolver } from './dispatchers.ts';
import type { Hop } from './exchange.ts';
import { type OutgoingRequest, urlFault } from './request.ts';

export type { Delivery };

export interface SendOptions {
  allow: readonly string[];
  connection?: { origin: string; headers: Record<string, string> };
  resolve?: Resolver;
  /** It takes effect, whatever its method. */
  write?: boolean;
}

type Redirect = Extract<Hop, { outcome: 'redirect' }>;
type Send = (request: OutgoingRequest) => Promise<Hop>;

const MAX_REDIRECTS = 5;
const DEFAULT_HEADERS = { 'user-agent': 'stepwell', accept: '*/*', 'accept-encoding': 'gzip, deflate, br' };
const CREDENTIAL_HEADER = /auth|cookie|token|secret|key|password/;
const WRITE_HEADER = /^(content-|idempotency-key$)/;

const lowerCased = (headers: Record<string, string>) =>
  Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));

const without = (headers: Record<string, string>, names: RegExp) =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => !names.test(name)));

/** A connection's headers win, but for the type that the body was encoded as. */
function headersFor({ headers }: OutgoingRequest, credentials: Record<string, string>): Record<string, string> {
  const type = headers['content-type'];
  return { ...DEFAULT_HEADERS, ...headers, ...lowerCased(credentials), ...(type && { 'content-type': type }) };
}

function sender(exchange: typeof import('./exchange.ts').exchange, options: SendOptions, signal: AbortSignal): Send {
  const { connection, resolve } = options;
  // Once another origin chooses the URL, it must not be able to aim the credentials.
  let strayed = false;
  return (request) => {
    const own = new URL(request.url).origin === connection?.origin;
    strayed ||= !own;
    const headers = headersFor(request, own && !strayed ? connection.headers : {});
    return exchange({ ...request, headers }, { allow: own ? 'unchecked' : options.allow, resolve }, signal);
  };
}

function unfollowed(status: number, reason: string): Delivery {
  const message = `The request was answered with ${status}, a redirect that cannot be followed. ${reason}`;
  return { outcome: 'unreadable', status, code: 'redirect_failed', message };
}

async function follow(from: OutgoingRequest, redirect: Redirect, send: Send, count: number): Promise<Delivery> {
  const { status, location } = redirect;
  if (count > MAX_REDIRECTS) return unfollowed(status, `There were over ${MAX_REDIRECTS} of them. Call the final URL.`);
  if (!URL.canParse(location, from.url)) return unfollowed(status, 'Its location is not a URL.');
  const url = new URL(location, from.url);
  const fault = urlFault(url);
  if (fault) return unfollowed(status, fault);
  const request = {
    ...from,
    method: status === 303 && from.method !== 'HEAD' ? 'GET' : from.method,
    url: url.href,
    headers: url.origin === new URL(from.url).origin ? from.headers : without(from.headers, CREDENTIAL_HEADER),
  };
  const hop = await send(request);
  return hop.outcome === 'redirect' ? follow(request, hop, send, count + 1) : hop;
}

async function followWrite(write: OutgoingRequest, redirect: Redirect, send: Send): Promise<Delivery> {
  const { status, location } = redirect;
  const advice = `A write is never sent on to a redirect. If ${location} is the right place, call it directly.`;
  if (status === 307 || status === 308) {
    const message = `The ${write.method} was turned away with ${status}. ${advice}`;
    return { outcome: 'unsent', code: 'redirected', message, transient: false };
  }
  // Only 303 says that the write was taken. A 301 or 302 may just as well lead from http to https.
  if (status !== 303) return unfollowed(status, advice);
  const read = { ...write, method: 'GET', body: null, headers: without(write.headers, WRITE_HEADER) };
  const result = await follow(read, redirect, send, 1);
  // The write may have been taken, so a failure of this read must never pass for the write's own.
  if (result.outcome !== 'answered') return unfollowed(status, result.message);
  const final = result.response.status;
  return final < 400 ? result : unfollowed(status, `Its location answered ${final}.`);
}

/** Sends a request at most once. A failure is an outcome, not a throw. */
export async function sendRequest(prepared: OutgoingRequest, options: SendOptions): Promise<Delivery> {
  const { exchange } = await import('./exchange.ts');
  const request = { ...prepared, headers: lowerCased(prepared.headers) };
  const cap = new AbortController();
  const timer = setTimeout(
    () => cap.abort(new Error(`the timeout of ${request.timeoutMs / 1000}s ran out`)),
    request.timeoutMs,
  );
  try {
    const send = sender(exchange, options, cap.signal);
    const hop = await send(request);
    if (hop.outcome !== 'redirect') return hop;
    return await (options.write || isWrite(request.method)
      ? followWrite(request, hop, send)
      : follow(request, hop, send, 1));
  } finally {
    clearTimeout(timer);
  }
}
