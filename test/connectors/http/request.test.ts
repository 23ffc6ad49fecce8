import { expect, test } from 'vitest';
import { httpArgs, prepareRequest } from '../../../shared/connectors/http/request.ts';
import type { HttpConnection } from '../../../shared/definition/config.ts';
import { isWrite } from '../../../shared/steps/http.ts';

const erp: HttpConnection = { type: 'http', baseUrl: 'https://erp.test/v2', headers: { 'x-tenant': 'acme' } };
const prepare = (args: object, connection = erp) => prepareRequest(httpArgs.parse({ url: 'a', ...args }), connection);

test.each([
  ['/bills', 'https://erp.test/v2/bills'],
  ['bills/a%2Fb?x=%7E#top', 'https://erp.test/v2/bills/a%2Fb?x=%7E'],
  ['bills:search', 'https://erp.test/v2/bills:search'],
  ['?page=2', 'https://erp.test/v2?page=2'],
  ['https://ERP.test:443/other', 'https://erp.test/other'],
])('resolves %s', (url, expected) => {
  expect(prepare({ url })).toEqual({ method: 'GET', url: expected, headers: {}, body: null, timeoutMs: 30_000 });
});

test('a query repeats lists, leaves out nulls and keeps digits', () => {
  const query = { tag: ['a b', null, 'c&d+'], none: null, id: 9007199254740993n };
  expect(prepare({ url: 'a?x=1', query }).url).toBe(
    'https://erp.test/v2/a?x=1&tag=a%20b&tag=c%26d%2B&id=9007199254740993',
  );
});

test('a body is lossless JSON, a form, or text as it is', () => {
  expect(prepare({ method: 'post', body: { id: 9007199254740993n } })).toMatchObject({
    headers: { 'content-type': 'application/json' },
    body: '{"id":9007199254740993}',
  });
  const headers = { 'Content-Type': 'application/x-www-form-urlencoded; charset=utf-8' };
  const body = { a: 'x y', lines: [{ sku: 1 }] };
  expect(prepare({ method: 'PUT', headers, body }).body).toBe('a=x+y&lines%5B0%5D%5Bsku%5D=1');
  expect(prepare({ method: 'PUT', body }, { ...erp, headers })).toMatchObject({
    body: expect.stringMatching(/^a=x/),
    headers: {},
  });
  expect(prepare({ method: 'PUT', body: '{ "a": 1.0 }' }).body).toBe('{ "a": 1.0 }');
});

test.each([
  [{ url: 'https://other.test/' }, 'is for https://erp.test'],
  [{ url: '//other.test/' }, 'is for https://erp.test'],
  [{ url: 'http://erp.test/' }, 'is for https://erp.test'],
  [{ url: 'a/%2e%2e/../admin' }, 'leaves'],
  [{ url: 'ftp://erp.test/' }, 'http://'],
  [{ url: 'https://a:b@erp.test/' }, 'password'],
  [{ headers: { a: 'x\r\nb: y' } }, 'line break'],
  [{ headers: { 'a: b': 'x' } }, 'no header name'],
  [{ headers: { Host: 'x' } }, 'host'],
  [{ headers: { 'Content-Length': 1 } }, 'content-length'],
  [{ headers: { 'transfer-encoding': 'chunked' } }, 'transfer-encoding'],
  [{ timeout: '6m' }, '5m'],
  [{ body: { a: 1 } }, 'no body'],
  [{ method: 'POST', body: 'é'.repeat(2 * 1024 * 1024 + 1) }, '4 MB'],
])('refuses fault %#', (args, cause) => {
  expect(() => prepare(args)).toThrow(
    expect.objectContaining({ code: 'invalid_request', message: expect.stringContaining(cause) }),
  );
});

test('a path needs a connection', () => {
  expect(() => prepareRequest({ method: 'GET', url: '/a' })).toThrow('credentialId');
});

test('only GET, HEAD and OPTIONS are reads', () => {
  expect(['GET', 'head', 'OPTIONS', 'POST', 'DELETE'].filter(isWrite)).toEqual(['POST', 'DELETE']);
});
