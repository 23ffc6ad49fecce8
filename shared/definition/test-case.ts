import { z } from 'zod';
import { anyObject, anyValue, duration, slug } from '../steps/fields.ts';
import { address } from '../steps/people.ts';
import { FILE_ID } from '../values/file.ts';
import { instantOf } from '../values/instant.ts';

const text = z.string().min(1);
const oneOrMore = <Schema extends z.ZodType>(schema: Schema) => z.union([schema, z.array(schema)]);
const step = text.describe('A node (`pay`), one occurrence (`bills[3].pay`), or that of a child (`refund/pay`).');
const pattern = anyValue.describe('A map matches if its listed keys do. See also `$exactly`, `$contains` and `$any`.');

const outcomeFields = {
  result: anyValue.optional().describe('What the tool gives. For an HTTP call, the body of a 200.'),
  status: z.int().min(200).max(599).optional().describe('Answers an HTTP call with this status.'),
  body: anyValue.optional().describe('With `status`.'),
  headers: z.record(z.string(), z.string()).optional().describe('With `status`.'),
  error: z
    .union([text, z.strictObject({ code: text, message: text, details: anyObject.optional() })])
    .optional()
    .describe('The call fails, and has had no effect.'),
  lost: z.literal(true).optional().describe('It was sent, and no answer came.'),
  lookUp: z
    .union([z.literal('absent'), z.strictObject({ found: anyValue })])
    .optional()
    .describe('What looking for this write then shows. If left out, it cannot tell.'),
};

const outcome = z.strictObject(outcomeFields);
export type StubOutcome = z.output<typeof outcome>;

const callFields = {
  tool: text.optional().describe('As `stepwell tools` lists it.'),
  node: step.optional(),
  args: pattern.optional(),
};

const stub = z.strictObject({
  ...callFields,
  ...outcomeFields,
  calls: z.array(outcome).min(1).optional().describe('One outcome for each call, in order.'),
  readOnly: z.boolean().optional().describe("An MCP server's hint, where its connection has `reads: annotated`."),
});
export type Stub = z.output<typeof stub>;

const expectation = z.strictObject({
  status: z.enum(['waiting', 'completed', 'failed', 'cancelled']).optional(),
  output: pattern.optional(),
  error: z.union([text, anyObject]).optional().describe('Its code, or a pattern of `{ code, message, node }`.'),
  path: z.array(text).optional().describe('The finished steps in order, each as `step` or `step:exit`.'),
  outputs: anyObject.optional().describe("Patterns of steps' outputs, by path."),
  waits: z
    .array(z.union([step, anyObject]))
    .optional()
    .describe('Every open wait: its step, or a pattern of `{ node, kind, approvers, description, data }`.'),
  writes: z.array(z.strictObject(callFields)).optional().describe('Every write that was sent, in order.'),
  writeOrder: z.enum(['exact', 'any']).optional().describe('`any` suits items that run at once.'),
  prompts: z.record(text, oneOrMore(text)).optional().describe('By step, text that its model must have been shown.'),
  mail: z.array(anyObject).optional().describe("Patterns of `{ to, subject, text }` among Stepwell's own mails."),
  runs: z.int().min(1).optional().describe('How many runs have been started, children apart.'),
});
export type Expectation = z.output<typeof expectation>;

const upload = z.strictObject({
  id: z.string().regex(FILE_ID, 'Expected the id of a file in `input`'),
  name: text,
  type: text,
  base64: z.base64().optional(),
  path: text.optional().describe("From this file's folder, in place of `base64`."),
});

const start = z.strictObject({
  input: anyValue.optional(),
  files: z.record(text, oneOrMore(text)).optional().describe("By field of the input: a path from this file's folder."),
  uploads: z.array(upload).optional().describe('The files that `input` already refers to, as an export has them.'),
  headers: z.record(z.string(), z.string()).optional().describe('`trigger.headers`.'),
  as: address.optional().describe('Who starts it.'),
});
export type Start = z.output<typeof start>;

const event = z.strictObject({
  approve: step.optional(),
  reject: step.optional(),
  answer: step.optional(),
  resolve: step.optional(),
  cancel: z.literal(true).optional(),
  advance: duration.optional().describe('Lets this much time pass.'),
  retry: z.literal(true).optional(),
  start: start.optional().describe("Triggers the agent again. What is left out is as at the case's own start."),
  expect: expectation.optional().describe('Checks how things stand at this point.'),
  as: address.optional().describe('If left out, the first of those asked who has not voted.'),
  data: pattern.optional().describe('Chooses by its data, where a step has several waits open.'),
  edits: anyObject.optional().describe('With `approve`.'),
  comment: z.string().optional(),
  with: anyValue.optional().describe('With `answer`: text, or a value for each field.'),
  decision: z.enum(['happened', 'resend', 'fail']).optional().describe('With `resolve`.'),
  result: anyValue.optional().describe('With `decision: happened`.'),
  from: text.optional().describe('With `retry`: a step to do again.'),
  refused: text.optional().describe('The event must be refused, with a message that holds this text.'),
});
export type CaseEvent = z.output<typeof event>;

const testCaseSchema = z.strictObject({
  name: text.optional(),
  agent: slug.optional().describe('A case needs one, here or at the top of its file.'),
  version: z.int().min(1).optional().describe('Starts on this release. A `retry` goes on with the one under test.'),
  now: text
    .refine((time) => !Number.isNaN(instantOf(time)), 'Expected a time such as 2027-01-31T09:00:00Z')
    .optional()
    .describe('When the clock starts; the present if left out.'),
  ...start.shape,
  replies: z
    .union([z.array(anyValue), z.record(text, anyValue)])
    .optional()
    .describe('What models say: a list in order, or by step a reply or a list of them.'),
  tools: z.array(stub).optional(),
  events: z.array(event).optional(),
  expect: expectation.optional(),
});
export type TestCase = z.output<typeof testCaseSchema> & { name: string; agent: string };

export const testFileSchema = testCaseSchema.extend({
  cases: z.array(testCaseSchema).min(1).optional().describe('Each takes the keys that it lacks from the top.'),
});
