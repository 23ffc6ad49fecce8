import { z } from 'zod';
import type { Bundle } from '../definition/release.ts';
import { agentView } from './views.ts';

const time = z.iso.datetime();
const version = z.union([z.int(), z.literal('draft')]);

export const listedAgentView = agentView.extend({
  trigger: z.string().describe('Its type.'),
  description: z.string().optional(),
});
export type ListedAgentView = z.output<typeof listedAgentView>;

export const releaseContentView = z.object({
  version,
  hash: z.string(),
  bundle: z.custom<Bundle>().meta({ type: 'object', description: 'The agent, with its skills and child agents.' }),
});
export type ReleaseContentView = z.output<typeof releaseContentView>;

export const triggerView = z.object({
  type: z.string(),
  version: version.describe('What it starts.'),
  addresses: z.partialRecord(
    z.enum(['webhook', 'form', 'chat', 'widget', 'telegram', 'whatsapp', 'mail', 'api']),
    z.string(),
  ),
  recurrence: z
    .union([z.object({ cron: z.string(), timezone: z.string() }), z.object({ every: z.string() })])
    .optional(),
  nextFirings: z.array(time).describe('Of a schedule or a poll. None while the agent is paused.'),
});
export type TriggerView = z.output<typeof triggerView>;

const figures = z.object({
  runs: z.int(),
  failed: z.int(),
  medianMs: z.number().nullable().describe('From start to end, waits included, of the runs that completed.'),
  p95Ms: z.number().nullable(),
  costUsd: z.number().describe('Of the finished steps whose cost is known.'),
  unpriced: z.int().describe('Runs with a model call whose cost is unknown.'),
  unread: z.int().describe('Runs whose cost was not read, because there were too many.'),
});

export const statisticsView = z.object({
  total: figures,
  periods: z.array(figures.extend({ from: time })).describe('Oldest first. A run counts where it began.'),
  seenSince: time.nullable().describe('Set if there were too many runs to count. Those before it are left out.'),
});
export type StatisticsView = z.output<typeof statisticsView>;
