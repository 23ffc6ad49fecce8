import assert from 'node:assert/strict';
import { join } from 'node:path';
import { Mastra } from '@mastra/core/mastra';
import { createStep, createWorkflow } from '@mastra/core/workflows';
import { LibSQLStore } from '@mastra/libsql';
import { z } from 'zod';
import { compete } from '../child.ts';
import { AT_ONCE, MODEL, PROMPT, STEPS, TOOL, TURNS } from '../job.ts';

const POOL_SIZE = 20;

const step = (id, inputSchema, change) =>
  createStep({ id, inputSchema, outputSchema: z.string(), execute: async ({ inputData }) => change(inputData) });

function chainFlow() {
  let flow = createWorkflow({ id: 'chain', inputSchema: z.string(), outputSchema: z.string() });
  for (let at = 0; at < STEPS; at++) flow = flow.then(step(`s${at}`, z.string(), (text) => `${text}.`));
  return flow.commit();
}

const eachFlow = (concurrency) =>
  createWorkflow({ id: `each${concurrency}`, inputSchema: z.array(z.number()), outputSchema: z.array(z.string()) })
    .foreach(step('one', z.number(), String), { concurrency })
    .commit();

async function watcher(url) {
  const { Agent } = await import('@mastra/core/agent');
  const { createTool } = await import('@mastra/core/tools');
  const inputSchema = z.object({ limit: z.number().optional() });
  const tool = createTool({ id: TOOL.name, description: TOOL.description, inputSchema, execute: TOOL.run });
  const model = { providerId: 'loopback', modelId: MODEL, url, apiKey: 'none' };
  return new Agent({ id: 'watcher', name: 'watcher', instructions: PROMPT, model, tools: { [TOOL.name]: tool } });
}

/** The store sets NORMAL as it opens. Its client keeps a pool, and statements sent together each take a connection. */
async function openStore(dir) {
  const storage = new LibSQLStore({ id: 'bench', url: `file:${join(dir, 'mastra.db')}` });
  await storage.init();
  await Promise.all(Array.from({ length: POOL_SIZE }, () => storage.client.execute('PRAGMA synchronous=FULL')));
  return storage;
}

await compete(async ({ dir, modelUrl }) => {
  const storage = await openStore(dir);
  const workflows = { chain: chainFlow(), each1: eachFlow(1), [`each${AT_ONCE}`]: eachFlow(AT_ONCE) };
  const mastra = new Mastra({ storage, workflows, logger: false });
  async function run(name, inputData) {
    const { status, result, error } = await (await mastra.getWorkflow(name).createRun()).start({ inputData });
    assert.equal(status, 'success', error?.message);
    return result;
  }
  return {
    chain: () => run('chain', ''),
    each: (items, atOnce) => run(`each${atOnce}`, items),
    async agent() {
      mastra.addAgent(await watcher(modelUrl));
      return async () => (await mastra.getAgentById('watcher').generate(PROMPT, { maxSteps: TURNS + 2 })).text;
    },
    close: () => mastra.shutdown(),
  };
});
