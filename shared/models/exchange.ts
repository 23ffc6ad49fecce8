import { createParser } from 'eventsource-parser';
import { isJsonObject, type JsonObject, parseJson, stringifyJson } from '../values/json.ts';
import { endedEarly, modelFault, ReportedError, unreadableReply } from './faults.ts';
import type { Provider, TurnRequest } from './model.ts';
import type { Endpoint, Listening } from './transport.ts';
import { type Reply, toTurn } from './turn.ts';

interface PostOptions {
  body: string;
  headers: Record<string, string | null>;
  timeout: number;
  signal?: AbortSignal | undefined;
  fetchOptions?: object | undefined;
}

/** The SDKs' typed methods use `JSON.stringify` and `JSON.parse`, which cannot carry a 19-digit id. */
interface SdkClient {
  post(path: string, options: PostOptions): { asResponse(): Promise<Response> };
}

/** One wire format. `Whole` is the body of a reply that is not streamed. */
export interface Protocol<Whole, Event> {
  path: string;
  write(request: TurnRequest): object;
  /** Gives nothing if the stream ended early. */
  assemble(events: Event[]): Whole | undefined;
  /** What the event adds to the text that a person would read. */
  textIn(event: Event): string;
  read(whole: Whole, request: TurnRequest): Reply;
}

function parseObject(text: string): JsonObject {
  let value: unknown;
  try {
    value = parseJson(text);
  } catch {
    throw endedEarly();
  }
  if (!isJsonObject(value)) throw unreadableReply();
  if (value.error || value.type === 'error') throw new ReportedError(value.error ?? value);
  return value;
}

function parseEvents(text: string): JsonObject[] {
  const events: JsonObject[] = [];
  const parser = createParser({
    onEvent({ event, data }) {
      if (data && data !== '[DONE]') events.push({ type: event ?? null, ...parseObject(data) });
    },
  });
  parser.feed(`${text}\n\n`);
  return events;
}

/** The body decides, since simple servers ignore `stream` and mislabel what they send. */
function parseReply<Whole, Event>(protocol: Protocol<Whole, Event>, text: string): Whole {
  if (text.startsWith('{')) return parseObject(text) as Whole;
  if (text && !/^(data|event|id|retry)?:/.test(text)) throw unreadableReply();
  const whole = protocol.assemble(parseEvents(text) as Event[]);
  if (!whole) throw endedEarly();
  return whole;
}

function listening<Event>(protocol: Protocol<unknown, Event>, onText: (delta: string) => void): Listening {
  const decoder = new TextDecoder();
  const parser = createParser({
    onEvent({ event, data }) {
      try {
        const delta = protocol.textIn({ type: event, ...JSON.parse(data) });
        if (delta) onText(delta);
      } catch {
        // An event that cannot be read is judged with the whole reply.
      }
    },
  });
  return { onChunk: (chunk) => parser.feed(decoder.decode(chunk, { stream: true })) };
}

export function httpProvider<Whole, Event>(
  client: SdkClient,
  endpoint: Endpoint,
  protocol: Protocol<Whole, Event>,
): Provider {
  const headers = {
    'content-type': 'application/json',
    authorization: endpoint.apiKey ? `Bearer ${endpoint.apiKey}` : null,
  };
  return {
    async turn(request) {
      const options = { body: stringifyJson(protocol.write(request)), headers, timeout: Math.ceil(request.timeoutMs) };
      let text: string | undefined;
      const fetchOptions: Listening = {
        ...(request.onText && listening(protocol, request.onText)),
        onBody: (body) => (text = body.toString()),
      };
      try {
        await client.post(protocol.path, { ...options, signal: request.signal, fetchOptions }).asResponse();
        // Trimming also takes off a byte order mark.
        return toTurn(protocol.read(parseReply(protocol, (text ?? '').trimStart()), request), request);
      } catch (error) {
        // JSON of another shape than the protocol's trips the code that reads it.
        throw text !== undefined && error instanceof TypeError ? unreadableReply() : modelFault(error, endpoint);
      }
    },
  };
}
