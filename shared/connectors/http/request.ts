import { z } from 'zod';
import type { HttpConnection } from '../../definition/config.ts';
import { anyObject, anyValue, duration, identifier } from '../../steps/fields.ts';
import { httpMethod, isWrite } from '../../steps/http.ts';
import { parseDuration } from '../../values/duration.ts';
import { StepError } from '../../values/errors.ts';
import { asText, isJsonObject, type Json, type JsonObject, MAX_VALUE_BYTES } from '../../values/json.ts';
import { essenceOf, FORM_TYPE } from '../../values/media-type.ts';

export const httpArgs = z.strictObject({
  method: httpMethod.default('GET'),
  url: z.string().min(1).describe("Absolute, or a path under the connection's base URL."),
  query: anyObject.optional().describe('Query parameters. A list repeats its key.'),
  headers: anyObject.optional().describe('Request headers.'),
  body: anyValue.optional().describe('Text is sent as it is, anything else as JSON.'),
  credentialId: identifier.optional().describe('An `http` connection, which adds its base URL and credentials.'),
  idempotent: z.boolean().optional().describe('The destination dedupes on `Idempotency-Key`.'),
  timeout: duration.optional().describe('30s if left out; at most 5m.'),
});

/** Journaled as JSON and resent byte for byte, so it holds none of a connection's headers. Header names are in lower case. */
export type PreparedRequest = {
  method: string;
  url: string;
  headers: Record<string, string>;
  body: string | null;
  timeoutMs: number;
};

/** What is sent. With `raw`, a successful answer's body comes as `{ base64 }`, whatever its type. */
export type OutgoingRequest = Omit<PreparedRequest, 'body'> & {
  body: string | Uint8Array | null;
  raw?: true | undefined;
};

const MAX_TIMEOUT_MS = 5 * 60_000;
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const HEADER_VALUE = /^[\t\x20-\x7e\xa0-\xff]*$/;
const TRANSPORT_HEADERS = [
  'host',
  'content-length',
  'transfer-encoding',
  'connection',
  'keep-alive',
  'upgrade',
  'expect',
];

const invalid = (message: string) => new StepError('invalid_request', message);

/** Says why a URL may not be called, if it may not. */
export function urlFault(url: URL): string | undefined {
  if (url.protocol !== 'http:' && url.protocol !== 'https:') return 'The URL must start with http:// or https://.';
  if (url.username || url.password) return "The URL holds a user or password. Put them in a connection's headers.";
  return undefined;
}

function underBase(reference: string, baseUrl: string): URL {
  const url = new URL(baseUrl);
  const root = url.pathname.replace(/\/?$/, '/');
  const [, path = '', search = ''] = /^([^?#]*)\??([^#]*)/.exec(reference) ?? [];
  if (path) url.pathname = root + path.replace(/^\//, '');
  if (!`${url.pathname}/`.startsWith(root)) throw invalid(`The URL leaves the connection's path ${root}. Remove "..".`);
  appendSearch(url, search);
  return url;
}

function resolveUrl(reference: string, connection: HttpConnection | undefined): URL {
  const namesHost = /^([a-z][a-z\d+.-]*:)?\/\//i.test(reference);
  if (connection && !namesHost) return underBase(reference, connection.baseUrl);
  if (!URL.canParse(reference, connection?.baseUrl)) {
    throw invalid(
      'The URL is not valid. Give a whole one, such as https://example.com/a, or a path and a credentialId.',
    );
  }
  return new URL(reference, connection?.baseUrl);
}

function appendSearch(url: URL, search: string): void {
  if (search) url.search = `${url.search ? `${url.search}&` : '?'}${search}`;
}

/** A list repeats its key, and what is nested is named with brackets: `lines[0][sku]`. */
function encodeFields(fields: JsonObject): string {
  const params = new URLSearchParams();
  const add = (name: string, value: Json): void => {
    if (Array.isArray(value)) {
      for (const [index, item] of value.entries()) {
        add(Array.isArray(item) || isJsonObject(item) ? `${name}[${index}]` : name, item);
      }
    } else if (isJsonObject(value)) {
      for (const [key, item] of Object.entries(value)) add(`${name}[${key}]`, item);
    } else if (value !== null) params.append(name, asText(value));
  };
  for (const [name, value] of Object.entries(fields)) add(name, value);
  return params.toString();
}

function prepareUrl(reference: string, query: JsonObject, connection: HttpConnection | undefined): string {
  const url = resolveUrl(reference.trim(), connection);
  const fault = urlFault(url);
  if (fault) throw invalid(fault);
  const origin = connection && new URL(connection.baseUrl).origin;
  if (origin && url.origin !== origin) {
    throw invalid(`The connection is for ${origin}, not ${url.origin}. Give a path, or leave out credentialId.`);
  }
  // Not every server reads "+" in a query as a space.
  appendSearch(url, encodeFields(query).replaceAll('+', '%20'));
  url.hash = '';
  return url.href;
}

function prepareHeader([given, value]: [string, Json]): [string, string] {
  const name = given.toLowerCase();
  if (!HEADER_NAME.test(given))
    throw invalid(`${JSON.stringify(given)} is no header name. Use letters, digits and "-".`);
  if (TRANSPORT_HEADERS.includes(name)) throw invalid(`Stepwell sets the ${name} header itself. Remove it.`);
  const text = Array.isArray(value) ? value.map(asText).join(', ') : asText(value);
  if (!HEADER_VALUE.test(text)) {
    throw invalid(
      `The ${name} header holds a line break or a character that headers cannot carry. Remove or encode it.`,
    );
  }
  return [name, text];
}

function encodeBody(body: Json, contentType: string | undefined): string {
  if (typeof body === 'string' || essenceOf(contentType) !== FORM_TYPE) return asText(body);
  if (isJsonObject(body)) return encodeFields(body);
  throw invalid('A form body must be text, or a map of names to values.');
}

function prepareTimeout(timeout: string): number {
  const ms = parseDuration(timeout);
  if (!ms || ms > MAX_TIMEOUT_MS) throw invalid(`The timeout is ${timeout}. Give one above zero and of at most 5m.`);
  return ms;
}

function connectionContentType(connection: HttpConnection | undefined): string | undefined {
  const value = Object.entries(connection?.headers ?? {}).find(([name]) => name.toLowerCase() === 'content-type')?.[1];
  return typeof value === 'string' ? value : undefined;
}

export function prepareRequest(args: z.output<typeof httpArgs>, connection?: HttpConnection): PreparedRequest {
  const { method, body: content = null } = args;
  const empty = Object.entries(args.query ?? {}).find(([, value]) => Array.isArray(value) && value.length === 0);
  if (empty && isWrite(method))
    throw invalid(
      `The query's "${empty[0]}" is an empty list, and without it the write may reach every record. Check for that first.`,
    );
  const url = prepareUrl(args.url, args.query ?? {}, connection);
  const given = Object.entries(args.headers ?? {}).filter(([, value]) => value !== null);
  const headers = Object.fromEntries(given.map(prepareHeader));
  const timeoutMs = prepareTimeout(args.timeout ?? '30s');
  if (content === null || (content === '' && !isWrite(method))) return { method, url, headers, body: null, timeoutMs };
  if (!isWrite(method)) throw invalid(`A ${method} request takes no body. Use query, or another method.`);

  const contentType = headers['content-type'] ?? connectionContentType(connection);
  const body = encodeBody(content, contentType);
  if (Buffer.byteLength(body) > MAX_VALUE_BYTES) throw invalid('The body is over 4 MB. Send it in smaller parts.');
  if (contentType === undefined) {
    headers['content-type'] = typeof content === 'string' ? 'text/plain; charset=utf-8' : 'application/json';
  }
  return { method, url, headers, body, timeoutMs };
}
