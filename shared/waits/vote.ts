import type { Config } from '../definition/config.ts';
import type { Backend } from '../runs/backend.ts';
import { runFolder } from '../runs/run.ts';
import { Refusal } from '../values/errors.ts';
import type { Json, JsonObject } from '../values/json.ts';
import { mayActAs, normalAddress } from '../values/members.ts';
import { audited } from '../workspace/audit.ts';
import { findMember } from '../workspace/members.ts';
import { pack } from '../workspace/packed.ts';
import type { Stored } from '../workspace/records.ts';
import { readCurrentConfig } from '../workspace/settings.ts';
import { checkAnswer } from './answer.ts';
import { attemptChange, checkOpen } from './attempt.ts';
import { hashOfData } from './await.ts';
import { changeWait } from './close.ts';
import { checkEdit } from './edits.ts';
import { type HistoryEvent, viewsBy } from './history.ts';
import { hasVoted, runOf, type Vote, type Wait } from './wait.ts';

export interface Ballot extends Pick<Vote, 'by' | 'decision' | 'via'> {
  keyId?: string | undefined;
  comment?: string | undefined;
  /** The hash of the data that the person was shown. The vote is refused if the data is no longer that. */
  dataHash?: string | undefined;
  /** With `approve`: new values for keys of the data, as JSON or as typed. */
  edits?: JsonObject | undefined;
  /** With `answer` or `happened`: what the step should give. */
  result?: Json | undefined;
}

export const MAX_COMMENT_LENGTH = 2000;

/** As stored, where a control character takes six. Every approver's comment must fit the one record. */
const MAX_COMMENT_BYTES = 3 * MAX_COMMENT_LENGTH + 2;

const DECISIONS: Record<Wait['kind'], readonly Vote['decision'][]> = {
  approval: ['approve', 'reject'],
  question: ['answer'],
  unknown_write: ['happened', 'resend', 'fail'],
};

/** Approving depends on being named, not on rank. Saying what became of a write depends on rank. */
export function whyBarred(config: Config, wait: Wait, email: string): string | undefined {
  const member = findMember(config, email);
  if (wait.kind === 'unknown_write') {
    return member && mayActAs(member.role, 'operator') ? undefined : 'Only an operator may resolve an unknown write.';
  }
  if (wait.excluded.includes(email)) return `${email} may not decide this request, which they are party to.`;
  const person = wait.people.find((candidate) => candidate.email === email);
  if (!person && wait.kind === 'question') return `This question was not put to ${email}.`;
  if (!person) return `${email} is not one of this request's approvers.`;
  return person.member && !member ? `${email} is no longer a member.` : undefined;
}

export function checkUndecided(wait: Wait, email: string): void {
  if (hasVoted(wait, email)) throw new Refusal('conflict', `${email} has already voted.`);
}

function checkBallot({ kind }: Wait, { decision, comment = '' }: Ballot): void {
  if (!DECISIONS[kind].includes(decision)) {
    throw new Refusal('invalid', `This wait takes one of these answers: ${DECISIONS[kind].join(', ')}.`);
  }
  if (comment.length > MAX_COMMENT_LENGTH || Buffer.byteLength(JSON.stringify(comment)) > MAX_COMMENT_BYTES) {
    throw new Refusal('invalid', `A comment may have at most ${MAX_COMMENT_LENGTH} characters.`);
  }
}

/** With no hash to go by, a mail about an edit is not enough: the person may have read only the one before it. */
async function knowsData(backend: Backend, wait: Wait, { by, dataHash }: Ballot): Promise<boolean> {
  if (dataHash !== undefined) return dataHash === wait.dataHash;
  const current = wait.edits.length;
  if (current === 0) return true;
  const views = await viewsBy(backend, wait, by);
  if (views.length > 0) return views.includes(current);
  return wait.people.some(({ email, since }) => email === by && since === current);
}

async function checkOpenTo(backend: Backend, wait: Wait, ballot: Ballot): Promise<void> {
  await checkOpen(backend, wait);
  checkUndecided(wait, ballot.by);
  if (await knowsData(backend, wait, ballot)) return;
  const how =
    ballot.via === 'link' || ballot.via === 'console'
      ? ''
      : `, with \`stepwell waits show ${wait.id}\` under your own name`;
  throw new Refusal('conflict', `The data has changed since it was shown to you. Look at it again${how}.`);
}

function outcomeOf({ quorum }: Wait, votes: Vote[], { decision }: Vote): Wait['outcome'] {
  if (decision === 'approve') return votes.length >= quorum ? 'approved' : undefined;
  if (decision === 'answer') return 'answered';
  return decision === 'reject' ? 'rejected' : decision;
}

/** An edit and the vote on its result are one change, which clears the votes before it. */
async function count(backend: Backend, seen: Stored<Wait>, ballot: Ballot, at: number): Promise<Wait | undefined> {
  const wait = seen.value;
  const { by, decision, via } = ballot;
  const folder = runFolder(runOf(wait));
  const result = decision === 'answer' ? await checkAnswer(backend, wait, ballot.result ?? null) : ballot.result;
  const edit = await checkEdit(backend, wait, ballot.edits);
  const dataHash = edit ? hashOfData(edit.data) : wait.dataHash;
  const vote: Vote = { by, decision, comment: ballot.comment?.trim() || null, dataHash, via, at };
  const votes = edit ? [vote] : [...wait.votes, vote];
  const answer = result === undefined ? undefined : await pack(backend.blobs, folder, result);
  const changes: Partial<Wait> = { votes, dataHash, answer, outcome: outcomeOf(wait, votes, vote) };
  const events: HistoryEvent[] = [{ event: 'voted', ...vote }];
  if (edit) {
    changes.data = await pack(backend.blobs, folder, edit.data);
    changes.edits = [...wait.edits, { by, keys: Object.keys(edit.after) }];
    events.unshift({ event: 'edited', by, via, before: edit.before, after: edit.after, dataHash, at });
  }
  const edited = edit && Object.keys(edit.after).join(',');
  const details = { agent: wait.agent, run: wait.run, dataHash, edited, outcome: changes.outcome };
  const entry = audited(backend, wait.organization, ballot, {
    action: `decision.${decision}`,
    target: wait.id,
    details,
  });
  return changeWait(backend, seen, changes, { events, alongside: [entry], asksAgain: edit !== undefined });
}

/** Counts one person's answer, and carries the run on if that settles the wait. */
export async function castVote(backend: Backend, organization: string, id: string, given: Ballot): Promise<Wait> {
  const ballot = { ...given, by: normalAddress(given.by) };
  const { by, decision, via } = ballot;
  const config = await readCurrentConfig(backend, organization);
  let triedAt: number | undefined;
  return attemptChange(backend, { organization, id }, ballot, decision ?? 'vote', async (seen) => {
    const wait = seen.value;
    // The write before may have gone through, with its answer lost.
    if (wait.votes.some((vote) => vote.by === by && vote.at === triedAt && vote.decision === decision)) return wait;
    const barred = via === 'host' ? undefined : whyBarred(config, wait, by);
    if (barred) throw new Refusal('forbidden', barred);
    checkBallot(wait, ballot);
    await checkOpenTo(backend, wait, ballot);
    triedAt = backend.clock.now();
    return count(backend, seen, ballot, triedAt);
  });
}
