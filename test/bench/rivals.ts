// What the same job would be billed elsewhere. docs/cost.md states each assumption.
import { gbSeconds } from '../../cli/cost/meter.ts';
import { ASSUMED_MS, priceOf } from '../../cli/cost/prices.ts';
import { isPure } from '../../shared/compiler/plan.ts';
import { allNodes } from '../../shared/definition/agent.ts';
import { effectPlace } from '../../shared/runs/entries.ts';
import { runPartition } from '../../shared/runs/run.ts';
import { listSteps, scanEffects } from '../../shared/runs/step-list.ts';
import { stringifyJson } from '../../shared/values/json.ts';
import { ASKED_PREFIX } from '../../shared/waits/wait.ts';
import { readBundle } from '../../shared/workspace/bundles.ts';
import { readAll } from '../../shared/workspace/records.ts';

const DURABLE = { operation: 8e-6, gbWritten: 0.25, gbMonthKept: 0.15, monthsKept: (90 * 24) / 730 };
const WAITING_STEPS = ['approval', 'ask'];

const bytesOf = (packed) => (packed ? (packed.bytes ?? Buffer.byteLength(stringifyJson(packed.value))) : 0);
const sum = (items, measure) => items.reduce((total, item) => total + measure(item), 0);

async function stepsOf(backend, run) {
  const steps = [];
  let cursor;
  do {
    const page = await listSteps(backend, run, cursor);
    steps.push(...page.items);
    cursor = page.cursor;
  } while (cursor);
  return steps;
}

/** What a run did, in terms that any orchestrator has. A model step counts as its turns and their calls. */
export async function jobOf(backend, run) {
  const nodes = new Map(allNodes((await readBundle(backend, run.organization, run.release)).agent));
  const effects = [];
  for await (const { key, value } of scanEffects(backend, run)) effects.push({ ...value, ...effectPlace(key) });
  const turns = effects.filter(({ kind }) => kind === 'turn');
  const calls = effects.filter(({ kind, name }) => kind === 'call' && name.includes('turn['));
  const modelled = new Set(turns.map(({ path }) => path));
  const steps = (await stepsOf(backend, run)).filter(
    ({ path, type }) => !modelled.has(path) && !WAITING_STEPS.includes(type),
  );
  const containers = steps.filter(({ node }) => nodes.get(node).scopes);
  const pure = steps.filter(({ node }) => isPure(nodes.get(node)));
  const working = steps.filter((step) => !containers.includes(step) && !pure.includes(step));
  const items = new Set(steps.flatMap(({ path }) => /^.*\[\d+\]/.exec(path) ?? []));
  const waits = await readAll(backend.table, { pk: runPartition(run), prefix: ASKED_PREFIX });
  const results = [...working.map((s) => s.output), ...turns.map((t) => t.turn), ...calls.map((c) => c.result)];
  return {
    tasks: results.length,
    pure: pure.length,
    containers: containers.length,
    items: items.size,
    /** Turns after which the job must choose between tools and the end. */
    loopTurns: calls.length > 0 ? turns.length : 0,
    calls: calls.length,
    waits: waits.length,
    bytes: sum([run.trigger, run.output, ...results], bytesOf),
  };
}

/** They are started and answered over HTTP as Stepwell is, send the same mail, and run scripts with no sandbox. */
function commonTo({ httpRequests, mails, sandboxInvocations }, invocations, ms) {
  const all = httpRequests + invocations;
  const requests = (httpRequests + mails) * ASSUMED_MS.otherRequest;
  const working = all * ASSUMED_MS.invocation + requests + sandboxInvocations * ASSUMED_MS.script + ms;
  return { httpRequests, mails, invocations: all, workingGbSeconds: gbSeconds(working) };
}

/** `bare` takes a turn, its tools and the choice that follows as one state. */
export function plainMachine(job, counted, { bare = false } = {}) {
  const invocations = job.tasks + job.waits - (bare ? job.calls : 0);
  const transitions = 2 + invocations + job.pure + job.containers + (bare ? 0 : job.loopTurns);
  return priceOf({ ...commonTo(counted, invocations, 0), transitions });
}

/** `flat` leaves out the child context of each item. */
export function durableFunction(job, counted, { flat = false } = {}) {
  const operations = 1 + job.tasks + job.containers + (flat ? 0 : job.items) + 3 * job.waits;
  const stored = (job.bytes / 2 ** 30) * (DURABLE.gbWritten + DURABLE.monthsKept * DURABLE.gbMonthKept);
  const checkpointsMs = (job.tasks + job.waits) * ASSUMED_MS.tableWrite;
  return operations * DURABLE.operation + stored + priceOf(commonTo(counted, 1 + job.waits, checkpointsMs));
}
