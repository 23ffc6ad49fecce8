import { type Position, TASK_FORMAT } from '../compiler/position.ts';
import type { Key, Write } from '../platform/ports.ts';
import { Refusal } from '../values/errors.ts';
import type { Registered } from '../workspace/agents.ts';
import { derivedId, sha256, timedId } from '../workspace/ids.ts';
import { pack } from '../workspace/packed.ts';
import { create, overwrite, put, readMany, type Stored } from '../workspace/records.ts';
import type { Backend } from './backend.ts';
import { type ChildRecord, childKey } from './children.ts';
import { due, owe } from './due.ts';
import { cancelChild, endRun } from './end.ts';
import { joinLane, type Lane, openInLane } from './lanes.ts';
import {
  executionOf,
  findRun,
  isOpen,
  type ReplyTo,
  type Run,
  runFolder,
  runIndexKeys,
  runKey,
  type TriggerData,
} from './run.ts';
import { adoptUploads } from './uploads.ts';

export interface Dedupe {
  key: string;
  /** A repeat of the key with another fingerprint is refused. */
  fingerprint?: string;
  /** For ever if left out. */
  forMs?: number;
}

export interface StartRequest {
  organization: string;
  release: Omit<Registered, 'registeredAt'>;
  trigger: TriggerData;
  member?: string | undefined;
  attended?: boolean | undefined;
  /** A start that shares any of these with an earlier one gives that run. */
  dedupe: readonly Dedupe[];
  /** Runs of one agent in one lane go one at a time. Past `limit` open ones, a start is refused as `busy`. */
  lane?: Lane | undefined;
  replyTo?: ReplyTo | undefined;
  publicDay?: string | undefined;
  /** More for the transaction that stores the run. If a condition among them fails, this is asked again. */
  alongside?(runId: string): Promise<Write[]>;
  /** For a child run. `name` is the call, within the step, that starts it. */
  parent?: { run: Run; path: string; name: string; maxBudgetUsd?: number | undefined };
}

export interface Started {
  runId: string;
  duplicate: boolean;
}

interface DedupeRecord {
  run: string;
  fingerprint?: string | undefined;
  until?: number | undefined;
}

/** The release is no part of it, so a redelivery after a deploy is still a redelivery. */
function dedupeKey({ organization, release }: StartRequest, { key }: Dedupe): Key {
  return { pk: `${organization}#dedupe#${release.agent}#${sha256(key)}`, sk: 'run' };
}

function earlierRun(
  request: StartRequest,
  seen: (Stored<DedupeRecord> | undefined)[],
  now: number,
): string | undefined {
  const index = seen.findIndex((stored) => stored && now < (stored.value.until ?? Infinity));
  const record = seen[index]?.value;
  if (record && record.fingerprint !== request.dedupe[index]?.fingerprint) {
    throw new Refusal('conflict', 'This Idempotency-Key was used with another input. Send a new key.');
  }
  return record?.run;
}

async function newRun(backend: Backend, request: StartRequest, id: string, now: number): Promise<Run> {
  const { organization, release, trigger, member, parent } = request;
  return {
    organization,
    id,
    agent: release.agent,
    version: release.version,
    release: release.hash,
    machine: release.machine,
    status: 'running',
    trigger: await pack(backend.blobs, runFolder({ organization, id }), trigger),
    actor: trigger.actor,
    attended: request.attended,
    lane: request.lane?.name,
    replyTo: request.replyTo,
    publicDay: request.publicDay ?? parent?.run.publicDay,
    member,
    parents: parent && [
      ...(parent.run.parents ?? []),
      { run: parent.run.id, path: parent.path, maxBudgetUsd: parent.maxBudgetUsd },
    ],
    epoch: 1,
    execution: 1,
    wakes: 0,
    createdAt: now,
  };
}

/** The one way to start a run. Once it resolves, the run is stored and will be started. */
export async function startRun(backend: Backend, request: StartRequest): Promise<Started> {
  const { table, clock } = backend;
  const now = clock.now();
  const keys = request.dedupe.map((dedupe) => dedupeKey(request, dedupe));
  const { parent } = request;
  if (parent) keys.push(childKey(parent.run, derivedId(parent.path, parent.name)));
  const { organization } = request;
  const id = `run_${timedId(now)}`;
  let run: Run | undefined;
  let files: Write[] | undefined;
  for (;;) {
    const seen = keys.length > 0 ? await readMany<DedupeRecord>(table, keys) : [];
    const earlier = earlierRun(request, seen, now);
    if (earlier !== undefined && earlier !== id) {
      if (run && (files?.length || request.alongside || 'blob' in run.trigger))
        await backend.blobs.deleteFolder(runFolder(run));
      return { runId: earlier, duplicate: true };
    }
    const queued = request.lane
      ? [await joinLane(backend, { organization, id, agent: request.release.agent }, request.lane)]
      : [];
    // A child shares the files of its parent.
    files ??= parent ? [] : await adoptUploads(backend, { organization, id }, request.trigger);
    run ??= await newRun(backend, request, id, now);
    const stored = await table.write([
      create(runKey(run), run),
      ...files,
      ...queued,
      ...((await request.alongside?.(id)) ?? []),
      ...runIndexKeys(run).map((key) => overwrite(key, null)),
      ...request.dedupe.map(({ fingerprint, forMs }, index) =>
        put<DedupeRecord>(keys[index] as Key, seen[index], { run: id, fingerprint, until: forMs && now + forMs }),
      ),
      ...(parent
        ? [
            create<ChildRecord>(childKey(parent.run, derivedId(parent.path, parent.name)), {
              run: id,
              path: parent.path,
              name: parent.name,
            }),
          ]
        : []),
      owe(due({ kind: 'start', organization, run: id }, now)),
    ]);
    if (!stored && !(await findRun(backend, run))) continue;
    backend.log.info('A run started', {
      run: id,
      agent: run.agent,
      version: run.version,
      trigger: request.trigger.type,
    });
    backend.log.count('RunsStarted');
    await tryLaunch(backend, run);
    return { runId: id, duplicate: false };
  }
}

/** The input holds no clock or random value, so that starting twice is starting once. */
export async function launch(backend: Backend, run: Run): Promise<void> {
  const { organization, id, release, execution } = run;
  const above = run.parents?.at(-1);
  // A parent that ends cancels the children stored by then. This is for one stored just after. Its execution
  // starts all the same, in case a retry of the parent came first.
  const parent = above && (await findRun(backend, { organization, id: above.run }))?.value;
  if (above && !parent) return endRun(backend, run, { status: 'cancelled' });
  if (parent && !isOpen(parent)) await cancelChild(backend, parent, id);
  if (run.lane !== undefined && (await openInLane(backend, run, run.lane))[0]?.id !== id) return;
  const position: Position = {
    format: TASK_FORMAT,
    organization,
    run: id,
    release,
    execution,
    from: '',
    next: '',
    hops: 0,
  };
  return backend.engine.start(executionOf(run), position);
}

/** The due item stays either way: the sweep turns it into the watch over a run that is still open. */
export async function tryLaunch(backend: Backend, run: Run): Promise<void> {
  try {
    await launch(backend, run);
  } catch (error) {
    backend.log.error('The run is stored, and the sweep will start it', { run: run.id, error: String(error) });
  }
}
