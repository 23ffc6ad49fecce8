import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer as createHttp2Server } from 'node:http2';
import { createRequire } from 'node:module';
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { createEndpointHandler, RestatePromise, service } from '@restatedev/restate-sdk';
import { compete } from '../child.ts';
import { listen, post } from '../http.ts';
import { STEPS, TOOL } from '../job.ts';
import { converse } from '../model.ts';

const READY_WITHIN_MS = 30_000;

let openai;

const handlers = {
  async chain(ctx) {
    let text = '';
    for (let at = 0; at < STEPS; at++) text = await ctx.run(`s${at}`, () => `${text}.`);
    return text;
  },
  async each(ctx, { items, atOnce }) {
    const texts = [];
    const step = (item) => ctx.run('one', () => String(item));
    for (let at = 0; at < items.length; at += atOnce) {
      if (atOnce === 1) texts.push(await step(items[at]));
      else texts.push(...(await RestatePromise.all(items.slice(at, at + atOnce).map(step))));
    }
    return texts;
  },
  // Restate has no model loop of its own: its users journal each call of a provider's SDK.
  agent: (ctx) =>
    converse(
      (body) => ctx.run('model', () => openai.chat.completions.create(body)),
      () => ctx.run('tool', TOOL.run),
    ),
};

async function freeAddresses(count) {
  const holders = Array.from({ length: count }, () => createServer());
  const ports = await Promise.all(holders.map(listen));
  await Promise.all(holders.map((holder) => once(holder.close(), 'close')));
  return ports.map((port) => `127.0.0.1:${port}`);
}

/** The binary itself: the package's launcher would add a Node process to Restate's start and memory. */
async function startServer(dir) {
  const binary = `@restatedev/restate-server-${process.platform}-${process.arch}/bin/restate-server`;
  const [node, admin, ingress] = await freeAddresses(3);
  const env = {
    ...process.env,
    RESTATE_LISTEN_MODE: 'tcp',
    RESTATE_BIND_IP: '127.0.0.1',
    RESTATE_ADVERTISED_HOST: '127.0.0.1',
    RESTATE_BIND_ADDRESS: node,
    RESTATE_ADVERTISED_ADDRESS: `http://${node}/`,
    RESTATE_ADMIN__BIND_ADDRESS: admin,
    RESTATE_INGRESS__BIND_ADDRESS: ingress,
  };
  // On one small machine, a single partition is quicker and lighter than the default of 24.
  const args = ['--base-dir', dir, '--no-logo', '--log-filter', 'error', '--default-num-partitions', '1'];
  const server = spawn(createRequire(import.meta.url).resolve(binary), args, { env, stdio: ['ignore', 2, 2] });
  process.on('exit', () => server.kill('SIGKILL')).on('SIGTERM', () => process.exit(1));
  return { server, admin, ingress };
}

async function whenReady(server, request) {
  for (const deadline = Date.now() + READY_WITHIN_MS; ; await sleep(5)) {
    try {
      return await request();
    } catch (error) {
      if (server.exitCode !== null || Date.now() > deadline) throw error;
    }
  }
}

await compete(async ({ dir, modelUrl }) => {
  const { server, admin, ingress } = await startServer(dir);
  const ended = once(server, 'exit');
  const endpoint = createHttp2Server(createEndpointHandler({ services: [service({ name: 'bench', handlers })] }));
  const uri = `http://127.0.0.1:${await listen(endpoint)}`;
  await whenReady(server, () => post(`http://${admin}/deployments`, { uri }));
  const call = (handler, input = {}) => post(`http://${ingress}/bench/${handler}`, input);
  // The ingress learns of the service a moment after it is registered. A loop over nothing has no steps.
  await whenReady(server, () => call('each', { items: [], atOnce: 1 }));
  return {
    chain: () => call('chain'),
    each: (items, atOnce) => call('each', { items, atOnce }),
    async agent() {
      const { OpenAI } = await import('openai');
      openai = new OpenAI({ baseURL: modelUrl, apiKey: 'none' });
      return () => call('agent');
    },
    helpers: [server.pid],
    async close() {
      server.kill('SIGKILL');
      await ended;
      endpoint.close();
    },
  };
});
