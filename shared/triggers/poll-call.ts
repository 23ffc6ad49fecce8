import { sourceOf } from '../definition/tools.ts';
import { isHttpTool } from '../definition/triggers/poll-check.ts';
import type { Backend } from '../runs/backend.ts';
import { Pause } from '../runs/interruptions.ts';
import { Journal } from '../runs/journal.ts';
import { Pulse } from '../runs/pulse.ts';
import type { Run } from '../runs/run.ts';
import { findTool } from '../tools/catalogue.ts';
import { authorize } from '../tools/gate.ts';
import type { ToolPlace } from '../tools/tool.ts';
import { StepError } from '../values/errors.ts';
import { isJsonObject, type Json, type JsonObject } from '../values/json.ts';
import { schemaFaults } from '../values/schema.ts';
import { render, renderUrl } from '../values/template.ts';
import { readConfig } from '../workspace/settings.ts';
import type { OpenTrigger } from './open.ts';
import type { PollFiles } from './poll-files.ts';

/** A poll is never entered again, so what a tool notes lasts as long as the poll. */
class UnstoredJournal extends Journal {
  override async flush(): Promise<void> {}
}

/** There is no stored run that could be cancelled. */
class SteadyPulse extends Pulse {
  override async check(): Promise<void> {}
}

/** Tools are made for a step of a run. This is one that is never stored. */
function placeOf(backend: Backend, { organization, release, agent, trigger }: OpenTrigger<'poll'>): ToolPlace {
  const run: Run = {
    ...{ organization, id: `poll_${agent.name}`, agent: agent.name, member: trigger.runAs, actor: null },
    ...{ version: release.version, release: release.hash, machine: release.machine, status: 'running' },
    ...{ epoch: 1, execution: 1, wakes: 0, createdAt: backend.clock.now() },
    trigger: { value: { type: 'poll', input: null, actor: null } },
  };
  return {
    ...{ backend, run, bundle: { agent }, node: 'trigger', path: 'trigger', trace: {}, work: { ms: 0 } },
    journal: new UnstoredJournal(backend, run),
    pulse: new SteadyPulse(backend, run),
    deadline: Infinity,
    skills: async () => [],
    sandbox: {
      run: () => Promise.reject(new StepError('authority_denied', 'A poll runs no script. Do that in a step.')),
      close: async () => {},
    },
  };
}

/** A template that gives null is left out, so that the first call carries no cursor or page. */
function renderArgs(args: JsonObject, context: JsonObject): JsonObject {
  return Object.fromEntries(
    Object.entries(args).flatMap(([key, setting]) => {
      const value = isJsonObject(setting) ? renderArgs(setting, context) : render(setting, context);
      return value === null && setting !== null ? [] : [[key, value]];
    }),
  );
}

/** With the time in which a poll may begin a call, it stays under the two minutes that a tick has on AWS. */
const CALL_MS = 65_000;

function inTime<T>({ clock }: Backend, name: string, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const message = `${name} took over ${CALL_MS / 1000} seconds. Ask it for a smaller page.`;
    const cancel = clock.at(clock.now() + CALL_MS, () => reject(new StepError('timeout', message)));
    work.then(resolve, reject).finally(cancel);
  });
}

/** Gives a function that makes one attempt at the poll's call. The next poll is the retry. */
export async function openPollCall(
  backend: Backend,
  opened: OpenTrigger<'poll'>,
  files: PollFiles,
): Promise<(context: JsonObject) => Promise<Json>> {
  const { tool: name, args: written } = opened.trigger;
  const place: ToolPlace = { ...placeOf(backend, opened), holdFile: (content) => files.hold(content) };
  const isHttp = isHttpTool(name, sourceOf(name, await readConfig(backend, opened.organization)));
  const tool = await findTool(place, name);
  const unlessBusy = (error: unknown): never => {
    if (!(error instanceof Pause)) throw error;
    throw new StepError('tool_unavailable', `The server of ${name} is down or busy. \`stepwell tools\` has the cause.`);
  };
  const { parameters } = await tool.declare(place).catch(unlessBusy);
  return async (context) => {
    files.clear();
    const args = renderArgs(written, context);
    if (isHttp && typeof written.url === 'string') args.url = renderUrl(written.url, context);
    const faults = await schemaFaults(parameters, args);
    if (faults.length > 0)
      throw new StepError('invalid_arguments', `The arguments of ${name} are not valid: ${faults.join('; ')}`);
    const prepared = await tool.prepare(place, args);
    if (prepared.access !== 'read')
      throw new StepError(
        'authority_denied',
        `${prepared.summary} was not sent: it is a write, and a poll only reads.`,
      );
    await authorize(place, prepared);
    const sending = tool.ready(place, prepared.request).then((send) => send('', 'poll'), unlessBusy);
    const attempt = await inTime(backend, name, sending);
    const settled = 'otherwise' in attempt ? attempt.otherwise : attempt;
    if (settled.outcome === 'failed') throw settled.error;
    return settled.result;
  };
}
