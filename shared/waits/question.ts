import type { Config } from '../definition/config.ts';
import { expand } from '../definition/people.ts';
import { HandBack } from '../runs/interruptions.ts';
import type { Place } from '../runs/place.ts';
import { readRun, rootOf } from '../runs/run.ts';
import { address } from '../steps/people.ts';
import type { Question } from '../steps/services.ts';
import { StepError } from '../values/errors.ts';
import { type Json, preview } from '../values/json.ts';
import { readConfig } from '../workspace/settings.ts';
import { awaitWait, type WaitRequest } from './await.ts';
import { asPerson, MAX_PEOPLE } from './people.ts';

/** An address from a run's data reaches a mail header, so it must be one mailbox and nothing else. */
const isMailbox = (text: string): boolean =>
  address.safeParse(text).success && text.length <= 254 && !/[,;:<>()[\]\\\p{Cc}]/u.test(text);

function recipients({ run, bundle }: Place, config: Config, to: Question['to']): string[] {
  if (!to) {
    // Anyone can claim an address that is not verified.
    const candidates = [
      run.actor?.verified ? run.actor.email : undefined,
      bundle.agent.approvers,
      run.member,
      'role:owner',
    ];
    return candidates.map((entry) => expand(config, [entry ?? []].flat())).find(({ length }) => length > 0) ?? [];
  }
  const wrong = to.derived.find((text) => !isMailbox(text));
  if (wrong !== undefined) {
    throw new StepError(
      'invalid_person',
      `\`to\` takes an email address or a list of them, but got ${preview(wrong)}.`,
    );
  }
  return expand(config, [...to.written, ...to.derived]);
}

async function describe(place: Place, { question, fields, to, expiresInMs }: Question): Promise<WaitRequest> {
  const asked = { kind: 'question', description: question, data: null, fields, quorum: 1, expiresInMs } as const;
  const root = place.run.parents ? await readRun(place.backend, rootOf(place.run)) : place.run;
  if (!to && root.replyTo?.channel === 'chat')
    return { ...asked, editable: [], people: [], excluded: [], inThread: true };
  const config = await readConfig(place.backend, place.run.organization);
  const people = recipients(place, config, to).map((email) => asPerson(config, email));
  if (people.length === 0) throw new StepError('nobody_to_ask', 'There is nobody to ask. Name someone in `to`.');
  if (people.length > MAX_PEOPLE) {
    throw new StepError(
      'too_many_people',
      `A question goes to at most ${MAX_PEOPLE} people, not ${people.length}. Name fewer.`,
    );
  }
  return { ...asked, editable: [], people, excluded: [] };
}

export async function awaitAnswer(place: Place, name: string, question: Question): Promise<Json> {
  const { outcome, answer } = await awaitWait(place, name, () => describe(place, question));
  if (outcome === 'expired') return null;
  // The run was ended, which the next entry finds out.
  if (!answer) throw new HandBack();
  return place.journal.unpack(answer);
}
