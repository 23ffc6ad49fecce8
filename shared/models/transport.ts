import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { StepError } from '../values/errors.ts';

/** `apiKey` is empty where the server needs none. */
export interface Endpoint {
  baseUrl: string;
  apiKey: string;
  /** Set where requests are signed with AWS credentials. */
  region?: string;
}

const MAX_REPLY_MIB = 64;

/** The SDKs add any header that the environment names, and have no switch for it. */
const OWN_HEADER = /^(accept|authorization|content-type|user-agent|anthropic-version|x-stainless-.+)$/;

/** An AWS signature holds only with every header that it covers. */
function headersToSend(given: Headers): Record<string, string> {
  const signed = /^AWS4-.* SignedHeaders=([^,]+)/.exec(given.get('authorization') ?? '')?.[1]?.split(';') ?? [];
  return Object.fromEntries([...given].filter(([name]) => OWN_HEADER.test(name) || signed.includes(name)));
}

/** The SDKs hand a request's `fetchOptions` on to `fetch`. */
export interface Listening {
  onChunk?: ((chunk: Uint8Array) => void) | undefined;
  /** Takes the body of a success in the SDK's place. A web stream would cost more than all the rest of reading it. */
  onBody?: (body: Buffer) => void;
}

function readBody(reply: IncomingMessage, { onChunk }: Listening): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  return new Promise((resolve, reject) => {
    reply.on('error', reject).on('end', () => resolve(Buffer.concat(chunks)));
    reply.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size > MAX_REPLY_MIB * 2 ** 20) {
        const message = `The model sent over ${MAX_REPLY_MIB} MiB. Ask it for a shorter answer.`;
        return void reply.destroy(new StepError('model_error', message));
      }
      chunks.push(chunk);
      onChunk?.(chunk);
    });
  });
}

function post(url: URL, init: RequestInit & Listening): Promise<[IncomingMessage, Buffer]> {
  const send = url.protocol === 'https:' ? httpsRequest : httpRequest;
  const { method, signal } = init;
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const request = send(url, { method, headers: headersToSend(init.headers as Headers) }, (reply) =>
      readBody(reply, init).then((body) => resolve([reply, body]), reject),
    );
    // The SDKs make a signal for each request, and abort it only when its time is up or its caller has left.
    signal?.addEventListener('abort', () => {
      reject(signal.reason);
      request.destroy();
    });
    request.on('error', reject).end(init.body);
  });
}

/**
 * Stands in for Node's fetch, which follows redirects and gives up after five silent minutes.
 * It resolves once the reply is whole, so an SDK's timeout bounds the stream as well.
 */
async function fetchWhole(input: string | URL | Request, init: RequestInit & Listening = {}): Promise<Response> {
  const [{ statusCode: status = 0, headers }, body] = await post(new URL(String(input)), init);
  if (init.onBody && status >= 200 && status < 300) {
    init.onBody(body);
    return new Response();
  }
  const waits = Object.entries(headers).filter(([name]) => name.startsWith('retry-after'));
  return new Response(body.length > 0 ? body : null, {
    status,
    headers: waits.map(([name, value]) => [name, String(value)]),
  });
}

interface ClientOptions {
  baseURL: string;
  apiKey: string;
  maxRetries: number;
  logLevel: 'off';
  fetch: typeof fetchWhole;
}

/** What both SDKs take. They insist on a key; each request then sets or removes the header itself. */
export function clientOptions({ baseUrl, apiKey }: Endpoint): ClientOptions {
  return { baseURL: baseUrl, apiKey: apiKey || 'none', maxRetries: 0, logLevel: 'off', fetch: fetchWhole };
}
