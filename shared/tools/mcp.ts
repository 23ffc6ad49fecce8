import { McpFault } from '../connectors/mcp/fault.ts';
import { currentOffer, type OfferedTool } from '../connectors/mcp/offer.ts';
import { readResult } from '../connectors/mcp/result.ts';
import { type Address, CLOSE_MS, openSession, SETUP_MS, type Server, serverAt } from '../connectors/mcp/server.ts';
import type { Session } from '../connectors/mcp/session.ts';
import { suggest } from '../definition/suggest.ts';
import { type Access, mcpAccess, type ToolDeclaration } from '../definition/tools.ts';
import { effectKey } from '../runs/entries.ts';
import { Pause } from '../runs/interruptions.ts';
import { type Backoff, backoff, beforeEffect, holdUntil } from '../runs/place.ts';
import { parseDuration } from '../values/duration.ts';
import { StepError } from '../values/errors.ts';
import type { JsonObject } from '../values/json.ts';
import { readConfig } from '../workspace/settings.ts';
import { keepFile } from './keep-file.ts';
import { inSlot } from './slots.ts';
import type { Attempt, Settled, Tool, ToolPlace } from './tool.ts';

const MAX_LISTING_ATTEMPTS = 3;
const MAX_FILES = 100;
/** A session whose call is held back after `ready` is closed then. */
const UNUSED_SESSION_MS = 20_000;

type McpRequest = { args: JsonObject; timeoutMs: number; access: Access };

/** What a step has learnt of a tool, or when it will ask again. */
type Learnt = Backoff | { state: 'declared'; access: Access };

export function declareMcp({ name, connection }: Address, offered: OfferedTool): ToolDeclaration {
  const { description, parameters, readOnlyHint } = offered;
  const access = mcpAccess(connection, offered.name, readOnlyHint);
  return { name: `${name}.${offered.name}`, description, parameters, access };
}

async function addressOf({ backend, run: { organization } }: ToolPlace, name: string): Promise<Address> {
  const connection = (await readConfig(backend, organization)).connections?.[name];
  if (connection?.type === 'mcp') return { organization, name, connection };
  throw new StepError('unknown_connection', `stepwell.yaml has no mcp connection "${name}" on this stage.`);
}

const learntKey = ({ run, path }: ToolPlace, { name }: Address, action: string) =>
  effectKey(run, path, `tools.${name}.${action}`);

/** A server that is down is waited for in the machine, a few times. */
async function declare(place: ToolPlace, address: Address, action: string): Promise<ToolDeclaration> {
  const { journal, backend } = place;
  const key = learntKey(place, address, action);
  const learnt = await journal.get<Learnt>(key);
  if (learnt?.state === 'backoff') holdUntil(place, learnt.notBefore);
  await beforeEffect(place, 2 * SETUP_MS + CLOSE_MS);
  const { tools } = await currentOffer(backend, address).catch((error) => {
    if (!(error instanceof McpFault)) throw error;
    const attempts = (learnt?.state === 'backoff' ? learnt.attempts : 0) + 1;
    if (!error.mayPass || attempts >= MAX_LISTING_ATTEMPTS) throw new StepError(error.code, error.message);
    const state = backoff(place, attempts, error.retryAfterMs);
    journal.stage(key, { kind: 'tools', ...state });
    throw new Pause(state.notBefore, 'busy');
  });
  const offered = tools.find(({ name }) => name === action);
  if (!offered) {
    const names = tools.map(({ name }) => name);
    const fix = suggest(action, names, '`stepwell tools` lists them.');
    throw new StepError('unknown_tool', `The MCP server "${address.name}" has no tool "${action}". ${fix}`);
  }
  const declared = declareMcp(address, offered);
  if (address.connection.reads === 'annotated')
    journal.stage(key, { kind: 'tools', state: 'declared', access: declared.access });
  return declared;
}

/** A step keeps the hint that it first saw, so a call is judged the same way each time that the step is entered. */
async function accessOf(place: ToolPlace, address: Address, action: string): Promise<Access> {
  const hinted = address.connection.reads === 'annotated';
  const learnt = hinted ? await place.journal.get<Learnt>(learntKey(place, address, action)) : undefined;
  return learnt?.state === 'declared' ? learnt.access : mcpAccess(address.connection, action);
}

/** Before `tools/call`, nothing can have been done. */
function judge(fault: unknown, stage: Access | 'setup'): Attempt {
  if (!(fault instanceof McpFault)) throw fault;
  const { kind, code, message, retryAfterMs } = fault;
  const otherwise: Settled = { outcome: 'failed', error: new StepError(code, message) };
  const mayHaveWritten = stage !== 'setup' && stage !== 'read' && (kind === 'lost' || kind === 'unusable');
  if (mayHaveWritten) return { outcome: 'unknown', reason: message, otherwise };
  return fault.mayPass ? { outcome: 'retry', retryAfterMs, otherwise } : otherwise;
}

async function send(
  place: ToolPlace,
  { name, secrets }: Server,
  session: Session,
  action: string,
  { args, timeoutMs }: McpRequest,
): Promise<Attempt> {
  const answer = await session.callTool(action, args, timeoutMs).finally(() => session.close());
  const read = readResult(`${name}.${action}`, answer, secrets);
  if (read instanceof StepError) return { outcome: 'failed', error: read };
  if (read.files.length === 0) return { outcome: 'done', result: read.value };
  if (read.files.length > MAX_FILES)
    throw new McpFault(
      'unusable',
      'response_too_large',
      `${name}.${action} gave over ${MAX_FILES} files. Ask for less.`,
    );
  const files = await Promise.all(read.files.map((file) => keepFile(place, file)));
  return { outcome: 'done', result: { content: read.value, files } };
}

async function ready(place: ToolPlace, address: Address, action: string, request: McpRequest) {
  const server = await serverAt(place.backend, address);
  await beforeEffect(place, SETUP_MS + request.timeoutMs + CLOSE_MS);
  let session: Session | undefined;
  try {
    session = await openSession(server);
  } catch (fault) {
    const attempt = judge(fault, 'setup');
    return async () => attempt;
  }
  const unused = setTimeout(() => {
    void session?.close();
    session = undefined;
  }, UNUSED_SESSION_MS).unref();
  return async (): Promise<Attempt> => {
    clearTimeout(unused);
    if (!session) return judge(new McpFault('passing', 'mcp_timeout', 'The call was held up. Run it again.'), 'setup');
    return send(place, server, session, action, request).catch((fault) => judge(fault, request.access));
  };
}

/** `<connection>.<action>`. MCP has no key that a server dedupes on, so no write counts as idempotent. */
export const mcpTool = (connection: string, action: string): Tool<McpRequest> => ({
  name: `${connection}.${action}`,
  declare: async (place) => declare(place, await addressOf(place, connection), action),
  async prepare(place, args) {
    const address = await addressOf(place, connection);
    const access = await accessOf(place, address, action);
    const timeoutMs = parseDuration(address.connection.timeout ?? '60s') as number;
    const policyName = `${connection}.${action}`;
    const request = { args, timeoutMs, access };
    return { request, access, idempotent: false, policyName, summary: `Call ${policyName}`, timeoutMs };
  },
  async ready(place, request) {
    const address = await addressOf(place, connection);
    const cap = { connection, limit: address.connection.concurrency, timeoutMs: request.timeoutMs };
    return inSlot(place, cap, await ready(place, address, action, request));
  },
});
