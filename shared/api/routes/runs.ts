import { z } from 'zod';
import { cancelRun } from '../../runs/end.ts';
import type { StepEntry } from '../../runs/entries.ts';
import { listRuns, RUN_STATUSES, type Run, readRun } from '../../runs/run.ts';
import { findStep, listEffects } from '../../runs/step-list.ts';
import { refuseOthersUploads } from '../../runs/uploads.ts';
import { watchRun } from '../../runs/watch-run.ts';
import { anyValue, slug } from '../../steps/fields.ts';
import { startManually } from '../../triggers/start-agent.ts';
import { Refusal } from '../../values/errors.ts';
import type { JsonObject } from '../../values/json.ts';
import { keepWithinLimit, reachesAgent } from '../agent-limit.ts';
import { authorOf } from '../auth.ts';
import { valueResponse } from '../downloads.ts';
import { presentEffects } from '../present-effects.ts';
import { inputOf, presentRun, presentStepDetail, presentSummary } from '../present-run.ts';
import { type Call, pageOf, paging, type Route, rawAnswer, route, since } from '../route.ts';
import { MAX_CARRIED_BYTES, runSummaryView, runView, stepDetailView } from '../views.ts';

/** API Gateway gives up at 30. */
const MAX_WAIT_SECONDS = 25;

/** Reads the run, and under `Prefer: wait=N` goes on reading until it stops running or that time is up. */
async function awaitRun({ backend, organization, header }: Call<unknown, unknown>, id: string): Promise<Run> {
  const seconds = Number(/\bwait\s*=\s*"?(\d+(?:\.\d+)?)/i.exec(header('prefer') ?? '')?.[1] ?? 0);
  const ms = Math.min(seconds, MAX_WAIT_SECONDS) * 1000;
  return watchRun(backend, { organization, id }, ms, ({ status }) => status === 'running');
}

async function readStep({ backend, organization, param }: Call<unknown, unknown>): Promise<StepEntry> {
  const run = await readRun(backend, { organization, id: param('id') });
  const entry = await findStep(backend, run, param('path'));
  if (!entry)
    throw new Refusal(
      'not_found',
      `This run has no finished step "${param('path')}". Read the run for its steps' paths.`,
    );
  return entry;
}

export const runRoutes: Route[] = [
  route({
    method: 'post',
    path: '/v1/agents/{agent}/runs',
    summary: 'Start a run. It honours `Idempotency-Key` and `Prefer: wait=N`.',
    access: 'operator',
    tie: 'agent',
    body: z.strictObject({ input: anyValue.optional(), version: z.int().min(1).optional() }),
    answer: runView,
    status: ({ endedAt }) => (endedAt ? 200 : 202),
    async handle(call) {
      const { backend, organization, email: member, param, header } = call;
      const { input = {}, version } = call.body;
      if (call.onlyAgent !== undefined) await refuseOthersUploads(backend, organization, call.onlyAgent, input);
      const start = { organization, agent: param('agent'), version, input, member };
      const { runId } = await startManually(backend, { ...start, idempotencyKey: header('idempotency-key') });
      return presentRun(backend, await awaitRun(call, runId));
    },
  }),
  route({
    method: 'get',
    path: '/v1/runs',
    summary: 'List runs, newest first.',
    access: 'viewer',
    tie: 'handler',
    query: z.object({
      agent: slug.optional(),
      status: z.enum(RUN_STATUSES).optional(),
      error: z.string().optional().describe('The code of its error.'),
      since: since.describe('Only runs that began then or later.').optional(),
      ...paging,
    }),
    answer: pageOf(runSummaryView),
    async handle(call) {
      const { backend, organization, query, onlyAgent } = call;
      const agent = query.agent ?? onlyAgent;
      if (!reachesAgent(call, agent ?? '')) return { items: [], cursor: null };
      const { items, cursor = null } = await listRuns(backend, organization, { ...query, agent });
      return { items: (await keepWithinLimit(call, items)).map(presentSummary), cursor };
    },
  }),
  route({
    method: 'get',
    path: '/v1/runs/{id}',
    summary: 'Read a run, with a page of its steps. It honours `Prefer: wait=N`.',
    access: 'viewer',
    tie: 'run',
    query: z.object({ cursor: paging.cursor }),
    answer: runView,
    handle: async (call) => presentRun(call.backend, await awaitRun(call, call.param('id')), call.query.cursor),
  }),
  route({
    method: 'get',
    path: '/v1/runs/{id}/steps/{path}',
    summary: 'Read one finished step, with its input.',
    access: 'viewer',
    tie: 'run',
    query: z.object({
      inline: z.coerce
        .number()
        .int()
        .min(0)
        .max(MAX_CARRIED_BYTES)
        .optional()
        .describe('Leave out an input or output of more bytes. Up to 8 KB are always given.'),
    }),
    answer: stepDetailView,
    handle: async (call) => presentStepDetail(call.backend, await readStep(call), call.query.inline),
  }),
  route({
    method: 'get',
    path: '/v1/runs/{id}/steps/{path}/input',
    summary: "Read a step's input, however large.",
    access: 'viewer',
    tie: 'run',
    answer: rawAnswer,
    handle: async (call) => valueResponse(call.backend, inputOf(await readStep(call))),
  }),
  route({
    method: 'get',
    path: '/v1/runs/{id}/steps/{path}/transcript',
    summary: "List a step's model turns and tool calls so far, in order.",
    access: 'viewer',
    tie: 'run',
    query: z.object(paging),
    answer: pageOf(anyValue),
    async handle({ backend, organization, param, query }) {
      const run = await readRun(backend, { organization, id: param('id') });
      const { items, cursor = null } = await listEffects<JsonObject>(backend, run, param('path'), query);
      return {
        items: await presentEffects(
          backend,
          items.map(({ value }) => value),
        ),
        cursor,
      };
    },
  }),
  route({
    method: 'get',
    path: '/v1/runs/{id}/steps/{path}/output',
    summary: "Read a step's output, however large.",
    access: 'viewer',
    tie: 'run',
    answer: rawAnswer,
    async handle(call) {
      const entry = await readStep(call);
      if (entry.status === 'failed')
        throw new Refusal('conflict', 'This step failed, so it has no output. Read the step for its error.');
      return valueResponse(call.backend, entry.output);
    },
  }),
  route({
    method: 'get',
    path: '/v1/runs/{id}/output',
    summary: "Read a completed run's output, however large.",
    access: 'viewer',
    tie: 'run',
    answer: rawAnswer,
    async handle({ backend, organization, param }) {
      const { output, status } = await readRun(backend, { organization, id: param('id') });
      if (!output) throw new Refusal('conflict', `Only a completed run has an output, and this one is ${status}.`);
      return valueResponse(backend, output);
    },
  }),
  route({
    method: 'post',
    path: '/v1/runs/{id}/retry',
    summary: "Continue a failed or cancelled run on the agent's current definition. It honours `Prefer: wait=N`.",
    access: 'operator',
    tie: 'run',
    body: z.strictObject({
      from: z
        .string()
        .min(1)
        .max(400)
        .optional()
        .describe('A step to do again, with what follows it. Writes are not sent again.'),
    }),
    answer: runView,
    async handle(call) {
      const { backend, organization, param, body, email: by } = call;
      const { retryRun } = await import('../../worker/retry/retry.ts');
      await retryRun(backend, { organization, id: param('id') }, { from: body.from, by, author: authorOf(call) });
      return presentRun(backend, await awaitRun(call, param('id')));
    },
  }),
  route({
    method: 'post',
    path: '/v1/runs/{id}/cancel',
    summary: 'Cancel a run and close its open links. A write that has been sent is not undone.',
    access: 'operator',
    tie: 'run',
    answer: runView,
    handle: async (call) => {
      const run = { organization: call.organization, id: call.param('id') };
      return presentRun(call.backend, await cancelRun(call.backend, run, authorOf(call)));
    },
  }),
];
