import { openBenchHost } from '../../host.ts';
import { compete } from '../child.ts';
import { chain, loops, watcher } from '../stepwell-agents.ts';

await compete(async ({ modelUrl }) => {
  const connections = { model: { type: 'openai-compatible', baseUrl: modelUrl } };
  const host = await openBenchHost({ chain, watcher, ...loops }, { connections });
  return {
    chain: async () => (await host.run('chain')).replyText,
    each: async (items, atOnce) => (await host.run(`each-${atOnce}`, items)).map(({ replyText }) => replyText),
    agent: () => async () => (await host.run('watcher')).replyText,
    close: () => host.close(),
  };
});
