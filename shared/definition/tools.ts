import { z } from 'zod';
import { SUBAGENT_PREFIX } from '../steps/delegate.ts';
import { httpMethod } from '../steps/http.ts';
import type { JsonObject } from '../values/json.ts';
import type { Access } from '../vendors/connector.ts';
import { connectorOf } from '../vendors/index.ts';
import type { Config, McpConnection } from './config.ts';
import { WORKSPACE_TOOLS } from './workspace-tools.ts';

export type { Access };

export interface ToolDeclaration {
  name: string;
  description: string;
  /** A JSON Schema of an object. */
  parameters: JsonObject;
  /** `varies` is decided by the arguments. */
  access: Access | 'varies';
}

/** What is known of a tool before any run. */
export interface BuiltInTool extends Omit<ToolDeclaration, 'name' | 'parameters'> {
  args: z.ZodObject;
}

const anyJson = z.unknown();

const BUILT_IN: Record<string, BuiltInTool> = {
  code_execution: {
    description: 'Runs a script that defines `main(inputs, ctx)`, and gives what it returns, prints and writes.',
    access: 'read',
    args: z.strictObject({
      language: z.enum(['javascript', 'python']).optional().describe('`javascript` if left out.'),
      script: z.string().min(1),
      inputs: anyJson.optional().describe('What `main` receives. Pass a file as its whole `{ id, name, type, size }`.'),
    }),
  },
  api_call: {
    description: 'Calls an HTTP endpoint. GET, HEAD and OPTIONS are reads, and other methods are writes.',
    access: 'varies',
    args: z.strictObject({
      method: httpMethod.optional().describe('GET if left out.'),
      url: z.string().min(1).describe("Absolute, or a path under the connection's address."),
      query: z.record(z.string(), anyJson).optional(),
      headers: z.record(z.string(), anyJson).optional(),
      body: anyJson.optional().describe('Text is sent as it is, anything else as JSON.'),
      credentialId: z.string().optional().describe('The name of an `http` connection.'),
      idempotent: z.boolean().optional().describe('The destination dedupes on `Idempotency-Key`.'),
      lookUp: z.string().optional().describe('A URL that gives the written record, and 404 if there is none.'),
      timeout: z.string().optional().describe('Such as 30s.'),
    }),
  },
  knowledge_search: {
    description: 'Searches the knowledge bases, and gives passages with the ids to cite them by.',
    access: 'read',
    args: z.strictObject({
      query: z.string().min(1).max(2000),
      bases: z.array(z.string()).optional().describe('Every base that this step may search, if left out.'),
      limit: z.int().min(1).max(20).optional().describe('5 if left out.'),
    }),
  },
  ...WORKSPACE_TOOLS,
};

export const BUILT_IN_NAMES: readonly string[] = Object.keys(BUILT_IN);

/** What `includeWorkspaceTools` adds. */
export const WORKSPACE_READS: readonly string[] = Object.keys(WORKSPACE_TOOLS).filter(
  (name) => BUILT_IN[name]?.access === 'read',
);

/** A subagent is judged by its own steps. */
export const isKnownRead = (name: string): boolean =>
  BUILT_IN[name]?.access === 'read' || name.startsWith(SUBAGENT_PREFIX);

export function parametersOf(args: z.ZodType): JsonObject {
  const { $schema: _dialect, ...parameters } = z.toJSONSchema(args, { io: 'input', unrepresentable: 'any' });
  return parameters as JsonObject;
}

const declared = new Map<string, ToolDeclaration>();

export function declareBuiltIn(name: string): ToolDeclaration {
  const { description, access, args } = BUILT_IN[name] as BuiltInTool;
  const declaration = declared.get(name) ?? { name, description, access, parameters: parametersOf(args) };
  declared.set(name, declaration);
  return declaration;
}

/** The tools of every connector in those settings. */
export function connectorActions({ connections = {} }: Config): { connection: string; action: string }[] {
  return Object.entries(connections).flatMap(([connection, settings]) =>
    Object.keys(connectorOf(settings)?.access(settings) ?? {}).map((action) => ({ connection, action })),
  );
}

/** Those that are known without asking a server. */
export const toolNames = (config: Config): string[] => [
  ...BUILT_IN_NAMES,
  ...connectorActions(config).map(({ connection, action }) => `${connection}.${action}`),
];

/** A write unless the connection says otherwise. The server's own hint is known only once it has been asked. */
export function mcpAccess({ reads, drafts }: McpConnection, action: string, readOnlyHint = false): Access {
  if (drafts?.includes(action)) return 'draft';
  return (reads === 'annotated' ? readOnlyHint : reads?.includes(action)) ? 'read' : 'write';
}

export type ToolSource =
  | { kind: 'builtIn'; tool: BuiltInTool }
  | { kind: 'subagent'; agent: string }
  /** `api_call`, held to one connection. */
  | { kind: 'http'; connection: string }
  | { kind: 'connector'; connection: string; action: string; access: Access }
  | { kind: 'mcp'; connection: string; action: string };

/** Undefined if no tool can have that name. Whether an MCP server has it is known only by asking. */
export function sourceOf(name: string, { connections = {} }: Config): ToolSource | undefined {
  if (Object.hasOwn(BUILT_IN, name)) return { kind: 'builtIn', tool: BUILT_IN[name] as BuiltInTool };
  if (name.startsWith(SUBAGENT_PREFIX)) return { kind: 'subagent', agent: name.slice(SUBAGENT_PREFIX.length) };
  const [, connection = '', action = ''] = /^([^.]+)\.(.+)$/.exec(name) ?? [];
  const settings = Object.hasOwn(connections, connection) ? connections[connection] : undefined;
  if (!settings) return undefined;
  if (settings.type === 'mcp') return { kind: 'mcp', connection, action };
  if (settings.type === 'http' && action === 'api_call') return { kind: 'http', connection };
  const actions = connectorOf(settings)?.access(settings) ?? {};
  const access = Object.hasOwn(actions, action) ? actions[action] : undefined;
  return access && { kind: 'connector', connection, action, access };
}
