import type { CallToolResult, Tool } from '@modelcontextprotocol/sdk/types.js';
import type { Agent } from '../definition/agent.ts';
import { currentBundles } from '../tools/listing.ts';
import { Refusal } from '../values/errors.ts';
import { type JsonObject, preview, stringifyJson } from '../values/json.ts';
import { mayActAs } from '../values/members.ts';
import { currentRelease, readAgent } from '../workspace/agents.ts';
import { readBundle } from '../workspace/bundles.ts';
import { confine, reachesAgent } from './agent-limit.ts';
import { authorize } from './auth.ts';
import type { Call, Route } from './route.ts';
import { runRoutes } from './routes/runs.ts';
import type { RunView } from './views.ts';

type McpCall = Call<unknown, unknown>;

/** An answer holds the output twice, and must fit in a Lambda's. */
const MAX_OUTPUT_BYTES = 1024 * 1024;
/** What can be part of a key. */
const NAME = /^[\w-]{1,200}$/;

/** No agent's name starts with an underscore. */
const GET_RUN: Tool = {
  name: '_get_run',
  description: "Reads a run that an agent's tool started. It waits up to 25 seconds for one that is running.",
  inputSchema: { type: 'object', properties: { runId: { type: 'string' } }, required: ['runId'] },
  annotations: { readOnlyHint: true },
};

/** A tool's arguments are an object, so any other input goes under `input`. */
function argumentsOf({ trigger }: Agent): { inputSchema: Tool['inputSchema']; wrapped: boolean } {
  const schema = (trigger.type === 'manual' && trigger.schema) || {};
  const { $schema, $defs, definitions, ...input } = schema;
  const wrapped = schema.type !== undefined && schema.type !== 'object';
  const shape = wrapped ? { $schema, $defs, definitions, properties: { input }, required: ['input'] } : schema;
  return { inputSchema: { ...shape, type: 'object' }, wrapped };
}

export async function listAgentTools(call: McpCall): Promise<Tool[]> {
  const { backend, organization, role } = call;
  const bundles = role && mayActAs(role, 'operator') ? await currentBundles(backend, organization) : [];
  const tools = bundles
    .filter(({ agent }) => reachesAgent(call, agent.name))
    .map(({ agent }) => ({
      name: agent.name,
      description: agent.description ?? `Runs the agent ${agent.name}.`,
      inputSchema: argumentsOf(agent).inputSchema,
    }));
  return [...tools, GET_RUN];
}

/** Goes through the route itself, so that roles, dedupe and waiting are those of the HTTP API. */
async function through(call: McpCall, path: string, parameter: string, body?: JsonObject): Promise<RunView> {
  const { access, tie, handle } = runRoutes.find((route) => route.path === path) as Route;
  authorize(call, access);
  const param = (): string => parameter;
  await confine({ ...call, param }, tie);
  const header = (name: string): string | undefined => call.header(name) ?? (name === 'prefer' ? 'wait=25' : undefined);
  return (await handle({ ...call, param, header, query: {}, body })) as RunView;
}

function standingOf({ id, status, output, outputBytes, error, waits }: RunView): object {
  if (status === 'failed' || status === 'cancelled') return { error };
  if (status !== 'completed') {
    const note = `It has not ended. Do not start it again: call ${GET_RUN.name} with this runId later.`;
    return { waits: waits.map(({ kind, path }) => ({ kind, path })), note };
  }
  const bytes = outputBytes ?? Buffer.byteLength(stringifyJson(output));
  if (bytes <= MAX_OUTPUT_BYTES) return { output };
  return { outputBytes: bytes, note: `The output is over 1 MB. Fetch it from /v1/runs/${id}/output.` };
}

function resultOf(run: RunView): CallToolResult {
  const structuredContent = { runId: run.id, status: run.status, ...standingOf(run) };
  const isError = run.status === 'failed' || run.status === 'cancelled';
  return { content: [{ type: 'text', text: stringifyJson(structuredContent) }], structuredContent, isError };
}

export async function callAgentTool(call: McpCall, name: string, args: JsonObject): Promise<CallToolResult> {
  const { backend, organization } = call;
  if (name === GET_RUN.name) {
    if (typeof args.runId === 'string' && NAME.test(args.runId))
      return resultOf(await through(call, '/v1/runs/{id}', args.runId));
    throw new Refusal('invalid', "Give `runId`, as an agent's tool returned it.");
  }
  if (!NAME.test(name) || !reachesAgent(call, name))
    throw new Refusal('not_found', `There is no agent ${preview(name)}.`);
  const { hash } = currentRelease(await readAgent(backend, organization, name));
  const { wrapped } = argumentsOf((await readBundle(backend, organization, hash)).agent);
  const input = wrapped ? (args.input ?? null) : args;
  return resultOf(await through(call, '/v1/agents/{agent}/runs', name, { input }));
}
