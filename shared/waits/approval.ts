import { expand } from '../definition/people.ts';
import { HandBack } from '../runs/interruptions.ts';
import type { Place } from '../runs/place.ts';
import type { ApprovalRequest, ApprovalResult } from '../steps/services.ts';
import { StepError } from '../values/errors.ts';
import { isJsonObject, type JsonObject } from '../values/json.ts';
import { findMember } from '../workspace/members.ts';
import { readConfig } from '../workspace/settings.ts';
import { awaitWait, type WaitRequest } from './await.ts';
import { asPerson, MAX_PEOPLE } from './people.ts';

interface Request extends ApprovalRequest {
  /** What edited data must still meet. */
  schema?(): Promise<JsonObject>;
}

async function describe({ backend, run, bundle }: Place, request: Request): Promise<WaitRequest> {
  const { description, data, quorum, expiresInMs, remindEveryMs, requireSignIn, derivedApprovers = [] } = request;
  const config = await readConfig(backend, run.organization);
  const stranger = derivedApprovers.find((email) => !findMember(config, email));
  if (stranger !== undefined) {
    throw new StepError(
      'not_a_member',
      `An approver from a template must be a member, and "${stranger}" is not. Check where the address came from, or add them to \`members\`.`,
    );
  }
  const excluded = expand(config, request.exclude ?? (run.actor?.email ? [run.actor.email] : []));
  const named = expand(config, [...(request.approvers ?? bundle.agent.approvers ?? []), ...derivedApprovers]);
  const people = named.filter((email) => !excluded.includes(email)).map((email) => asPerson(config, email));
  if (people.length < quorum) {
    const because = people.length < named.length ? `, since ${excluded.join(', ')} may not decide it` : '';
    throw new StepError(
      'no_approvers',
      `This needs ${quorum} to approve, but has ${people.length} to ask${because}. Name more approvers.`,
    );
  }
  if (people.length > MAX_PEOPLE) {
    throw new StepError(
      'too_many_approvers',
      `An approval asks at most ${MAX_PEOPLE} people, not ${people.length}. Name fewer.`,
    );
  }
  const editable = [...new Set(request.editable)].filter((key) => isJsonObject(data) && Object.hasOwn(data, key));
  const schema = editable.length > 0 ? await request.schema?.() : undefined;
  const who = { people, excluded, quorum, requireSignIn };
  return { kind: 'approval', description, data, editable, schema, ...who, expiresInMs, remindEveryMs };
}

export async function awaitApproval(place: Place, name: string, request: Request): Promise<ApprovalResult> {
  const { outcome, votes, data } = await awaitWait(place, name, () => describe(place, request));
  // Otherwise the run was ended, which the next entry finds out.
  if (outcome !== 'approved' && outcome !== 'rejected' && outcome !== 'expired') throw new HandBack();
  const deciding = { approved: votes, rejected: votes.slice(-1), expired: [] }[outcome];
  return {
    decision: outcome,
    by: deciding.map((vote) => vote.by),
    comment: deciding.flatMap((vote) => vote.comment ?? []).join('\n') || null,
    data: await place.journal.unpack(data),
  };
}
