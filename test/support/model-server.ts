import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { parseJson, stringifyJson } from '../../shared/values/json.ts';
import { checkSignature } from './models/bedrock.ts';
import { chat } from './models/chat.ts';
import { messages } from './models/messages.ts';
import { responses } from './models/responses.ts';
import { demand, Rejection } from './models/rules.ts';
import { type ModelRequest, type ModelScript, type Reply, resolveReply, type Wire } from './models/script.ts';

export type { ModelRequest, ModelScript, Reply };

const WIRES = { openai: responses, 'openai-compatible': chat, anthropic: messages };
export type ModelProtocol = keyof typeof WIRES;
export const MODEL_PROTOCOLS = Object.keys(WIRES) as ModelProtocol[];

export const MODEL_KEY = 'sk-test-5f1d0c7e9b';

function sendJson(response: ServerResponse, status: number, body: unknown, headers = {}) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(stringifyJson(body));
}

async function stream(response: ServerResponse, wire: Wire, whole: object, { breaks, held }: Reply) {
  const events = wire.events(whole);
  if (breaks) events.splice(-wire.closingEvents);
  if (breaks === 'error') events.push(wire.streamError);
  response.writeHead(200, { 'content-type': 'text/event-stream; charset=utf-8' });
  for (const [index, event] of events.entries()) {
    if (held && index === events.length - wire.closingEvents) await held;
    if (typeof event === 'string') response.write(`data: ${event}\n\n`);
    else response.write(`${'type' in event ? `event: ${event.type}\n` : ''}data: ${stringifyJson(event)}\n\n`);
  }
  if (breaks === 'drop') response.write('', () => response.destroy());
  else if (breaks !== 'stall') response.end();
}

/**
 * A provider on loopback. Each request that keeps the provider's rules takes the next reply, and the last one repeats.
 * `apiKey: null` makes a server that wants no key, and `awsRegion` one that wants Bedrock's signature instead.
 */
export async function startModelServer(
  protocol: ModelProtocol,
  replies: ModelScript[],
  { awsRegion, apiKey = awsRegion ? null : MODEL_KEY }: { apiKey?: string | null; awsRegion?: string } = {},
) {
  const wire: Wire = WIRES[protocol];
  const requests: ModelRequest[] = [];
  const rejections: string[] = [];
  const signed = new Map<string, string>();

  async function admit(incoming: IncomingMessage): Promise<ModelRequest> {
    const { method, url, headers } = incoming;
    const sent = await text(incoming);
    demand(method === 'POST' && url === wire.path, `Invalid URL (${method} ${url})`, 404);
    if (awsRegion) checkSignature(incoming, sent, awsRegion);
    const key = wire.keyOf(headers);
    demand(apiKey === null || key === apiKey, `Incorrect API key provided: ${key}`, 401);
    const body = parseJson(sent) as ModelRequest['body'];
    demand(typeof body.model === 'string' && body.model, 'model: Field required');
    wire.check(body, signed, headers);
    return { body, headers, model: body.model, ...wire.view(body) };
  }

  async function serve(incoming: IncomingMessage, response: ServerResponse) {
    const request = await admit(incoming);
    const number = requests.push(request);
    const script = replies[Math.min(number, replies.length) - 1] ?? '';
    const chosen = typeof script === 'function' ? await script(request) : script;
    const reply = typeof chosen === 'string' ? { text: chosen } : chosen;
    if (reply.delayMs) await sleep(reply.delayMs, undefined, { ref: false });
    if (reply.status) {
      const headers = { ...(reply.retryAfter !== undefined && { 'retry-after': reply.retryAfter }), ...reply.headers };
      const error = wire.error(reply.status, reply.message ?? 'The request failed.', reply.code);
      return sendJson(response, reply.status, error, headers);
    }
    if (reply.raw !== undefined) return response.end(reply.raw);
    const whole = wire.whole(resolveReply(reply, request, number), request.body, signed);
    if (reply.plain || !request.body.stream) sendJson(response, 200, whole);
    else await stream(response, wire, whole, reply);
  }

  const server = createServer((incoming, response) => {
    serve(incoming, response).catch((error) => {
      rejections.push(error.message);
      const status = error instanceof Rejection ? error.status : 400;
      sendJson(response, status, wire.error(status, error.message));
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const baseUrl = protocol === 'anthropic' ? origin : `${origin}/v1`;
  return {
    baseUrl,
    apiKey: apiKey ?? undefined,
    /** For `connections` in a config. Set the secret `MODEL_KEY` to `apiKey`. */
    connection: { type: protocol, baseUrl, ...(apiKey !== null && { apiKey: { secret: 'MODEL_KEY' } }) },
    /** Those that kept the rules. */
    requests,
    /** Why each of the others was refused. */
    rejections,
    /** How many are open. */
    connections: promisify(server.getConnections.bind(server)),
    async close() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}
