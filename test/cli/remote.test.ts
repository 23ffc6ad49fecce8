import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterAll, expect, test } from 'vitest';
import { Client } from '../../cli/clients/client.ts';
import { keyedTransport } from '../../cli/clients/remote.ts';

/** Answers as API Gateway does by itself, with the status that the path names. */
const gateway = createServer((request, response) => {
  if (request.url === '/dropped') return void request.socket.destroy();
  response.writeHead(Number(request.url.slice(1)), { 'content-type': 'application/json' }).end('{"message":"No"}');
});
await once(gateway.listen(0, '127.0.0.1'), 'listening');
afterAll(() => gateway.close());
const client = new Client(keyedTransport(`http://127.0.0.1:${gateway.address().port}`, 'key'));

test.each([
  ['POST', '/429', 'throttled', 'Try again soon.'],
  ['GET', '/503', 'unavailable', 'Try again.'],
  ['POST', '/503', 'unavailable', 'may have taken effect'],
  ['POST', '/dropped', 'unreachable', 'may have taken effect'],
  ['GET', '/404', 'unexpected_answer', 'Check the URL.'],
])('%s %s is %s, and says what to do', async (method, path, code, advice) => {
  await expect(client.call(method, path)).rejects.toMatchObject({ code, message: expect.stringContaining(advice) });
});
