import type { Version } from '../definition/release.ts';
import type { Execution, Key, Page, Platform, Write } from '../platform/ports.ts';
import { Refusal } from '../values/errors.ts';
import type { Json, JsonObject } from '../values/json.ts';
import type { Packed } from '../workspace/packed.ts';
import { overwrite, read, readMany, readPage, type Stored } from '../workspace/records.ts';

export const RUN_STATUSES = ['running', 'waiting', 'completed', 'failed', 'cancelled'] as const;
export type RunStatus = (typeof RUN_STATUSES)[number];

export type Actor = { id: string; email?: string; verified: boolean };

/** What templates see as `trigger`. */
export type TriggerData = { type: string; input: Json; actor: Actor | null; headers?: Record<string, string> };

/** Where a run's replies go. Each channel keeps in `address` what it needs, which is never a secret. */
export interface ReplyTo {
  channel: 'email' | 'chat';
  address: JsonObject;
}

export interface RunError {
  code: string;
  message: string;
  node: string | null;
}

export interface RunId {
  organization: string;
  id: string;
}

export interface Parent {
  run: string;
  /** Its step that started the child. */
  path: string;
  /** Its agent's, which covers the child too. */
  maxBudgetUsd?: number | undefined;
}

export interface Lineage extends RunId {
  /** For a child run: the runs above it, the first one first. */
  parents?: Parent[] | undefined;
}

export const rootOf = ({ organization, id, parents }: Lineage): RunId => ({
  organization,
  id: parents?.[0]?.run ?? id,
});

export interface Run extends Lineage {
  agent: string;
  version: Version;
  /** The hash of its bundle. */
  release: string;
  machine: string;
  status: RunStatus;
  trigger: Packed<TriggerData>;
  actor: Actor | null;
  /** A member or the host's own operator started it, not an outside sender. */
  attended?: boolean | undefined;
  /** It starts only when the runs before it in this lane have ended. */
  lane?: string | undefined;
  replyTo?: ReplyTo | undefined;
  /** What it spends on models counts against its agent's public allowance for this day. */
  publicDay?: string | undefined;
  /** Whose rights it uses. */
  member?: string;
  /** Raised by each retry. */
  epoch: number;
  /** The latest ones, each with the release and the error that it left behind. */
  retries?: {
    at: number;
    by?: string | undefined;
    from?: string | undefined;
    version: Version;
    release: string;
    error?: RunError | undefined;
  }[];
  /** Set until a retry has cleared the journal: the release that wrote it, and the steps to do again from. */
  clearing?: { release: string; redone: Packed<string[]> } | undefined;
  /** Raised by each retry, and whenever a full history is left for a fresh one. */
  execution: number;
  /** When that execution began, if it is not the first. */
  executionAt?: number;
  /** How many of its executions the platform has failed. */
  revivals?: number;
  /** Raised whenever something that it may wait for has happened. */
  wakes: number;
  /** The paths of the latest wakes, so that a loop need not look at every item that waits. */
  woken?: string[];
  /** It has had the status `waiting`, and so is in that index for as long as it is open. */
  waited?: true;
  /** A container failed with work under way, so even a run that completes may have uncertain writes. */
  abandonedWork?: true;
  /** The task token that its execution last parked on. It never leaves the server. */
  park?: { token: string; hops: number; attempt: number; until: number };
  output?: Packed;
  error?: RunError;
  /** Writes that were under way or unknown when it ended, and so may have taken effect. */
  uncertainWrites?: { path: string; summary: string }[];
  createdAt: number;
  endedAt?: number;
}

export const isOpen = ({ status }: Run): boolean => status === 'running' || status === 'waiting';

export const runPartition = ({ organization, id }: RunId): string => `${organization}#run#${id}`;
export const runKey = (run: RunId): Key => ({ pk: runPartition(run), sk: 'run' });
export const runFolder = ({ organization, id }: RunId): string => `${organization}/runs/${id}`;

export const executionOf = (run: Run): Execution => ({ machine: run.machine, name: `${run.id}-${run.execution}` });

/** These statuses are rare and looked for, so each has an index. A run that just completes pays for none of them. */
const INDEXES = { running: 'runs', completed: 'runs', waiting: 'waiting', failed: 'failed', cancelled: 'cancelled' };

const indexPartition = (organization: string, index: string, agent: string | undefined): string =>
  agent === undefined ? `${organization}#${index}` : `${organization}#${index}#${agent}`;

export function runIndexKeys(run: Run): Key[] {
  const { organization, agent, id } = run;
  const indexes = new Set(['runs', INDEXES[isOpen(run) && run.waited ? 'waiting' : run.status]]);
  return [...indexes].flatMap((index) =>
    [undefined, agent].map((name) => ({ pk: indexPartition(organization, index, name), sk: id })),
  );
}

/** Goes in the transaction that ends a run, reopens it or sets `waited`. */
export function reindex(before: Run, after: Run): Write[] {
  const [had, has] = [runIndexKeys(before), runIndexKeys(after)];
  const without = (keys: Key[], others: Key[]): Key[] => keys.filter((key) => !others.some(({ pk }) => pk === key.pk));
  return [
    ...without(had, has).map((key) => ({ delete: key })),
    ...without(has, had).map((key) => overwrite(key, null)),
  ];
}

export const findRun = ({ table }: Platform, run: RunId): Promise<Stored<Run> | undefined> => read(table, runKey(run));

export const noSuchRun = (id: string): Refusal =>
  new Refusal('not_found', `There is no run "${id}". \`stepwell runs list\` shows them.`);

export async function readRun(platform: Platform, run: RunId): Promise<Run> {
  const stored = await findRun(platform, run);
  if (!stored) throw noSuchRun(run.id);
  return stored.value;
}

export interface RunFilter {
  agent?: string | undefined;
  status?: RunStatus | undefined;
  /** The code of its error. */
  error?: string | undefined;
  /** It began at or after this instant. */
  since?: number | undefined;
  cursor?: string | undefined;
  limit: number;
}

/** Bounds the work of one request for what is rare within its index; the cursor carries on from there. */
const MAX_SCANNED = 2000;

const matches = (run: Run, { status = run.status, error = run.error?.code }: RunFilter): boolean =>
  run.status === status && run.error?.code === error;

/** Newest first. */
export async function listRuns({ table }: Platform, organization: string, filter: RunFilter): Promise<Page<Run>> {
  const index = filter.error === undefined ? INDEXES[filter.status ?? 'completed'] : INDEXES.failed;
  const pk = indexPartition(organization, index, filter.agent);
  const items: Run[] = [];
  let after = filter.cursor;
  for (let scanned = 0; scanned < MAX_SCANNED; ) {
    const limit = (filter.status ?? filter.error) ? Math.max(filter.limit, 100) : filter.limit;
    const page = await readPage<null>(table, { pk, after, limit, descending: true });
    const keys = page.items.map(({ key }) => runKey({ organization, id: key.sk }));
    for (const [at, stored] of (await readMany<Run>(table, keys)).entries()) {
      if (stored && stored.value.createdAt < (filter.since ?? 0)) return { items };
      if (!stored || !matches(stored.value, filter)) continue;
      if (items.push(stored.value) < filter.limit) continue;
      return at < keys.length - 1 || page.cursor ? { items, cursor: stored.value.id } : { items };
    }
    after = page.cursor;
    if (after === undefined) break;
    scanned += limit;
  }
  return { items, cursor: after };
}
