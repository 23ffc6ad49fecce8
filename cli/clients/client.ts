import type { PageView } from '../../shared/api/views.ts';
import type { Fault } from '../../shared/definition/fault.ts';
import { parseJson, stringifyJson } from '../../shared/values/json.ts';
import { CommandError } from '../errors.ts';
import { EXIT, type ExitCode } from '../output.ts';
import { transfer } from './transfer.ts';

export interface Outgoing {
  method: string;
  path: string;
  headers: Record<string, string>;
  body?: string | Uint8Array | undefined;
  as?: string | undefined;
  /** Its answer arrives bit by bit, for as long as the work takes. */
  streams?: true;
}

/** A way to reach the API. */
export interface Transport {
  send(request: Outgoing): Promise<Response>;
  close?(): Promise<void>;
  /** Set on the embedded host. `faults` are those of the project's files, as they were just loaded. */
  embedded?: { faults: Fault[]; mailFolder: string; serving: boolean };
}

export interface CallOptions {
  /** Bytes go as they are, and anything else as JSON. */
  body?: object;
  query?: Record<string, string | number | undefined>;
  as?: string | undefined;
  /** How long the answer may be held back while its run is running. */
  waitSeconds?: number;
  idempotencyKey?: string;
}

/** A tag for paths, which keeps each value inside its own segment. */
export const route = (parts: TemplateStringsArray, ...values: string[]): string =>
  String.raw(parts, ...values.map(encodeURIComponent));

function queryString(query: CallOptions['query'] = {}): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined);
  const pairs = given.map(([name, value]): [string, string] => [name, String(value)]);
  return pairs.length === 0 ? '' : `?${new URLSearchParams(pairs)}`;
}

const hasType = ({ headers }: Response, type: string): boolean =>
  headers.get('content-type')?.startsWith(type) ?? false;

/** An answer that is no success. */
export class Declined extends CommandError {
  readonly status: number;

  constructor(code: string, message: string, status: number, exit?: ExitCode) {
    super(code, message, exit);
    this.status = status;
  }
}

/** A request whose answer was lost may have started a run or made a key. */
export const afterLostAnswer = (method: string): string =>
  method === 'GET' ? 'Try again.' : 'The request may have taken effect: check before you repeat it.';

/** API Gateway and proxies answer by themselves when they throttle, or when what is behind them fails. */
function foreignAnswer(status: number, method: string): Declined {
  if (status === 429) return new Declined('throttled', 'There are too many requests (429). Try again soon.', status);
  if (status >= 500) {
    const message = `The gateway got no answer from Stepwell (${status}). ${afterLostAnswer(method)}`;
    return new Declined('unavailable', message, status);
  }
  return new Declined('unexpected_answer', `The answer (${status}) is not Stepwell's. Check the URL.`, status);
}

async function refusalIn(response: Response, method: string): Promise<CommandError> {
  const { status } = response;
  const text = await response.text();
  if (!hasType(response, 'application/problem+json')) return foreignAnswer(status, method);
  const { code, detail } = parseJson(text) as { code: string; detail: string };
  return new Declined(code, detail, status, status < 500 || code === 'paused' ? EXIT.usage : EXIT.failure);
}

export class Client {
  readonly #transport: Transport;
  readonly embedded: Transport['embedded'];

  constructor(transport: Transport) {
    this.#transport = transport;
    this.embedded = transport.embedded;
  }

  async call<T>(method: string, path: string, options: CallOptions = {}): Promise<T> {
    const { body, query, as, waitSeconds, idempotencyKey } = options;
    const raw = body instanceof Uint8Array;
    const headers = {
      ...(body && { 'content-type': raw ? 'application/octet-stream' : 'application/json' }),
      ...(waitSeconds && { prefer: `wait=${waitSeconds}` }),
      ...(idempotencyKey !== undefined && { 'idempotency-key': idempotencyKey }),
    };
    const request = {
      method,
      path: path + queryString(query),
      headers,
      body: raw ? body : body && stringifyJson(body),
      as,
    };
    const response = await this.#transport.send(request);
    if (!response.ok || !hasType(response, 'application/json')) throw await refusalIn(response, method);
    return parseJson(await response.text()) as T;
  }

  async stream(path: string, body: object): Promise<Response> {
    const request = {
      method: 'POST',
      path,
      headers: { 'content-type': 'application/json' },
      body: stringifyJson(body),
    };
    const response = await this.#transport.send({ ...request, streams: true });
    if (!response.ok) throw await refusalIn(response, 'POST');
    return response;
  }

  async download(path: string): Promise<Uint8Array> {
    const response = await this.#transport.send({ method: 'GET', path, headers: {} });
    if (response.ok) return new Uint8Array(await response.arrayBuffer());
    const location = response.status === 302 && response.headers.get('location');
    if (location) return transfer(location);
    throw await refusalIn(response, 'GET');
  }

  async *each<T>(path: string, query: CallOptions['query'] = {}, as?: string): AsyncGenerator<T> {
    let cursor: string | undefined;
    do {
      const page = await this.call<PageView<T>>('GET', path, { query: { ...query, cursor }, as });
      yield* page.items;
      cursor = page.cursor ?? undefined;
    } while (cursor);
  }

  async listAll<T>(path: string, query: CallOptions['query'] = {}, as?: string): Promise<PageView<T>> {
    const items: T[] = [];
    for await (const item of this.each<T>(path, query, as)) items.push(item);
    return { items, cursor: null };
  }
}
