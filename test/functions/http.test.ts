import { randomBytes } from 'node:crypto';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { gatewayRequest, resultOf } from '../../functions/support/http.ts';
import { sample } from './lambda.ts';

const asking = (encoding) => new Request('https://example.com/', { headers: { 'accept-encoding': encoding } });

test('a request keeps its bytes, query and cookies', async () => {
  const bytes = Buffer.from([0xef, 0xbb, 0xbf, 0xff, 0, 13, 10]);
  const event = { ...sample('ingress'), body: bytes.toString('base64'), isBase64Encoded: true };
  const headers = { ...event.headers, 'x-note': '請求書' };
  const request = gatewayRequest({ ...event, headers, rawQueryString: 'a=%2B&a=2', cookies: ['a=1', 'b=2'] });
  expect(Buffer.from(await request.arrayBuffer())).toEqual(bytes);
  expect(new URL(request.url).search).toBe('?a=%2B&a=2');
  expect(request.headers.get('cookie')).toBe('a=1; b=2');
});

test('4 MB of quotes fits Lambda without compression', async () => {
  const text = '"'.repeat(4 * 1024 * 1024);
  const result = await resultOf(asking('gzip;q=0, *'), new Response(text));
  expect(JSON.stringify(result).length).toBeLessThan(6 * 1024 * 1024);
  expect(Buffer.from(result.body, 'base64').toString() === text).toBe(true);
});

test('a larger answer is compressed, or refused with the remedy', async () => {
  const text = randomBytes(3 * 1024 * 1024).toString('hex');
  const result = await resultOf(asking('br, GZIP'), new Response(text));
  expect(result.headers).toMatchObject({ 'content-encoding': 'gzip', vary: 'Accept-Encoding' });
  expect(gunzipSync(Buffer.from(result.body, 'base64')).toString() === text).toBe(true);
  const refused = await resultOf(asking('identity'), new Response(text));
  expect(refused).toMatchObject({ statusCode: 406, body: expect.stringContaining('Accept-Encoding: gzip') });
  expect(JSON.parse(refused.body).code).toBe('too_large');
});
