import { afterAll, beforeAll, expect } from 'vitest';
import { startDestination } from './destination.ts';
import { startModelServer } from './model-server.ts';
import { openStage } from './stage.ts';

/**
 * For one `describe`: a stage whose default model is a strict server of that protocol, and whose `erp` is a
 * destination. `script(...replies)` sets what the model says next, and `asked()` gives its requests since.
 */
export function modelledStage(openHost, protocol, { config = {}, connections, ...project }) {
  let replies = [];
  let before = 0;
  const world = {
    script(...next) {
      replies = next;
      before = world.model.requests.length;
    },
    asked: () => world.model.requests.slice(before),
    async run(agent, input, ...script) {
      world.script(...script);
      return { ...(await world.stage.run(agent, input)), asked: world.asked() };
    },
  };

  beforeAll(async () => {
    world.erp = await startDestination();
    world.model = await startModelServer(protocol, [() => (replies.length > 1 ? replies.shift() : replies[0])]);
    const erp = { type: 'http', baseUrl: world.erp.url };
    const model = { ...world.model.connection, ...config.model };
    const { model: _settings, ...rest } = config;
    world.stage = await openStage(openHost, {
      config: {
        connections: { model, erp, vault: erp, ...connections },
        defaultModel: { credentialId: 'model', model: 'test-model' },
        ...rest,
      },
      secrets: { MODEL_KEY: world.model.apiKey },
      ...project,
    });
  });

  afterAll(async () => {
    await world.stage?.close();
    world.erp.close();
    await world.model.close();
    expect(world.model.rejections).toEqual([]);
  });

  return world;
}

export const agentOf = (settings, top) => ({
  ...top,
  nodes: {
    work: {
      ...{ type: 'agent', goal: 'Help.', userPromptTemplate: 'Do it.', includeWorkspaceTools: false, ...settings },
      next: { completed: 'end', stopped: 'end' },
    },
    end: { type: 'end' },
  },
});

export const get = (url) => ({ tool: 'erp.api_call', args: { url } });
export const post = (url, body) => ({ tool: 'erp.api_call', args: { method: 'POST', url, body } });
