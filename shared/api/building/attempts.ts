import type { Turn } from '../../models/model.ts';
import { StepError } from '../../values/errors.ts';
import { readAnswer } from './answer.ts';
import { repairMessage } from './prompt.ts';
import { review, type Standard } from './review.ts';
import type { Sitting } from './sitting.ts';
import { type AttemptView, MAX_REQUEST_CHARACTERS, type ProgressView, type ProposalView } from './views.ts';

const MAX_ATTEMPTS = 4;
const FAULTS_KEPT = 30;

type Ending = Pick<ProposalView, 'outcome' | 'reply'> & Partial<Pick<ProposalView, 'draft' | 'cautions'>>;

const CUT_OFF: Ending = {
  outcome: 'cut_off',
  reply: "The model's answer was cut off, so there is no draft. Ask for less, or choose a model that can write more.",
};

const STILL_FAULTY: Ending = {
  outcome: 'faulty',
  reply: `The draft still has faults after ${MAX_ATTEMPTS} attempts, so it cannot be saved. Ask in another way, or make the change by hand.`,
};

/** Gives the faults to repair, or how the request ends. */
async function outcomeOf({ stop, text }: Turn, standard: Standard): Promise<Ending | string[]> {
  if (stop === 'refused') return { outcome: 'refused', reply: `The model refused. ${text}`.trim() };
  if (stop === 'cut_off' || stop === 'paused') return CUT_OFF;
  const { words, file, unfinished } = readAnswer(text);
  // Some servers report an answer as finished when they have cut it off, and half a file may still be valid.
  if (unfinished) return CUT_OFF;
  if (file === undefined) return words ? { outcome: 'question', reply: words } : ['The answer is empty.'];
  const reviewed = await review(file, standard);
  if (!('text' in reviewed)) return reviewed.faults;
  const { agent, cautions } = reviewed;
  if (reviewed.text === standard.text) return { outcome: 'unchanged', reply: words || 'The draft stays as it is.' };
  return { outcome: 'changed', reply: words || 'Here is the draft.', draft: { agent, text: reviewed.text }, cautions };
}

function fewOf(faults: string[]): string[] {
  const more = faults.length - FAULTS_KEPT;
  return more > 0 ? [...faults.slice(0, FAULTS_KEPT), `And ${more} more.`] : faults;
}

/** Asks until an answer has no fault. The `characters` of each progress grow as its answer arrives. */
export async function attemptUntilSound(
  sitting: Sitting,
  opening: string,
  standard: Standard,
  onProgress: (progress: ProgressView) => void,
): Promise<ProposalView> {
  const attempts: AttemptView[] = [];

  async function attempt(): Promise<Ending> {
    const faults = attempts.at(-1)?.faults ?? [];
    const progress = { attempt: attempts.length + 1, of: MAX_ATTEMPTS, repairing: faults.length, characters: 0 };
    onProgress(progress);
    const turn = await sitting.say(attempts.length === 0 ? opening : repairMessage(faults), (delta) => {
      progress.characters += delta.length;
    });
    const outcome = await outcomeOf(turn, standard);
    attempts.push({ faults: Array.isArray(outcome) ? fewOf(outcome) : [] });
    if (!Array.isArray(outcome)) return outcome;
    return attempts.length < MAX_ATTEMPTS ? attempt() : STILL_FAULTY;
  }

  const ending = await attempt().catch((error): Ending => {
    if (error instanceof StepError) return { outcome: 'failed', reply: error.message };
    throw error;
  });
  // It comes back with the next request.
  const reply = ending.reply.slice(0, MAX_REQUEST_CHARACTERS);
  return { draft: null, cautions: [], ...ending, reply, attempts, usage: sitting.usage };
}
