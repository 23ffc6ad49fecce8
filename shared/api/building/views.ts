import { z } from 'zod';
import { slug } from '../../steps/fields.ts';

export const MAX_REQUEST_CHARACTERS = 20_000;
const MAX_EARLIER = 50;

const exchangeView = z.object({
  request: z.string().max(MAX_REQUEST_CHARACTERS),
  reply: z.string().max(MAX_REQUEST_CHARACTERS),
  attempts: z.int().min(0).max(100).describe('How many answers of the model it took.'),
  accepted: z.boolean().describe('Whether the person took what was proposed.'),
});
export type ExchangeView = z.output<typeof exchangeView>;

export const wishView = z.strictObject({
  agent: slug.optional().describe('If left out, the model names a new agent.'),
  text: z.string().default('').describe('The draft as it stands, or nothing for a new agent.'),
  request: z.string().trim().min(1, 'Say what the agent should do').max(MAX_REQUEST_CHARACTERS),
  proposed: z.string().optional().describe('The last proposal, if the request is to refine it.'),
  earlier: z.array(exchangeView).max(MAX_EARLIER, 'This conversation is too long; start a new one').default([]),
  credentialId: z.string().min(1).optional().describe("A model connection; the project's default if left out."),
  model: z.string().min(1).max(200).optional(),
});
export type WishView = z.output<typeof wishView>;

export interface AttemptView {
  /** None if it passed. */
  faults: string[];
}

export interface ProposalView {
  /** Only `changed` has anything to save. */
  outcome: 'changed' | 'unchanged' | 'question' | 'faulty' | 'cut_off' | 'refused' | 'failed';
  /** The model's summary or question, or why there is no draft. */
  reply: string;
  /** With `changed`: the agent's name, and its whole file. */
  draft: { agent: string; text: string } | null;
  /** What the change does that the person must not overlook. */
  cautions: string[];
  attempts: AttemptView[];
  /** `usd` is null if the model has no known price. */
  usage: { model: string; inputTokens: number; outputTokens: number; usd: number | null };
}

export interface ProgressView {
  /** Counts from 1. */
  attempt: number;
  of: number;
  /** How many faults of the attempt before it is repairing. */
  repairing: number;
  /** How much of the answer has arrived. */
  characters: number;
}

/** One line of the answer. The proposal is the last. */
export type BuildEvent = { progress: ProgressView } | { proposal: ProposalView };
