import { z } from 'zod';
import { CHILD_PREFIX, type ChildRecord } from '../../runs/children.ts';
import { RUN_STATUSES, type Run, readRun, runKey, runPartition } from '../../runs/run.ts';
import { anyValue } from '../../steps/fields.ts';
import { type FormField, fieldList } from '../../values/form/fields.ts';
import type { Json } from '../../values/json.ts';
import { currentRelease, readAgent } from '../../workspace/agents.ts';
import { readBundle } from '../../workspace/bundles.ts';
import { readMany, readPage } from '../../workspace/records.ts';
import { valueResponse } from '../downloads.ts';
import { agentInputView, childView, itemsView, outlineView } from '../outline/views.ts';
import { presentSummary } from '../present-run.ts';
import { type Call, pageOf, paging, type Route, rawAnswer, route } from '../route.ts';

const runOf = ({ backend, organization, param }: Call<unknown, unknown>): Promise<Run> =>
  readRun(backend, { organization, id: param('id') });

const onRun = { method: 'get', access: 'viewer', tie: 'run' } as const;

/** A run in parts, so that a reader of a long one fetches only what they look at. */
export const runPartRoutes: Route[] = [
  route({
    ...onRun,
    path: '/v1/runs/{id}/outline',
    summary: "Read a run's top-level steps, the unfinished one too, with no values. It is as quick for a long run.",
    query: z.object({
      at: z.string().max(400).optional().describe('Such as `bills[3]`: the item whose steps to give in `inside`.'),
    }),
    answer: outlineView,
    async handle(call) {
      const { presentOutline } = await import('../outline/outline.ts');
      return presentOutline(call.backend, await runOf(call), call.query.at);
    },
  }),
  route({
    ...onRun,
    path: '/v1/runs/{id}/steps/{path}/items',
    summary: "List a container's items, rounds or branches, each with its steps.",
    query: z.object({
      cursor: z.coerce.number().int().min(0).max(100_000).default(0).describe('The index to begin at.'),
      limit: z.coerce.number().int().min(1).max(50).default(20),
      status: z.enum(RUN_STATUSES).optional().describe('A page may then be empty and still have a cursor.'),
    }),
    answer: itemsView,
    async handle(call) {
      const { presentItems } = await import('../outline/outline.ts');
      return presentItems(call.backend, await runOf(call), call.param('path'), call.query);
    },
  }),
  route({
    ...onRun,
    path: '/v1/runs/{id}/definition',
    summary: 'Read the agent as this run has it.',
    answer: anyValue,
    async handle(call) {
      const { agent } = await readBundle(call.backend, call.organization, (await runOf(call)).release);
      return agent as unknown as Json;
    },
  }),
  route({
    ...onRun,
    path: '/v1/runs/{id}/trigger',
    summary: "Read what started a run: the trigger's `type`, `input`, `actor` and `headers`.",
    answer: rawAnswer,
    handle: async (call) => valueResponse(call.backend, (await runOf(call)).trigger),
  }),
  route({
    ...onRun,
    path: '/v1/runs/{id}/children',
    summary: 'List the runs that a run started, in no order.',
    query: z.object(paging),
    answer: pageOf(childView),
    async handle(call) {
      const { backend, organization, query } = call;
      const pk = runPartition(await runOf(call));
      const after = query.cursor && CHILD_PREFIX + query.cursor;
      const page = await readPage<ChildRecord>(backend.table, { pk, prefix: CHILD_PREFIX, after, limit: query.limit });
      const runs = await readMany<Run>(
        backend.table,
        page.items.map(({ value }) => runKey({ organization, id: value.run })),
      );
      return {
        items: page.items.flatMap(({ value: { path } }, at) =>
          runs[at] ? { ...presentSummary(runs[at].value), path } : [],
        ),
        cursor: page.cursor?.slice(CHILD_PREFIX.length) ?? null,
      };
    },
  }),
  route({
    method: 'get',
    path: '/v1/agents/{agent}/input',
    summary: 'Read what a new run of an agent takes as its input.',
    access: 'viewer',
    tie: 'agent',
    answer: agentInputView,
    async handle({ backend, organization, param }) {
      const { hash } = currentRelease(await readAgent(backend, organization, param('agent')));
      const { trigger } = (await readBundle(backend, organization, hash)).agent;
      return {
        trigger: trigger.type,
        schema: trigger.type === 'manual' ? trigger.schema : undefined,
        fields: trigger.type === 'form' ? fieldList<FormField>(trigger.fields) : undefined,
      };
    },
  }),
];
