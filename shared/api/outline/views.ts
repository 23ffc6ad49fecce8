import { z } from 'zod';
import { RUN_STATUSES } from '../../runs/run.ts';
import { anyObject } from '../../steps/fields.ts';
import { FIELD_TYPES } from '../../values/form/fields.ts';
import { pageOf } from '../route.ts';
import { fieldView, runSummaryView, runView, stepView, waitView } from '../views.ts';

const status = z.enum(RUN_STATUSES);

const stepLineView = stepView
  .pick({ node: true, path: true, type: true, exit: true, endedAt: true, usage: true, childRuns: true, error: true })
  .extend({
    status: status.describe('`cancelled` if the run, or a container around it, ended before it did.'),
    startedAt: stepView.shape.startedAt.nullable(),
    resumesAt: runView.shape.resumesAt.describe('Of a `wait` that is not over.'),
    items: z
      .object({
        begun: z.int(),
        count: z.int().optional().describe('Of a `forEach` that has not ended.'),
        shown: z.int().describe('The index of the one whose steps are in `inside`.'),
      })
      .optional()
      .describe("Of a loop in a run's outline."),
  });
export type StepLineView = z.output<typeof stepLineView>;

export const outlineView = runSummaryView.extend({
  ...runView.pick({ release: true, retries: true, uncertainWrites: true, usage: true }).shape,
  parentPath: z.string().optional().describe("The parent's step that started it."),
  startedBy: z.string().optional(),
  inputBytes: z.int().optional().describe('Set where its `/trigger` is large.'),
  outputBytes: z.int().optional().describe('Set where its `/output` is large.'),
  steps: z.array(stepLineView).describe('Those of the top level, the one that has not ended last.'),
  inside: z.array(stepLineView).describe("Those of each container's branches, or of one of its items."),
  waits: z
    .array(waitView.pick({ id: true, kind: true, path: true }))
    .describe("The oldest 100 open ones, its children's too, each with the path of this run's step."),
  moreWaits: z.boolean(),
});
export type OutlineView = z.output<typeof outlineView>;

const itemView = z.object({
  index: z.int(),
  path: z.string().describe('Such as `bills[3]`, or `both.left` for a branch.'),
  label: z.string().optional().describe("The start of a `forEach` item's value, or a branch's name."),
  status: z.enum([...RUN_STATUSES, 'pending']),
  steps: z.array(stepLineView),
});
export type ItemView = z.output<typeof itemView>;

export const itemsView = pageOf(itemView).extend({ count: z.int().describe('How many there are in all, so far.') });
export type ItemsView = z.output<typeof itemsView>;

export const childView = runSummaryView.extend({ path: z.string().describe('The step that started it.') });
export type ChildView = z.output<typeof childView>;

export const agentInputView = z.object({
  trigger: z.string().describe('Its type.'),
  schema: anyObject.optional().describe('Of a manual trigger.'),
  fields: z
    .array(fieldView.extend({ type: z.enum([...FIELD_TYPES, 'file']) }))
    .optional()
    .describe('Of a form.'),
});
export type AgentInputView = z.output<typeof agentInputView>;
