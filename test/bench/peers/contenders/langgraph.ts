import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { Annotation, END, MessagesAnnotation, Send, START, StateGraph } from '@langchain/langgraph';
import { SqliteSaver } from '@langchain/langgraph-checkpoint-sqlite';
import { compete } from '../child.ts';
import { ITEMS, MODEL, PROMPT, STEPS, TOOL } from '../job.ts';

function chainGraph() {
  const graph = new StateGraph(Annotation.Root({ text: Annotation() }));
  for (let at = 0; at < STEPS; at++) {
    graph.addNode(`s${at}`, ({ text }) => ({ text: `${text}.` })).addEdge(at === 0 ? START : `s${at - 1}`, `s${at}`);
  }
  return graph;
}

const Loop = Annotation.Root({
  items: Annotation(),
  texts: Annotation({ reducer: (all, more) => all.concat(more), default: () => [] }),
});

// `Send` with `maxConcurrency: 1` drops items, so one at a time is a node that leads back to itself.
const selfLoop = () =>
  new StateGraph(Loop)
    .addNode('one', ({ items, texts }) => ({ texts: [String(items[texts.length])] }))
    .addEdge(START, 'one')
    .addConditionalEdges('one', ({ items, texts }) => (texts.length < items.length ? 'one' : END));

const fanOut = () =>
  new StateGraph(Loop)
    .addNode('one', ({ item }) => ({ texts: [String(item)] }))
    .addConditionalEdges(START, ({ items }) => items.map((item) => new Send('one', { item })));

async function agentGraph(baseURL) {
  const { ChatOpenAICompletions } = await import('@langchain/openai');
  const { ToolNode, toolsCondition } = await import('@langchain/langgraph/prebuilt');
  const { tool } = await import('@langchain/core/tools');
  const { z } = await import('zod');
  const schema = z.object({ limit: z.number().optional() });
  const tools = [tool(TOOL.run, { name: TOOL.name, description: TOOL.description, schema })];
  const model = new ChatOpenAICompletions({ model: MODEL, apiKey: 'none', configuration: { baseURL } }).bindTools(
    tools,
  );
  return new StateGraph(MessagesAnnotation)
    .addNode('model', async ({ messages }) => ({ messages: [await model.invoke(messages)] }))
    .addNode('tools', new ToolNode(tools))
    .addEdge(START, 'model')
    .addConditionalEdges('model', toolsCondition)
    .addEdge('tools', 'model');
}

await compete(({ dir, modelUrl }) => {
  const checkpointer = SqliteSaver.fromConnString(join(dir, 'langgraph.db'));
  checkpointer.db.pragma('journal_mode=WAL');
  checkpointer.db.pragma('synchronous=FULL');
  const durable = (graph) => {
    const compiled = graph.compile({ checkpointer });
    const settings = { durability: 'sync', recursionLimit: 2 * ITEMS };
    return (input, more) => compiled.invoke(input, { ...settings, ...more, configurable: { thread_id: randomUUID() } });
  };
  const [chain, inTurn, together] = [chainGraph(), selfLoop(), fanOut()].map(durable);
  return {
    chain: async () => (await chain({ text: '' })).text,
    each: async (items, maxConcurrency) =>
      (await (maxConcurrency === 1 ? inTurn({ items }) : together({ items }, { maxConcurrency }))).texts,
    async agent() {
      const agent = durable(await agentGraph(modelUrl));
      return async () => (await agent({ messages: [{ role: 'user', content: PROMPT }] })).messages.at(-1).content;
    },
    close: () => checkpointer.db.close(),
  };
});
