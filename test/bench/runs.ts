import assert from 'node:assert/strict';
import { chainOf, openBenchHost } from './host.ts';
import { perSecond, report, sample } from './measure.ts';

// A fixed reply is the least that a step can do and still be a Task of its own.
const reply = (at) => ({ type: 'respond', text: at === 0 ? '.' : '{{ previous.replyText }}.' });
const same = () => ({ type: 'code', script: 'export const main = (inputs) => inputs;' });

export async function runs() {
  const host = await openBenchHost({
    chain: { nodes: chainOf(10, reply) },
    long: { nodes: chainOf(500, reply) },
    relay: { nodes: chainOf(5, same) },
    hook: { trigger: { type: 'webhook', verify: { scheme: 'none' } }, nodes: chainOf(1, reply) },
  });
  report('500-step chain', await sample(() => host.run('long'), { count: 5, warmUp: 1 }));
  const post = (path, headers) => host.request(path, { method: 'POST', body: '{}', headers });
  const overApi = async () => assert.equal((await post('/v1/agents/chain/runs', { prefer: 'wait=5' })).status, 200);
  report('Ten-step chain through the API', await sample(overApi, { count: 100, warmUp: 200 }));
  const deliver = async () => assert.equal((await post('/hooks/bench/hook')).status, 202);
  report('Webhooks accepted, 32 in flight', await perSecond(deliver, { count: 2000, inFlight: 32 }), 'a second');
  await host.engine.idle();
  report('Listing 50 runs', await sample(() => host.request('/v1/runs')));
  const rows = Array.from({ length: 38_000 }, (_, id) => ({ id, text: 'x'.repeat(80) }));
  report('4 MB through five scripts', await sample(() => host.run('relay', rows), { count: 3, warmUp: 1 }));
  await host.close();
}
