import { z } from 'zod';
import { anyObject, identifier, slug } from '../steps/fields.ts';
import { STEP_TYPES } from '../steps/index.ts';
import { people } from '../steps/people.ts';
import type { StepType } from '../steps/step.ts';
import { isTemplate } from '../values/template.ts';
import { writePolicy } from './config.ts';
import { triggerSchema } from './trigger.ts';

const approvers = people.refine((entries) => ![entries].flat().some(isTemplate), 'Only a step takes a template here');

/** The top of an agent's file. Nodes are parsed one by one, so that a fault in one hides nothing in another. */
export const agentFileSchema = z.strictObject({
  name: slug.describe("The same as the file's name."),
  description: z.string().optional().describe('For people, and for models that call it as a tool.'),
  systemPrompt: z.string().optional().describe('Goes before the instructions of every model step.'),
  approvers: approvers.optional().describe('Who is asked when a step names nobody: addresses or `role:<name>`.'),
  writePolicy: z.record(z.string(), writePolicy).optional().describe("For tools that the project's does not name."),
  maxBudgetUsd: z.number().positive().optional().describe('The most that a run and its children may spend on models.'),
  trigger: triggerSchema.describe('What starts a run.'),
  nodes: anyObject,
});

const next = z
  .union([z.string(), z.record(z.string(), z.string())])
  .optional()
  .describe('The node that follows, or a map from each exit to its node.');

export const nodeHeadSchema = z.looseObject({ type: z.enum([...STEP_TYPES.keys()]), next });

const nodeSchemas = new Map<StepType<unknown>, z.ZodObject>();

/** A node as it is written: its settings beside `type` and `next`. */
export function nodeSchema(step: StepType<unknown>): z.ZodObject {
  const schema =
    nodeSchemas.get(step) ??
    step.settings.safeExtend({ type: z.literal(step.type).describe(step.summary), next }).describe(step.summary);
  nodeSchemas.set(step, schema);
  return schema;
}

export const nodeId = identifier.refine((id) => !(id in Object.prototype), 'This name is reserved; choose another');
