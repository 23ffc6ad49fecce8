import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';

/** The least that a request can cost in Node: no `fetch`, on a connection that is kept. */
export async function post(url, body) {
  const sent = request(url, { method: 'POST', headers: { 'content-type': 'application/json' } });
  const [response] = await once(sent.end(JSON.stringify(body)), 'response');
  const answer = await text(response);
  if (response.statusCode >= 300) throw new Error(`${url} answered ${response.statusCode}: ${answer}`);
  return JSON.parse(answer);
}

/** Gives the port. */
export async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server.address().port;
}
