import { isJsonObject, type Json, type JsonObject, stringifyJson } from '../../values/json.ts';
import { checkHttp } from '../check-connections.ts';
import { checkTemplates, POLL_ROOTS } from '../check-templates.ts';
import { accessOfMethod } from '../check-tools.ts';
import type { Config, McpConnection } from '../config.ts';
import { type Report, under } from '../fault.ts';
import type { WrittenNode } from '../node.ts';
import { suggest } from '../suggest.ts';
import { mcpAccess, sourceOf, type ToolSource, toolNames } from '../tools.ts';
import type { Vantage } from '../vantage.ts';

export const isHttpTool = (name: string, source: ToolSource | undefined): boolean =>
  name === 'api_call' || source?.kind === 'http';

/** The others work on the files, budget or sandbox of a run, and a poll has none. */
const isPollable = (name: string, source: ToolSource): boolean =>
  isHttpTool(name, source) ||
  source.kind === 'mcp' ||
  (source.kind === 'connector' && source.access === 'read') ||
  name.startsWith('workspace.list_');

function checkTool(name: string, args: Json | undefined, config: Config, report: Report): void {
  const source = sourceOf(name, config);
  if (!source) {
    report(['tool'], `There is no tool "${name}"`, suggest(name, toolNames(config), '`stepwell tools` lists them.'));
  } else if (!isPollable(name, source)) {
    const fix = 'Use `api_call`, a connector or MCP tool that reads, or a `workspace.list_` tool.';
    report(['tool'], `A poll only reads lists, and cannot call "${name}"`, fix);
  } else if (source.kind === 'mcp') {
    // A server's own hint is known only at run time.
    if (mcpAccess(config.connections?.[source.connection] as McpConnection, source.action, true) === 'read') return;
    const fix = `If it changes nothing, list "${source.action}" under \`reads\` of the connection "${source.connection}".`;
    report(['tool'], `A poll only reads, and "${name}" counts as a write`, fix);
  } else if (isHttpTool(name, source)) {
    const written: JsonObject = isJsonObject(args) ? args : {};
    if (written.url === undefined) report(['args', 'url'], '`url` is missing', 'Add it under `args`.');
    if (name === 'api_call') checkHttp({ written, report: under(report, 'args') } as WrittenNode, config);
    if (accessOfMethod(written.method ?? 'GET') !== 'read')
      report(['args', 'method'], 'A poll only reads, and this method counts as a write', 'Use GET.');
  }
}

export function checkPoll(trigger: JsonObject, config: Config, vantage: Vantage, report: Report): void {
  for (const [key, names] of Object.entries(POLL_ROOTS)) {
    const roots = new Map(names.map((name) => [name, undefined]));
    checkTemplates(trigger[key], { roots, vantage }, under(report, key));
  }
  if (typeof trigger.tool === 'string') checkTool(trigger.tool, trigger.args, config, report);
  if (trigger.nextPage !== undefined && !/\{[{%][^}]*\bpage\b/.test(stringifyJson(trigger.args ?? {})))
    report(['nextPage'], 'Nothing in `args` uses the next page', 'Put "{{ page }}" where the tool takes it.', 'key');
}
