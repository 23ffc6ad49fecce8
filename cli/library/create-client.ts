import type { ListedAgentView } from '../../shared/api/agent-views.ts';
import type {
  AgentDetailView,
  AgentView,
  RunSummaryView,
  RunView,
  StepDetailView,
  StepView,
  WaitView,
} from '../../shared/api/views.ts';
import { type Json, type JsonObject, parseJson } from '../../shared/values/json.ts';
import { route } from '../clients/client.ts';
import { type Requests, requestsTo } from './requests.ts';

export interface ClientOptions {
  url: string;
  /** Undefined is refused at once, so a variable of the environment can be passed as it is. */
  apiKey: string | undefined;
}

/** How long the answer may be held back while the run is running, 25 at most. */
type Patience = { waitSeconds?: number };
/** The answer is refused if the wait's data no longer has this `dataHash`. */
type Remarks = { comment?: string; dataHash?: string };
type Filter<Name extends string> = { [Key in Name]?: string } & { /** The size of a page. */ limit?: number };

interface Runs {
  start(
    agent: string,
    input?: Json,
    options?: Patience & { version?: number; idempotencyKey?: string },
  ): Promise<RunView>;
  get(id: string, options?: Patience): Promise<RunView>;
  list(filter?: Filter<'agent' | 'error' | 'since'> & { status?: RunView['status'] }): AsyncIterable<RunSummaryView>;
  /** All of them, where a run's own `steps` is one page. */
  steps(id: string): AsyncIterable<StepView>;
  step(id: string, path: string): Promise<StepDetailView>;
  /** That of a completed run, however large. */
  output(id: string): Promise<Json>;
  file(id: string, fileId: string): Promise<Uint8Array>;
  retry(id: string, options?: Patience & { from?: string }): Promise<RunView>;
  cancel(id: string): Promise<RunView>;
}

interface Waits {
  list(filter?: Filter<'run'> & { mine?: boolean }): AsyncIterable<WaitView>;
  get(id: string): Promise<WaitView>;
  approve(id: string, options?: Remarks & { edits?: JsonObject }): Promise<WaitView>;
  reject(id: string, options?: Remarks): Promise<WaitView>;
  answer(id: string, answer: Json): Promise<WaitView>;
  resolve(
    id: string,
    outcome: Remarks & { decision: 'happened' | 'resend' | 'fail'; result?: Json },
  ): Promise<WaitView>;
  reassign(id: string, change: { to: string; from?: string }): Promise<WaitView>;
}

interface Agents {
  list(): AsyncIterable<ListedAgentView>;
  get(name: string): Promise<AgentDetailView>;
  promote(name: string, version: number): Promise<AgentView>;
  rollback(name: string, version: number): Promise<AgentView>;
  pause(name: string): Promise<AgentView>;
  resume(name: string): Promise<AgentView>;
}

/** `call`, `each` and `download` reach every other route. */
export interface StepwellClient extends Requests {
  runs: Runs;
  waits: Waits;
  agents: Agents;
}

const runs = ({ call, each, download }: Requests): Runs => ({
  start: (agent, input, { version, ...options } = {}) =>
    call('POST', route`/v1/agents/${agent}/runs`, { ...options, body: { input, version } }),
  get: (id, options) => call('GET', route`/v1/runs/${id}`, options),
  list: (filter) => each('/v1/runs', filter),
  async *steps(id) {
    let cursor: string | undefined;
    do {
      const page = await call<RunView>('GET', route`/v1/runs/${id}`, { query: { cursor } });
      yield* page.steps;
      cursor = page.stepsCursor ?? undefined;
    } while (cursor);
  },
  step: (id, path) => call('GET', route`/v1/runs/${id}/steps/${path}`),
  output: async (id) => parseJson(new TextDecoder().decode(await download(route`/v1/runs/${id}/output`))),
  file: (id, fileId) => download(route`/v1/runs/${id}/files/${fileId}`),
  retry: (id, { from, waitSeconds } = {}) => call('POST', route`/v1/runs/${id}/retry`, { body: { from }, waitSeconds }),
  cancel: (id) => call('POST', route`/v1/runs/${id}/cancel`),
});

function waits({ call, each }: Requests): Waits {
  const post = (verb: string, id: string, body: object = {}): Promise<WaitView> =>
    call('POST', route`/v1/waits/${id}/${verb}`, { body });
  return {
    list: ({ mine, ...filter } = {}) => each('/v1/waits', { ...filter, mine: mine?.toString() }),
    get: (id) => call('GET', route`/v1/waits/${id}`),
    approve: (id, options) => post('approve', id, options),
    reject: (id, options) => post('reject', id, options),
    answer: (id, answer) => post('answer', id, { answer }),
    resolve: (id, outcome) => post('resolve', id, outcome),
    reassign: (id, change) => post('reassign', id, change),
  };
}

function agents({ call, each }: Requests): Agents {
  const post = (verb: string, name: string, body?: object): Promise<AgentView> =>
    call('POST', route`/v1/agents/${name}/${verb}`, { body });
  return {
    list: () => each('/v1/agents'),
    get: (name) => call('GET', route`/v1/agents/${name}`),
    promote: (name, version) => post('promote', name, { version }),
    rollback: (name, version) => post('rollback', name, { version }),
    pause: (name) => post('pause', name),
    resume: (name) => post('resume', name),
  };
}

export function createClient({ url, apiKey }: ClientOptions): StepwellClient {
  const requests = requestsTo(url, apiKey);
  return { ...requests, runs: runs(requests), waits: waits(requests), agents: agents(requests) };
}
