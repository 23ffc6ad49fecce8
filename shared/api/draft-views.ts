import { z } from 'zod';

const MAX_PLACES = 2000;

const faultView = z.object({
  file: z.string(),
  line: z.int(),
  column: z.int(),
  message: z.string(),
  fix: z.string(),
  path: z
    .array(z.union([z.string(), z.int()]))
    .optional()
    .describe('From the top of the file to the setting, which may be missing. Left out if the text does not parse.'),
});

export const layoutView = z
  .record(z.string().max(800), z.object({ x: z.number(), y: z.number() }))
  .refine((layout) => Object.keys(layout).length <= MAX_PLACES, `A layout holds at most ${MAX_PLACES} places`)
  .describe('Where each node lies on the canvas.');

export const scriptView = z.object({
  file: z.string().describe("From the project's folder."),
  text: z.string(),
  revision: z.string().describe("Changes with the file's bytes."),
});
export type ScriptView = z.output<typeof scriptView>;

export const checkView = z.object({ faults: z.array(faultView) });

export const draftView = scriptView.extend({
  layout: layoutView,
  faults: z.array(faultView),
  served: z.boolean().describe('A run started now runs this revision. If false, it would run an earlier one or none.'),
  notServed: z.string().optional().describe('Why not.'),
});
export type DraftView = z.output<typeof draftView>;

export const draftSummaryView = z.object({
  agent: z.string(),
  file: z.string(),
  faults: z.int().describe('How many the saved file has.'),
});
export type DraftSummaryView = z.output<typeof draftSummaryView>;

export const releasedView = z.object({
  agent: z.string(),
  version: z.int(),
  hash: z.string(),
  file: z.string().describe('To be committed.'),
  created: z.boolean().describe('False if the latest release has this content already.'),
});
export type ReleasedView = z.output<typeof releasedView>;

export const draftsContextView = z.object({
  connections: z.array(z.object({ name: z.string(), type: z.string(), model: z.boolean() })),
  defaultModel: z.object({ credentialId: z.string(), model: z.string().optional() }).nullable(),
  skills: z.array(z.string()),
  knowledge: z.array(z.string()),
  agents: z.array(z.string()),
  members: z.array(z.object({ email: z.string(), role: z.string() })),
});
export type DraftsContextView = z.output<typeof draftsContextView>;
