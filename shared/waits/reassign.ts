import type { Config } from '../definition/config.ts';
import type { Backend } from '../runs/backend.ts';
import { Refusal } from '../values/errors.ts';
import { normalAddress } from '../values/members.ts';
import { audited } from '../workspace/audit.ts';
import { findMember } from '../workspace/members.ts';
import { readCurrentConfig } from '../workspace/settings.ts';
import { attemptChange, checkOpen } from './attempt.ts';
import { changeWait } from './close.ts';
import type { HistoryEvent, Visitor } from './history.ts';
import { checkUndecided, whyBarred } from './vote.ts';
import { isAsked, type Person, undecided, type Wait } from './wait.ts';

const MAX_REASSIGNMENTS = 50;

export interface Reassignment extends Visitor {
  /** They may hand over anyone's place, not just their own. */
  asOwner: boolean;
  keyId?: string | undefined;
  from?: string | undefined;
  to: string;
}

type Leaving = Pick<Reassignment, 'by' | 'from' | 'asOwner'>;

function whosePlace(wait: Wait, { by, from, asOwner }: Leaving): string {
  if (from !== undefined) return normalAddress(from);
  if (!asOwner || isAsked(wait, by)) return by;
  const [only, ...others] = undecided(wait).map(({ email }) => email);
  if (only && others.length === 0) return only;
  throw new Refusal('invalid', `Say with \`from\` whose place to hand over: ${[only, ...others].join(', ')}.`);
}

export function leaver(config: Config, wait: Wait, request: Leaving): Person {
  if (wait.kind === 'unknown_write') throw new Refusal('invalid', 'Any operator may resolve an unknown write.');
  const from = whosePlace(wait, request);
  if (!request.asOwner) {
    const barred = from === request.by ? whyBarred(config, wait, from) : "Only an owner may reassign another's place.";
    if (barred) throw new Refusal('forbidden', barred);
  }
  const person = wait.people.find(({ email }) => email === from);
  if (!person) throw new Refusal('invalid', `${from} is not among those asked, so has no place to hand over.`);
  checkUndecided(wait, from);
  return person;
}

function checkSuccessor(config: Config, wait: Wait, to: string): void {
  if (wait.excluded.includes(to)) {
    throw new Refusal('forbidden', `${to} may not decide this request, which they are party to. Name someone else.`);
  }
  if (!findMember(config, to)) throw new Refusal('invalid', `${to} is not a member. Name someone who is.`);
  // One person in two places would count once, and could put the quorum out of reach.
  if (isAsked(wait, to)) throw new Refusal('conflict', `${to} has been asked already. Name someone else.`);
  if (wait.former.length >= MAX_REASSIGNMENTS) {
    throw new Refusal('conflict', `This request has been reassigned ${MAX_REASSIGNMENTS} times. Decide it instead.`);
  }
}

/** Gives one person's place to a member, who is then mailed. */
export async function reassign(backend: Backend, organization: string, id: string, given: Reassignment): Promise<Wait> {
  const request = { ...given, by: normalAddress(given.by), to: normalAddress(given.to) };
  const { by, via, to } = request;
  const config = await readCurrentConfig(backend, organization);
  let attempted: Person | undefined;
  return attemptChange(backend, { organization, id }, request, 'reassign', async (seen) => {
    const wait = seen.value;
    // The write before may have gone through, with its answer lost.
    if (wait.people.some(({ email, turn }) => email === attempted?.email && turn === attempted.turn)) return wait;
    const from = leaver(config, wait, request);
    await checkOpen(backend, wait);
    checkSuccessor(config, wait, to);
    const successor = { email: to, member: true, turn: wait.former.length + 1, since: wait.edits.length };
    attempted = successor;
    const people = wait.people.map((person) => (person === from ? successor : person));
    const events: HistoryEvent[] = [{ event: 'reassigned', by, via, from: from.email, to, at: backend.clock.now() }];
    const details = { agent: wait.agent, run: wait.run, from: from.email, to };
    const alongside = [audited(backend, organization, request, { action: 'decision.reassign', target: id, details })];
    return changeWait(
      backend,
      seen,
      { people, former: [...wait.former, from] },
      { events, alongside, asksAgain: true },
    );
  });
}
