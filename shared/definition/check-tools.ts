import { isWrite } from '../steps/http.ts';
import type { Uses } from '../steps/step.ts';
import { isJsonObject, type Json } from '../values/json.ts';
import { isTemplate } from '../values/template.ts';
import { type AgentNode, allNodes } from './agent.ts';
import { policyFor, verdictOn } from './authority.ts';
import { checkApprovers } from './check-people.ts';
import type { AgentContext } from './check-settings.ts';
import type { Site } from './check-templates.ts';
import type { McpConnection } from './config.ts';
import { under } from './fault.ts';
import type { WrittenNode } from './node.ts';
import type { Bundle } from './release.ts';
import { suggest } from './suggest.ts';
import { type Access, isKnownRead, mcpAccess, sourceOf, type ToolSource, toolNames } from './tools.ts';

/** A method that is not written out may be anything. */
export const accessOfMethod = (method: Json | undefined): Access =>
  typeof method === 'string' && !isTemplate(method) && !isWrite(method) ? 'read' : 'write';

/** By itself, without its bodies or children. */
export function mayWrite({ type, settings }: AgentNode): boolean {
  if (type === 'http') return accessOfMethod(settings.method) === 'write';
  if (type === 'agent' || type === 'plan') return settings.writeMode !== 'off';
  return [settings.tool ?? [], settings.allowedTools ?? []].flat().some((tool) => !isKnownRead(String(tool)));
}

/** A model that may not write must not have a child write for it. */
export function accessOfBundle({ agent, children = {} }: Bundle): Access {
  const writes = [...allNodes(agent)].some(([, node]) => mayWrite(node));
  return writes || Object.values(children).some(({ bundle }) => accessOfBundle(bundle) === 'write') ? 'write' : 'read';
}

/** The most that a call of it may do. */
export function accessOf(
  source: ToolSource,
  args: Json | undefined,
  { config, childOf }: Pick<AgentContext, 'config' | 'childOf'>,
): Access {
  if (source.kind === 'subagent') {
    const child = childOf?.(source.agent);
    return child ? accessOfBundle(child) : 'read';
  }
  if (source.kind === 'connector') return source.access;
  if (source.kind === 'mcp') return mcpAccess(config.connections?.[source.connection] as McpConnection, source.action);
  if (source.kind === 'builtIn' && source.tool.access !== 'varies') return source.tool.access;
  return accessOfMethod(isJsonObject(args) ? (args.method ?? 'GET') : undefined);
}

function checkApprovedBy({ settings: { approvedBy }, report }: WrittenNode, { vantage }: Site): void {
  if (typeof approvedBy !== 'string') return;
  const odds = vantage.odds(approvedBy, 'approved');
  if (odds === undefined) report(['approvedBy'], `There is no node "${approvedBy}"`, suggest(approvedBy, vantage.ids));
  else if (odds !== 'sure') {
    const fix = 'Name an approval whose `approved` exit lies on every path to this step.';
    report(['approvedBy'], `This step can be reached without "${approvedBy}" having been approved`, fix);
  }
}

/** Checks that a step's tools exist, and that any gate of theirs has somebody to ask. */
export function checkTools(
  node: WrittenNode,
  { named, caller }: NonNullable<Uses['tools']>,
  site: Site,
  context: AgentContext,
): void {
  const { id, settings, report } = node;
  const { config } = context;
  let mayAsk = false;
  for (const [path, name] of named) {
    const source = sourceOf(name, config);
    if (!source) {
      // An authored `http` node reports its own connection.
      if (caller !== 'authored')
        report(path, `There is no tool "${name}"`, suggest(name, toolNames(config), '`stepwell tools` lists them.'));
      continue;
    }
    const args = caller === 'authored' ? settings : settings.args;
    const at =
      isJsonObject(args) && name === 'api_call' && typeof args.credentialId === 'string'
        ? `${args.credentialId}.${name}`
        : name;
    const [projectPolicy, agentPolicy] = [config.writePolicy, context.writePolicy].map((policies) =>
      policyFor(policies, at),
    );
    mayAsk ||= verdictOn({ access: accessOf(source, args, context), caller, projectPolicy, agentPolicy }) === 'ask';
  }
  checkApprovedBy(node, site);
  if (!mayAsk || settings.approvedBy !== undefined) return;
  const approval = isJsonObject(settings.approval) ? settings.approval : { quorum: 1 };
  if (approval.approvers === undefined && context.approvers === undefined) {
    const fix =
      'Add `approvers` under `approval` or at the top of the agent, name an approval in `approvedBy`, or allow the tool in `writePolicy`.';
    report([], `A write of "${id}" needs approval, and there is nobody to ask`, fix, 'key');
  } else
    checkApprovers(
      { ...node, written: approval, settings: approval, report: under(report, 'approval') },
      context.approvers,
      config,
    );
}
