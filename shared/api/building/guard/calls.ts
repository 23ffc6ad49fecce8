import { allNodes } from '../../../definition/agent.ts';
import { policyFor, type Verdict, verdictOn } from '../../../definition/authority.ts';
import { accessOf } from '../../../definition/check-tools.ts';
import type { Config, WritePolicy } from '../../../definition/config.ts';
import type { Bundle } from '../../../definition/release.ts';
import { type Access, sourceOf } from '../../../definition/tools.ts';
import { SUBAGENT_PREFIX } from '../../../steps/delegate.ts';
import { STEP_TYPES } from '../../../steps/index.ts';
import type { Caller } from '../../../steps/services.ts';
import { isJsonObject, type Json, type JsonObject, objectOf, stringifyJson } from '../../../values/json.ts';
import { isTemplate } from '../../../values/template.ts';
import type { Outline, Step } from './outline.ts';

export interface Project {
  config: Config;
  childOf(agent: string): Bundle | undefined;
}

export type Policies = Record<string, WritePolicy>;

export const [DENIED, ASKS, FREE] = [0, 1, 2];
export const freedomOf = (verdict: Verdict): number => (verdict === 'allow' ? FREE : verdict === 'ask' ? ASKS : DENIED);

export interface Call {
  /** The name that its policy goes by. */
  tool: string;
  access: Access;
  caller: Caller;
  /** The connection that a raw HTTP request reaches, with or without its credentials. */
  reaches?: string | undefined;
  /** The method and URL of such a request, as written. */
  target?: string;
}

export interface Write extends Call {
  step: Step;
  freedom: number;
}

const API_CALL = 'api_call';
const OVERRIDES_METHOD = /x-(http-)?method|_method/i;

export const policiesOf = ({ written }: Outline): Policies => objectOf(written.writePolicy) as Policies;

export function freedomUnder({ tool, access, caller }: Call, own: Policies | undefined, { config }: Project): number {
  const [projectPolicy, agentPolicy] = [policyFor(config.writePolicy, tool), policyFor(own, tool)];
  return freedomOf(verdictOn({ access, caller, projectPolicy, agentPolicy }));
}

const httpConnections = ({ connections = {} }: Config): { name: string; baseUrl: string }[] =>
  Object.entries(connections).flatMap(([name, each]) => (each.type === 'http' ? { name, baseUrl: each.baseUrl } : []));

/** Arguments that are not written out may name any connection. */
function requestsOf(args: Json | undefined, config: Config): Pick<Call, 'tool' | 'reaches'>[] {
  const at = (name: string): Pick<Call, 'tool' | 'reaches'> => ({ tool: `${name}.${API_CALL}`, reaches: name });
  const connections = httpConnections(config);
  const { credentialId, url } = objectOf(args);
  if (!isJsonObject(args) || (typeof credentialId === 'string' && isTemplate(credentialId)))
    return [{ tool: API_CALL }, ...connections.map(({ name }) => at(name))];
  if (typeof credentialId === 'string') return [at(credentialId)];
  const origin = URL.parse(String(url).replace(/\{[{%].*/s, ''))?.origin;
  return [{ tool: API_CALL, reaches: connections.find(({ baseUrl }) => URL.parse(baseUrl)?.origin === origin)?.name }];
}

function toolsOf(type: string | undefined, settings: JsonObject): { names: string[]; caller: Caller } {
  if (type === 'delegate') return { names: [SUBAGENT_PREFIX + settings.agent], caller: 'authored' };
  // A faulty step may lack any setting.
  const whole = { tool: '', allowedTools: [], skills: [], writeMode: 'off', ...settings };
  const { named = [], caller = 'off' } = STEP_TYPES.get(type ?? '')?.uses?.(whole).tools ?? {};
  return { names: named.map(([, name]) => name), caller };
}

function callsOf(type: string | undefined, settings: JsonObject, project: Project): Call[] {
  const { names, caller } = toolsOf(type, settings);
  const args = type === 'http' ? settings : settings.args;
  return names.flatMap((tool): Call[] => {
    const source = sourceOf(tool, project.config);
    if (!source) return [];
    const access = accessOf(source, args, project);
    if (source.kind !== 'http' && tool !== API_CALL) return [{ tool, access, caller }];
    const { method, url, query, headers } = objectOf(args);
    const target = stringifyJson({ method, url });
    const overridden = OVERRIDES_METHOD.test(stringifyJson({ url, query, headers }));
    const requests = requestsOf(source.kind === 'http' ? { credentialId: source.connection } : args, project.config);
    return requests.map((request) => ({ ...request, target, access: overridden ? 'write' : access, caller }));
  });
}

export const callsOfStep = ({ step, settings }: Step, project: Project): Call[] =>
  callsOf(step?.type, settings, project);

export function writesOf(outline: Outline, project: Project): Write[] {
  return outline.steps.flatMap((step) =>
    callsOfStep(step, project)
      .filter(({ access }) => access !== 'read')
      .map((call) => ({ ...call, step, freedom: freedomUnder(call, policiesOf(outline), project) })),
  );
}

/** What a subagent calls, however deep. It goes by its own policies, not by its parent's. */
export function callsInside(tool: string, project: Project): (Call & { freedom: number })[] {
  const seen = new Set([tool]);
  const found: (Call & { freedom: number })[] = [];
  for (const name of seen) {
    const agent = name.startsWith(SUBAGENT_PREFIX) && project.childOf(name.slice(SUBAGENT_PREFIX.length))?.agent;
    if (!agent) continue;
    for (const call of [...allNodes(agent)].flatMap(([, { type, settings }]) => callsOf(type, settings, project))) {
      found.push({ ...call, freedom: freedomUnder(call, agent.writePolicy, project) });
      seen.add(call.tool);
    }
  }
  return found;
}
