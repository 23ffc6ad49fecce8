import type { FetchLike } from '@modelcontextprotocol/sdk/shared/transport.js';
import { createParser, type EventSourceMessage } from 'eventsource-parser';
import type { Dispatcher } from 'undici';
import { causeOf, Refusal } from '../../values/errors.ts';
import { isJsonObject, MAX_VALUE_BYTES, parseUntrustedJson } from '../../values/json.ts';
import { essenceOf } from '../../values/media-type.ts';
import { retryAfterMs } from '../../values/retry-after.ts';
import { freshDispatcher, pooledDispatcher } from '../http/dispatchers.ts';
import { hideExact, wireText } from './exact-numbers.ts';
import { McpFault } from './fault.ts';

/** What the requests of one session share. */
export interface Wire {
  url: URL;
  headers: Record<string, string>;
  /** Ends the request in hand, which the SDK would otherwise leave to time out. */
  fail(fault: McpFault): void;
  /** Bytes that may still come back. */
  room: number;
  /** Set as `tools/call` sets out. It has a socket of its own, and nothing was sent unless that one opened. */
  call?: { dispatcher: Dispatcher; connected: boolean };
}

const EVENT_STREAM = 'text/event-stream';
/** The connection's own address is the only one that is ever called. */
const OWN_ORIGIN = { allow: 'unchecked' } as const;

export const newWire = (url: URL, headers: Wire['headers'], fail: Wire['fail']): Wire => ({
  url,
  headers,
  fail,
  room: MAX_VALUE_BYTES,
});

function faultOf(error: unknown): McpFault {
  if (error instanceof McpFault) return error;
  return error instanceof Refusal
    ? new McpFault('unusable', 'mcp_unreadable', `sent an answer that cannot be read. ${error.message}`)
    : new McpFault('lost', 'mcp_unreachable', `gave no answer: ${causeOf(error)}. Check that it is up.`);
}

async function* textOf(wire: Wire, body: AsyncIterable<Buffer>): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  for await (const chunk of body) {
    wire.room -= chunk.length;
    if (wire.room < 0) throw new McpFault('unusable', 'response_too_large', 'sent over 4 MB. Ask for less.');
    yield decoder.decode(chunk, { stream: true });
  }
}

async function wholeText(wire: Wire, body: AsyncIterable<Buffer>): Promise<string> {
  let text = '';
  for await (const part of textOf(wire, body)) text += part;
  return text;
}

/** Passes events on until the reply. The SDK may take up a stream again from an event's id, which resends nothing. */
async function* eventsOf(wire: Wire, body: AsyncIterable<Buffer>, resumed: boolean): AsyncGenerator<string> {
  const events: EventSourceMessage[] = [];
  let retry = '';
  let resumable = resumed;
  const parser = createParser({
    onEvent: (event) => events.push(event),
    onRetry(ms) {
      retry = `retry: ${ms}\n`;
    },
  });
  try {
    for await (const text of textOf(wire, body)) {
      parser.feed(text);
      for (const { id, event = 'message', data } of events.splice(0)) {
        const message = data && event === 'message' ? parseUntrustedJson(data) : undefined;
        resumable ||= Boolean(id);
        yield `${retry}${id ? `id: ${id}\n` : ''}data: ${message ? JSON.stringify(hideExact(message)) : ''}\n\n`;
        if (isJsonObject(message) && ('result' in message || 'error' in message)) return;
      }
    }
    throw new Error('it closed the stream');
  } catch (error) {
    const fault = faultOf(error);
    if (!resumable || !fault.mayPass) wire.fail(fault);
  }
}

function statusFault({ statusCode: status, headers }: Dispatcher.ResponseData, said: string, inSession: boolean) {
  if (status < 400) {
    const message = `answered ${status}, a redirect, which is never followed. Put its final address in \`url\`.`;
    return new McpFault(status === 307 || status === 308 ? 'refused' : 'unusable', 'redirected', message);
  }
  const advice = status === 401 || status === 403 ? "Check the connection's headers" : 'Check its `url` and its logs';
  const message = `answered ${status}. ${advice}.${said && ` It said: ${said}`}`;
  // A 404 in a session says that the server has forgotten the session.
  const passing = status === 429 || (status === 404 && inSession);
  const kind = status >= 500 ? 'lost' : passing ? 'passing' : 'refused';
  return new McpFault(kind, 'http_error', message, retryAfterMs(headers['retry-after']?.toString(), Date.now()));
}

async function responseOf(wire: Wire, answer: Dispatcher.ResponseData, asked: Headers): Promise<Response> {
  const { statusCode: status, body } = answer;
  if (status >= 300) throw statusFault(answer, await wholeText(wire, body), asked.has('mcp-session-id'));
  const type = essenceOf(String(answer.headers['content-type'] ?? ''));
  const session = answer.headers['mcp-session-id'];
  const headers = { 'content-type': type, ...(session && { 'mcp-session-id': String(session) }) };
  if (type === EVENT_STREAM && status === 200) {
    const events = ReadableStream.from(eventsOf(wire, body, asked.has('last-event-id')));
    return new Response(events.pipeThrough(new TextEncoderStream()), { headers });
  }
  const text = await wholeText(wire, body);
  const json = text && type === 'application/json' ? JSON.stringify(hideExact(parseUntrustedJson(text))) : null;
  return new Response(json, { status, headers });
}

function dispatcherFor(wire: Wire, isCall: boolean): Dispatcher {
  if (!isCall) return pooledDispatcher(OWN_ORIGIN);
  if (wire.call) throw new McpFault('lost', 'mcp_unreachable', 'was not sent the same call a second time.');
  const call = { dispatcher: freshDispatcher(OWN_ORIGIN), connected: false };
  call.dispatcher.once('connect', () => {
    call.connected = true;
  });
  wire.call = call;
  return call.dispatcher;
}

/** The SDK's only way out. It calls one address, follows no redirect, and sends one `tools/call` a session. */
export function fetchOver(wire: Wire): FetchLike {
  const { origin, pathname, search } = wire.url;
  return async (_url, { method = 'GET', headers: given, body: text, signal } = {}) => {
    const asked = new Headers(given);
    // A session serves one request, so it has no use for the stream of a server's own messages.
    if (method === 'GET' && !asked.has('last-event-id')) return new Response(null, { status: 405 });
    const body = typeof text === 'string' ? wireText(text) : null;
    const isCall = typeof text === 'string' && JSON.parse(text).method === 'tools/call';
    const headers = { 'user-agent': 'stepwell', ...wire.headers, ...Object.fromEntries(asked) };
    try {
      const request = { origin, path: pathname + search, method, headers, body, signal, idempotent: false };
      return await responseOf(wire, await dispatcherFor(wire, isCall).request(request), asked);
    } catch (error) {
      const fault = faultOf(error);
      if (method === 'GET') wire.fail(new McpFault('lost', fault.code, `broke off its answer, then ${fault.message}`));
      throw fault;
    }
  };
}
