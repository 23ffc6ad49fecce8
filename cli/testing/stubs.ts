import type { PreparedRequest } from '../../shared/connectors/http/request.ts';
import type { Config } from '../../shared/definition/config.ts';
import type { Stub, StubOutcome } from '../../shared/definition/test-case.ts';
import { type Access, mcpAccess, sourceOf } from '../../shared/definition/tools.ts';
import { WORKSPACE_PREFIX } from '../../shared/definition/workspace-tools.ts';
import { SUBAGENT_PREFIX } from '../../shared/steps/delegate.ts';
import { sentAs } from '../../shared/tools/api-call.ts';
import { judge } from '../../shared/tools/http-attempt.ts';
import type { Attempt, Tool, ToolPlace } from '../../shared/tools/tool.ts';
import { unanswered } from '../../shared/tools/workspace/define.ts';
import { StepError } from '../../shared/values/errors.ts';
import { type Json, type JsonObject, stringifyJson } from '../../shared/values/json.ts';
import { matches, shown } from './pattern.ts';
import { namesOf, type StepNames } from './step-names.ts';

/** `tools` has the name that a write policy uses, then the one that it was called by. */
export interface SeenCall {
  names: StepNames;
  tools: string[];
  args: JsonObject;
}

/** A case speaks of a call's arguments, which its prepared request may no longer hold. */
type Wrapped = { request: Json; args: JsonObject; access: Access; policyName: string };

const LOST = 'The test case lost the response.';
const FILE_TOOLS = ['load_file', 'analyze_dataset', 'create_file', 'update_file'].map(
  (name) => WORKSPACE_PREFIX + name,
);

/** These touch nothing but the run itself. */
export const staysInRun = (tool: string): boolean =>
  tool === 'code_execution' || tool.startsWith(SUBAGENT_PREFIX) || FILE_TOOLS.includes(tool);

/** Whatever is not named here is never run, so a new tool is offline in tests from its first day. */
const needsNoStub = (tool: string, access: Access): boolean =>
  staysInRun(tool) || tool === 'knowledge_search' || (tool.startsWith(WORKSPACE_PREFIX) && access === 'read');

export const isHttp = (tool: string): boolean => /(^|\.)api_call$/.test(tool);

export const describeCall = ({ names, tools, args }: SeenCall): string =>
  `${tools[0]} at ${names[0]} with ${shown(args)}`;

const describeStub = ({ tool, node, args }: Stub): string =>
  [tool, node && `at ${node}`, args !== undefined && `with ${shown(args)}`].filter(Boolean).join(' ');

export const fits = ({ tool, node, args }: Pick<Stub, 'tool' | 'node' | 'args'>, call: SeenCall): boolean =>
  (tool === undefined || call.tools.includes(tool)) &&
  (node === undefined || call.names.includes(node)) &&
  (args === undefined || matches(args, call.args));

/** Answers tool calls from a case's stubs, and notes the writes. */
export class Stubs {
  readonly writes: SeenCall[] = [];
  readonly #used: Map<Stub, number>;
  /** By run and request, what a look-up shows. */
  readonly #lookUps = new Map<string, StubOutcome['lookUp']>();
  readonly #config: Config;
  readonly #fail: (problem: string) => StepError;

  constructor(stubs: Stub[], config: Config, fail: (problem: string) => StepError) {
    this.#used = new Map(stubs.map((stub) => [stub, 0]));
    this.#config = config;
    this.#fail = fail;
  }

  standIn(real: Tool): Tool<Wrapped> {
    const { name, resultOfHappened } = real;
    return {
      name,
      resultOfHappened,
      declare: async (place) => {
        const access = this.#mcpAccess(place, name);
        return access ? { name, description: name, parameters: { type: 'object' }, access } : real.declare(place);
      },
      prepare: async (place, args) => {
        const prepared = await real.prepare(place, args);
        const access = this.#mcpAccess(place, name) ?? prepared.access;
        return {
          ...prepared,
          access,
          request: { request: prepared.request, args, access, policyName: prepared.policyName },
        };
      },
      ready: (place, wrapped) => this.#ready(place, real, wrapped),
      ...(real.lookUp && { lookUp: async (place, wrapped) => this.#lookUp(place, real, wrapped) }),
    };
  }

  /** How many calls the stubs have answered. */
  get answered(): number {
    return [...this.#used.values()].reduce((total, used) => total + used, 0);
  }

  unused(): string[] {
    return [...this.#used].flatMap(([stub, used]) => {
      if (used >= (stub.calls?.length ?? 1)) return [];
      return `Unused stub: ${describeStub(stub)}${used > 0 ? ` (${used} of its ${stub.calls?.length} calls came)` : ''}`;
    });
  }

  /** Undefined for other tools. The server is not there to be asked. */
  #mcpAccess({ run, path }: ToolPlace, name: string): Access | undefined {
    const source = sourceOf(name, this.#config);
    if (source?.kind !== 'mcp') return undefined;
    const connection = this.#config.connections?.[source.connection];
    const call = { names: namesOf(run, path), tools: [name], args: {} };
    const hint = [...this.#used.keys()].some(({ tool, node, readOnly }) => readOnly && fits({ tool, node }, call));
    return connection?.type === 'mcp' ? mcpAccess(connection, source.action, hint) : undefined;
  }

  /** A stub that names only a node leaves alone what needs none, such as a script that the node's model runs. */
  #stubsFor(call: SeenCall, optional: boolean): Stub[] {
    const fitting = [...this.#used.keys()].filter((stub) => fits(stub, call) && !(optional && !stub.tool));
    const exact = fitting.filter(({ node }) => node === call.names[0]);
    return [...exact, ...fitting];
  }

  #take(stubs: Stub[]): StubOutcome | undefined {
    for (const stub of stubs) {
      const used = this.#used.get(stub) ?? 0;
      const outcome = stub.calls ? stub.calls[used] : stub;
      if (!outcome) continue;
      this.#used.set(stub, used + 1);
      return outcome;
    }
    return undefined;
  }

  async #ready(
    place: ToolPlace,
    real: Tool,
    { request, args, access, policyName }: Wrapped,
  ): ReturnType<Tool['ready']> {
    const call: SeenCall = { names: namesOf(place.run, place.path), tools: [policyName, real.name], args };
    const optional = needsNoStub(real.name, access);
    const stubs = this.#stubsFor(call, optional);
    if (optional && stubs.length === 0) return real.ready(place, request);
    return async () => {
      const outcome = this.#take(stubs);
      if (!outcome) {
        const advice = stubs.length > 0 ? 'Its stub has no `calls` left.' : 'Add it to `tools`.';
        const problem = `Unstubbed ${access === 'read' ? 'read' : 'write'}: ${describeCall(call)}. ${advice}`;
        return { outcome: 'failed', error: this.#fail(problem) };
      }
      if (access !== 'read') this.writes.push(call);
      if (outcome.lookUp) this.#lookUps.set(lookUpKey(place, args), outcome.lookUp);
      return this.#attempt(place, real, request, outcome);
    };
  }

  #attempt({ backend }: ToolPlace, tool: Tool, request: Json, outcome: StubOutcome): Attempt {
    const { result = null, status, body = null, headers = {}, error, lost } = outcome;
    if (lost) return unanswered('connection_lost', LOST);
    if (error !== undefined) {
      const { code, message, details } =
        typeof error === 'string' ? { code: 'tool_error', message: error, details: undefined } : error;
      return { outcome: 'failed', error: new StepError(code, message, details) };
    }
    if (isHttp(tool.name)) {
      const named = Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));
      const response = { status: status ?? 200, headers: named, body: status ? body : result };
      return judge({ outcome: 'answered', response }, sentAs(request as PreparedRequest), backend.clock.now());
    }
    if (status === undefined) return { outcome: 'done', result };
    return {
      outcome: 'failed',
      error: this.#fail(`${tool.name} is no HTTP call. Stub it with \`result\` or \`error\`.`),
    };
  }

  #lookUp(place: ToolPlace, tool: Tool, { args }: Wrapped): { result: Json } | 'absent' | undefined {
    const http = isHttp(tool.name);
    const seen = http && args.lookUp === undefined ? undefined : this.#lookUps.get(lookUpKey(place, args));
    if (typeof seen !== 'object') return seen;
    return { result: http ? { status: 200, headers: {}, body: seen.found } : seen.found };
  }
}

const lookUpKey = ({ run, path }: ToolPlace, args: JsonObject): string => stringifyJson([run.id, path, args]);
