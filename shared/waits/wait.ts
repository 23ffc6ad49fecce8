import type { Version } from '../definition/release.ts';
import type { Key, Page, Platform } from '../platform/ports.ts';
import { type Parent, type RunId, runPartition } from '../runs/run.ts';
import { Refusal } from '../values/errors.ts';
import type { Field } from '../values/form/fields.ts';
import type { JsonObject } from '../values/json.ts';
import type { Packed } from '../workspace/packed.ts';
import { read, readAll, readMany, readPage, type Stored, sortable } from '../workspace/records.ts';

export type WaitKind = 'approval' | 'question' | 'unknown_write';

export type Resolution = 'happened' | 'resend' | 'fail';
export type WaitOutcome = 'approved' | 'rejected' | 'answered' | 'expired' | 'cancelled' | Resolution;

export interface Person {
  email: string;
  /** Was a member when asked, and so loses the right to answer on leaving. */
  member: boolean;
  /** Which reassignment brought them in. Their link depends on it, so an earlier link of theirs stays dead. */
  turn?: number;
  /** How many edits had been made by then. */
  since?: number;
}

/** `host` is someone whom the host has authenticated, who need not be named. */
export type Via = 'link' | 'api' | 'console' | 'host';

export interface Vote {
  by: string;
  decision: 'approve' | 'reject' | 'answer' | Resolution;
  comment: string | null;
  /** The data that they saw. */
  dataHash: string;
  via: Via;
  at: number;
}

/** The record alone decides: votes, expiry and cancellation compete for it by conditional write. */
export interface Wait {
  organization: string;
  id: string;
  kind: WaitKind;
  run: string;
  /** The run's, when it opened. */
  epoch: number;
  agent: string;
  version: Version;
  node: string;
  path: string;
  /** The runs that wait on it through their children. */
  parents?: Parent[] | undefined;
  description: Packed<string>;
  data: Packed;
  dataHash: string;
  editable: string[];
  /** What edited data must still meet: at a gate, the tool's parameters. */
  schema?: Packed<JsonObject> | undefined;
  /** Oldest first. The history has the values. */
  edits: { by: string; keys: string[] }[];
  /** What a question asks for. */
  fields?: Packed<Field[]> | undefined;
  people: Person[];
  excluded: string[];
  quorum: number;
  /** A question for the person in the run's chat thread, and not for `people`. */
  inThread?: true;
  /** Those whose place has been reassigned. */
  former: Person[];
  requireSignIn?: boolean | undefined;
  remindEveryMs?: number | undefined;
  /** On the data as it now stands. */
  votes: Vote[];
  openedAt: number;
  expiresAt?: number | undefined;
  /** Absent while it is open. */
  outcome?: WaitOutcome;
  /** A question's answer, or the result of a write that `happened`. */
  answer?: Packed | undefined;
  closedAt?: number;
}

const OPEN_PREFIX = 'wait#';

export const waitKey = (organization: string, id: string): Key => ({ pk: `${organization}#wait#${id}`, sk: 'wait' });

export const runOf = ({ organization, run }: Wait): RunId => ({ organization, id: run });

export const isAsked = ({ people }: Wait, email: string): boolean => people.some((person) => person.email === email);

export const hasVoted = ({ votes }: Wait, email: string): boolean => votes.some(({ by }) => by === email);

export const undecided = (wait: Wait): Person[] => wait.people.filter(({ email }) => !hasVoted(wait, email));

export const openSortKey = ({ openedAt, id }: Wait): string => `${OPEN_PREFIX}${sortable(openedAt, 15)}#${id}`;

/** Each holds the wait's id for as long as it is open. */
export function openIndexKeys(wait: Wait): Key[] {
  const sk = openSortKey(wait);
  const { organization, parents = [] } = wait;
  const runs = [wait, ...parents].map(({ run }) => runPartition({ organization, id: run }));
  return [`${organization}#waits`, ...runs].map((pk) => ({ pk, sk }));
}

export const ASKED_PREFIX = 'asked#';

/** Holds the wait's id for as long as its run is kept. */
export const askedKey = (wait: Wait): Key => ({ pk: runPartition(runOf(wait)), sk: ASKED_PREFIX + wait.id });

export function findWait({ table }: Platform, organization: string, id: string): Promise<Stored<Wait> | undefined> {
  return read<Wait>(table, waitKey(organization, id));
}

export const noSuchWait = (id: string): Refusal =>
  new Refusal('not_found', `There is no wait "${id}". \`stepwell waits list\` shows the open ones.`);

export async function readWait(platform: Platform, organization: string, id: string): Promise<Stored<Wait>> {
  const stored = await findWait(platform, organization, id);
  if (!stored) throw noSuchWait(id);
  return stored;
}

async function stillOpen({ table }: Platform, organization: string, ids: string[]): Promise<Wait[]> {
  if (ids.length === 0) return [];
  const found = await readMany<Wait>(
    table,
    ids.map((id) => waitKey(organization, id)),
  );
  return found.flatMap((stored) => (stored && !stored.value.outcome ? [stored.value] : []));
}

export interface WaitQuery {
  run?: string | undefined;
  cursor?: string | undefined;
  limit: number;
}

/** Oldest first. */
export async function listOpenWaits(
  platform: Platform,
  organization: string,
  { run, cursor, limit }: WaitQuery,
): Promise<Page<Wait>> {
  const pk = run === undefined ? `${organization}#waits` : runPartition({ organization, id: run });
  const page = await readPage<string>(platform.table, { pk, prefix: OPEN_PREFIX, after: cursor, limit });
  const ids = page.items.map(({ value }) => value);
  return { items: await stillOpen(platform, organization, ids), cursor: page.cursor };
}

export async function openWaitsOf(platform: Platform, run: RunId): Promise<Wait[]> {
  const ids = await readAll<string>(platform.table, { pk: runPartition(run), prefix: OPEN_PREFIX });
  return stillOpen(platform, run.organization, ids);
}
