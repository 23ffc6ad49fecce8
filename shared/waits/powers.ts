import type { Config } from '../definition/config.ts';
import type { Backend } from '../runs/backend.ts';
import { Refusal } from '../values/errors.ts';
import { checkOpen } from './attempt.ts';
import { leaver } from './reassign.ts';
import { checkUndecided, whyBarred } from './vote.ts';
import type { Wait } from './wait.ts';

export interface Powers {
  decide: boolean;
  whyNot?: string | undefined;
  /** Whose places they may hand over. */
  reassign: string[];
}

function objection(error: unknown): string {
  if (error instanceof Refusal) return error.message;
  throw error;
}

function objectionTo(check: () => unknown): string | undefined {
  try {
    check();
    return undefined;
  } catch (error) {
    return objection(error);
  }
}

/** What a person may do about a wait now. It asks the checks that would refuse them, and records nothing. */
export async function powersOf(
  backend: Backend,
  config: Config,
  wait: Wait,
  { by, asOwner }: { by: string; asOwner: boolean },
): Promise<Powers> {
  const closed = await checkOpen(backend, wait).catch(objection);
  if (closed) return { decide: false, whyNot: closed, reassign: [] };
  const whyNot = whyBarred(config, wait, by) ?? objectionTo(() => checkUndecided(wait, by));
  const reassign = wait.people
    .map(({ email }) => email)
    .filter((from) => !objectionTo(() => leaver(config, wait, { by, asOwner, from })));
  return { decide: !whyNot, whyNot, reassign };
}
