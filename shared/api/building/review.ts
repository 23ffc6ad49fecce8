import { EditRefused, readDraft } from '../../definition/edit/index.ts';
import type { DraftFolder } from '../../runs/project-files.ts';
import { slug } from '../../steps/fields.ts';
import { Refusal } from '../../values/errors.ts';
import type { JsonObject } from '../../values/json.ts';
import type { Project } from './guard/calls.ts';
import { cautionsIn } from './guard/cautions.ts';
import { looseningsIn } from './guard/loosenings.ts';
import { changeBetween } from './guard/outline.ts';
import { merged } from './merge.ts';
import type { WishView } from './views.ts';

/** What an attempt is judged against. */
export interface Standard extends Pick<WishView, 'agent' | 'text'> {
  /** What `text` holds. */
  before: JsonObject;
  project: Project;
  /** The names that are taken. */
  agents: string[];
  check: DraftFolder['check'];
}

export type Review = { faults: string[] } | { faults: []; agent: string; text: string; cautions: string[] };

const BY_HAND = 'Only a person may do that, by hand. Leave it as it was.';

export const twinOf = (name: string, agents: string[]): string | undefined =>
  agents.find((other) => other.toLowerCase() === name.toLowerCase());

function nameFault(name: unknown, agents: string[]): string | undefined {
  if (!slug.safeParse(name).success) return '`name` must be at most 48 letters, digits, "-" and "_".';
  const twin = twinOf(String(name), agents);
  return twin && `There is an agent "${twin}" already. Choose another name.`;
}

async function judge(file: string, standard: Standard): Promise<Review> {
  const { before, project } = standard;
  const { value: after, problem = '' } = readDraft(file);
  if (!after) return { faults: [problem] };
  const misnamed = standard.agent === undefined && nameFault(after.name, standard.agents);
  if (misnamed) return { faults: [misnamed] };
  const agent = standard.agent ?? String(after.name);
  // The model's own text is checked, so that it knows the lines which the faults name.
  const { faults: found } = await standard.check(agent, file);
  if (found.length > 0) return { faults: found.map(({ line, message, fix }) => `Line ${line}: ${message}. ${fix}`) };
  const change = changeBetween(before, after);
  const loosenings = looseningsIn(change, project);
  if (loosenings.length > 0) return { faults: loosenings.map((message) => `${message}. ${BY_HAND}`) };
  const text = standard.text.trim() ? merged(standard.text, before, after) : file;
  return { faults: [], agent, text, cautions: cautionsIn(change, project) };
}

/** Gives the faults of a file that the model wrote, or else the draft that it makes. */
export const review = (file: string, standard: Standard): Promise<Review> =>
  judge(file, standard).catch((error) => {
    if (error instanceof EditRefused || error instanceof Refusal) return { faults: [error.message] };
    throw error;
  });
