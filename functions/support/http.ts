import { gzipSync } from 'node:zlib';
import type { APIGatewayProxyEventV2, APIGatewayProxyStructuredResultV2 } from 'aws-lambda';
import { parseAccept } from 'hono/utils/accept';
import type { PlainAnswer } from '../../shared/api/webhook-answer.ts';
import type { DirectRequest } from '../../shared/platform/aws/direct-request.ts';
import { MAX_PAYLOAD_BYTES } from './lambda.ts';

export type HttpEvent = APIGatewayProxyEventV2;
export type HttpResult = APIGatewayProxyStructuredResultV2;

const COMPRESS_FROM_BYTES = 1024;

/** Leaves room for the headers. */
const MAX_ENCODED_BODY = MAX_PAYLOAD_BYTES - 16 * 1024;

/** A request in plain values. Its headers are as `Headers` would give them. */
interface Parts {
  url: string;
  method: string;
  headers: Record<string, string>;
  body: Buffer;
}

const takesBody = (method: string): boolean => method !== 'GET' && method !== 'HEAD';

function partsOf(url: string, method: string, fields: HttpEvent['headers'], body: Buffer): Parts {
  // One character for each byte, as a Node server gives them.
  const given = Object.entries(fields).map(([name, value = '']) => [
    name.toLowerCase(),
    Buffer.from(value.replace(/^[ \t]+|(?<![ \t])[ \t]+$/g, '')).toString('latin1'),
  ]);
  if (takesBody(method)) given.push(['content-length', String(body.length)]);
  return { url, method, headers: Object.fromEntries(given), body };
}

const requestOf = ({ url, method, headers, body }: Parts): Request =>
  new Request(url, { method, headers: Object.entries(headers), ...(takesBody(method) && { body }) });

/** The body keeps its exact bytes, since signatures are over those. */
export function gatewayParts(event: HttpEvent): Parts {
  const { rawPath, rawQueryString, requestContext, cookies } = event;
  const url = `https://${requestContext.domainName}${rawPath}${rawQueryString ? `?${rawQueryString}` : ''}`;
  const headers = cookies ? { ...event.headers, cookie: cookies.join('; ') } : event.headers;
  const body = Buffer.from(event.body ?? '', event.isBase64Encoded ? 'base64' : 'utf8');
  return partsOf(url, requestContext.http.method, headers, body);
}

export const gatewayRequest = (event: HttpEvent): Request => requestOf(gatewayParts(event));

export function directRequest(origin: string, { method, path, headers = {}, body = '' }: DirectRequest): Request {
  return requestOf(partsOf(origin + path, method, headers, Buffer.from(body, 'base64')));
}

function acceptsGzip({ headers }: Request): boolean {
  const accepted = parseAccept(headers.get('accept-encoding') ?? '');
  const entry = accepted.find(({ type }) => type.toLowerCase() === 'gzip') ?? accepted.find(({ type }) => type === '*');
  return entry !== undefined && entry.q > 0;
}

/** Lambda would drop the answer, and API Gateway would give a bare 500. */
function answerTooLarge(compressed: boolean): HttpResult {
  const remedy = compressed ? 'Ask for less at once, with a smaller `limit`.' : 'Send `Accept-Encoding: gzip`.';
  const detail = `The answer is larger than the 6 MB that Lambda returns. ${remedy}`;
  const body = JSON.stringify({ type: 'about:blank', title: 'Not Acceptable', status: 406, code: 'too_large', detail });
  return { statusCode: 406, headers: { 'content-type': 'application/problem+json' }, body, isBase64Encoded: false };
}

/** Undefined if the answer is large enough for `resultOf` to compress or refuse it. */
export function plainResult({ status, headers, body }: PlainAnswer): HttpResult | undefined {
  const bytes = Buffer.from(body);
  if (bytes.length >= COMPRESS_FROM_BYTES) return undefined;
  return { statusCode: status, headers, cookies: [], body: bytes.toString('base64'), isBase64Encoded: true };
}

/** Always base64, which grows by a third where escaping JSON as a string could double it. */
export async function resultOf(asked: Request, response: Response): Promise<HttpResult> {
  const headers = new Headers(response.headers);
  let bytes = Buffer.from(await response.arrayBuffer());
  if (bytes.length >= COMPRESS_FROM_BYTES && !headers.has('content-encoding')) {
    headers.append('vary', 'Accept-Encoding');
    if (acceptsGzip(asked)) {
      bytes = gzipSync(bytes);
      headers.set('content-encoding', 'gzip');
      headers.delete('content-length');
    }
  }
  const body = bytes.toString('base64');
  if (body.length > MAX_ENCODED_BODY) return answerTooLarge(headers.has('content-encoding'));
  const cookies = headers.getSetCookie();
  headers.delete('set-cookie');
  return { statusCode: response.status, headers: Object.fromEntries(headers), cookies, body, isBase64Encoded: true };
}
