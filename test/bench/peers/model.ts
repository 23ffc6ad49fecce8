import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { listen, post } from './http.ts';
import { MODEL, PROMPT, TOOL, TURNS } from './job.ts';

const usage = { prompt_tokens: 10, completion_tokens: 5, total_tokens: 15 };

/** Calls the tool until it has TURNS results. The answer counts only those that hold a list, so a failed call shows. */
function nextMessage({ messages, tools }) {
  const results = messages.filter(({ role }) => role === 'tool');
  if (results.length >= TURNS) {
    const lists = results.filter(({ content }) => /"more":\s*false/.test(content));
    return { role: 'assistant', content: `Looked ${lists.length} times.` };
  }
  const { name } = tools.find((tool) => tool.function.name.endsWith(TOOL.name)).function;
  // The arguments differ, or a guard against loops would step in.
  const call = { name, arguments: JSON.stringify({ limit: results.length + 1 }) };
  const tool_calls = [{ index: 0, id: `call_${results.length}`, type: 'function', function: call }];
  return { role: 'assistant', content: null, tool_calls };
}

function answer(body, id, response) {
  const message = nextMessage(body);
  const finish_reason = message.tool_calls ? 'tool_calls' : 'stop';
  const [object, part] = body.stream ? ['chat.completion.chunk', { delta: message }] : ['chat.completion', { message }];
  const choices = [{ index: 0, ...part, finish_reason }];
  const json = JSON.stringify({ id, object, created: 0, model: MODEL, choices, usage });
  response.setHeader('content-type', body.stream ? 'text/event-stream' : 'application/json');
  response.end(body.stream ? `data: ${json}\n\ndata: [DONE]\n\n` : json);
}

/** Chat Completions with no delay and no checks. A stream is one event, so streaming costs the server nothing more. */
export async function startInstantModel() {
  let served = 0;
  const server = createServer(async (request, response) => {
    answer(JSON.parse(await text(request)), `chatcmpl-${served++}`, response);
  });
  const url = `http://127.0.0.1:${await listen(server)}/v1`;
  return { url, close: () => server.close().closeAllConnections() };
}

/** A tool loop by hand. `complete` sends a request's body, and `call` runs the tool. */
export async function converse(complete, call) {
  const parameters = { type: 'object', properties: { limit: { type: 'number' } } };
  const tools = [{ type: 'function', function: { name: TOOL.name, description: TOOL.description, parameters } }];
  const messages = [{ role: 'user', content: PROMPT }];
  for (;;) {
    const { message } = (await complete({ model: MODEL, messages, tools })).choices[0];
    if (!message.tool_calls) return message.content;
    messages.push(message);
    for (const { id } of message.tool_calls) {
      messages.push({ role: 'tool', tool_call_id: id, content: JSON.stringify(await call()) });
    }
  }
}

export const bareConversation = (url) => converse((body) => post(`${url}/chat/completions`, body), TOOL.run);
