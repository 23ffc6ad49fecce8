import { z } from 'zod';
import { RUN_STATUSES } from '../runs/run.ts';
import { anyValue } from '../steps/fields.ts';
import { FIELD_TYPES } from '../values/form/fields.ts';
import { ROLES } from '../values/members.ts';

/** What a Lambda's 6 MB hold as base64, with room for what goes around it. */
export const MAX_CARRIED_BYTES = 4 * 1024 * 1024;

const time = z.iso.datetime();
const version = z.union([z.int(), z.literal('draft')]);
const usage = z
  .object({
    modelCalls: z.int(),
    inputTokens: z.int(),
    outputTokens: z.int(),
    cacheReadTokens: z.int(),
    cacheWriteTokens: z.int(),
    costUsd: z.number().describe('Absent if the cost of any call is unknown.'),
  })
  .partial();

export const isoTime = (instant: number): string => new Date(instant).toISOString();

export const fileView = z.object({ id: z.string(), name: z.string(), type: z.string(), size: z.int() });

export const uploadView = z.object({
  file: fileView.nullable(),
  url: z.string().nullable().describe('PUT the bytes here, without the key. Null where POST /v1/files takes any size.'),
});
export type UploadView = z.output<typeof uploadView>;

export const stepView = z.object({
  node: z.string(),
  path: z.string(),
  type: z.string(),
  status: z.enum(['completed', 'failed', 'waiting']),
  exit: z.string().nullable(),
  output: anyValue,
  outputBytes: z.int().optional().describe('Set where `output` is too large for this page. Fetch its `/output`.'),
  error: z.object({ code: z.string(), message: z.string() }).optional(),
  startedAt: time,
  endedAt: time.nullable(),
  model: z.string().optional(),
  usage: usage.optional(),
  scripted: z.literal(true).optional().describe('The reply came from a `scripted` connection.'),
  replied: z.literal(true).optional().describe('Its `replyText` went to the user.'),
  logs: z.array(z.string()).optional(),
  files: z.array(fileView).optional().describe('What its script wrote.'),
  script: z.string().optional().describe('The script that a model wrote.'),
  flag: z.string().optional().describe('Why a guardrail did not pass.'),
  repeatOf: z.string().optional().describe('The run that had already sent this write, under its `idempotencyKey`.'),
  childRuns: z.array(z.string()).optional(),
});
export type StepView = z.output<typeof stepView>;

export const stepDetailView = stepView.extend({
  input: anyValue,
  errorDetails: anyValue.optional().describe('Such as the answer that failed it. Left out if larger than `inline`.'),
  inputBytes: z.int().optional().describe('Set where `input` is larger than `inline`. Fetch its `/input`.'),
});
export type StepDetailView = z.output<typeof stepDetailView>;

export const fieldView = z.object({
  name: z.string(),
  type: z.enum(FIELD_TYPES),
  label: z.string(),
  required: z.boolean(),
  options: z.array(z.union([z.string(), z.number()])).optional(),
  whole: z.literal(true).optional(),
});

const historyView = z.object({
  event: z.enum([
    'opened',
    'mailed',
    'viewed',
    'signed_in',
    'edited',
    'voted',
    'reassigned',
    'reminded',
    'refused',
    'truncated',
    'closed',
  ]),
  at: time,
  by: z.string().optional(),
  via: z.enum(['link', 'api', 'console', 'host']).optional(),
  dataHash: z.string().optional(),
  approvers: z.array(z.string()).optional(),
  from: z.string().optional(),
  to: z.string().optional(),
  before: anyValue.optional(),
  after: anyValue.optional(),
  decision: z.string().optional(),
  comment: z.string().nullable().optional(),
  attempt: z.string().optional().describe('What was refused.'),
  reason: z.string().optional(),
  outcome: z.string().optional(),
});

export const waitView = z.object({
  id: z.string(),
  kind: z.enum(['approval', 'question', 'unknown_write']),
  path: z.string(),
  runId: z.string(),
  rootRunId: z.string().describe('The run that was triggered, where `runId` is a child of it.'),
  agent: z.string(),
  status: z.string().describe('`open`, or how it closed.'),
  description: z.string(),
  data: anyValue,
  dataBytes: z.int().optional().describe('Set where `data` is too large for a list. Fetch the wait itself.'),
  dataHash: z.string(),
  editable: z.array(z.string()),
  fields: z.array(fieldView).optional().describe('Of a question. Without them its answer is text.'),
  answer: anyValue.optional().describe('Of a question that has been answered.'),
  approvers: z.array(z.string()).describe('Who is asked.'),
  quorum: z.int(),
  votes: z.array(z.object({ by: z.string(), decision: z.string(), comment: z.string().nullable(), at: time })),
  requireSignIn: z.boolean(),
  history: z.array(historyView).optional().describe('Oldest first. Lists leave it out.'),
  may: z
    .object({
      decide: z.boolean().describe('Approve, reject, answer or resolve, as its kind allows.'),
      whyNot: z.string().optional(),
      reassign: z.array(z.string()).describe('Whose places they may hand over.'),
    })
    .optional()
    .describe('What the caller may do now, if they are a named person. Lists leave it out.'),
  openedAt: time,
  expiresAt: time.nullable(),
});
export type WaitView = z.output<typeof waitView>;

export const waitProgressView = waitView
  .pick({ status: true, dataHash: true, approvers: true, votes: true, may: true })
  .extend({ history: z.array(historyView.omit({ before: true, after: true })) });
export type WaitProgressView = z.output<typeof waitProgressView>;

export const runSummaryView = z.object({
  id: z.string(),
  agent: z.string(),
  version,
  status: z.enum(RUN_STATUSES),
  parentRunId: z.string().optional(),
  error: z.object({ code: z.string(), message: z.string(), node: z.string().nullable() }).nullable(),
  createdAt: time,
  endedAt: time.nullable(),
});
export type RunSummaryView = z.output<typeof runSummaryView>;

export const runView = runSummaryView.extend({
  release: z.string().describe('The hash of what it runs.'),
  output: anyValue,
  outputBytes: z.int().optional().describe('Set where `output` is too large for this page. Fetch its `/output`.'),
  steps: z.array(stepView),
  stepsCursor: z.string().nullable().describe('Pass it as `cursor` for the next steps. Null on the last page.'),
  retries: z
    .array(
      z.object({
        at: time,
        by: z.string().optional(),
        from: z.string().optional(),
        version,
        release: z.string(),
        error: anyValue.optional(),
      }),
    )
    .optional()
    .describe('The last 20, each with the release and the error that it left behind.'),
  uncertainWrites: z
    .array(z.object({ path: z.string(), summary: z.string() }))
    .optional()
    .describe('Writes that were under way or unknown when the run ended. They may have taken effect.'),
  waits: z.array(waitView).describe("The open ones, its children's too, at most 200."),
  resumesAt: time.optional().describe('While it waits for a time alone. On the first and the last page.'),
  usage,
});
export type RunView = z.output<typeof runView>;

export const meView = z.object({
  organization: z.string(),
  email: z.string().nullable().describe('Null for a caller who acts as nobody in particular.'),
  role: z.enum(ROLES).nullable(),
  editable: z.boolean().describe('This host serves drafts from files, which the console may change.'),
});
export type MeView = z.output<typeof meView>;

export const keyView = z.object({
  id: z.string(),
  member: z.string(),
  agent: z.string().nullable().describe('The only agent that it reaches.'),
  createdAt: time,
  expiresAt: time.nullable(),
  revokedAt: time.nullable(),
});
export type KeyView = z.output<typeof keyView>;

export const secretView = z.object({ name: z.string(), updatedAt: time });
export type SecretView = z.output<typeof secretView>;

const releaseView = z.object({ version, hash: z.string(), registeredAt: time });

export const agentView = z.object({
  name: z.string(),
  live: z.int().nullable(),
  hasDraft: z.boolean(),
  paused: z.boolean(),
});
export type AgentView = z.output<typeof agentView>;

export const agentDetailView = agentView.extend({ releases: z.array(releaseView) });
export type AgentDetailView = z.output<typeof agentDetailView>;

export interface PageView<Item> {
  items: Item[];
  cursor: string | null;
}
