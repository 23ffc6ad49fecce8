import { machineName } from '../../compiler/compile.ts';
import type { Bundle } from '../../definition/release.ts';
import { MAX_TRANSACTION_WRITES, type Write } from '../../platform/ports.ts';
import type { Backend } from '../../runs/backend.ts';
import { due, owe } from '../../runs/due.ts';
import { joinLane } from '../../runs/lanes.ts';
import { findRun, isOpen, type Run, type RunId, readRun, reindex, runFolder, runKey } from '../../runs/run.ts';
import { launch } from '../../runs/start.ts';
import { Refusal } from '../../values/errors.ts';
import { currentRelease, type Registered, readAgent, refuseIfPaused } from '../../workspace/agents.ts';
import { type Author, audited } from '../../workspace/audit.ts';
import { readBundle } from '../../workspace/bundles.ts';
import { pack, unpack } from '../../workspace/packed.ts';
import { replace, type Stored, update } from '../../workspace/records.ts';
import { closeWaits } from '../abandon.ts';
import { clearance } from './clear.ts';
import { hazardOf, misfits } from './fit.ts';
import { readHistory } from './history.ts';
import { locate } from './paths.ts';
import { refuseAnothersAccount } from './personal-accounts.ts';
import { Redo } from './redo.ts';

const MAX_NAMED = 10;
const MAX_REMEMBERED = 20;
const MAX_IN_LANE = 100;

export interface RetryRequest {
  /** Unset for a child, which its parent's retry carries on. */
  author?: Author;
  /** The path of a step to do again, with all that follows it. */
  from?: string | undefined;
  by?: string | undefined;
}

type Target = Pick<Registered, 'version' | 'hash' | 'machine'>;

/** Advances the epoch, and owes the clearing of the journal. False if the run has changed since it was read. */
async function reopen(
  backend: Backend,
  seen: Stored<Run>,
  target: Target,
  { from, by, author }: RetryRequest,
  changes: Partial<Run> = {},
): Promise<boolean> {
  const {
    output: _output,
    error,
    endedAt: _endedAt,
    park: _park,
    uncertainWrites: _uncertain,
    revivals: _revivals,
    ...run
  } = seen.value;
  const at = backend.clock.now();
  // If the last retry never finished clearing, the journal is still that of the release before it.
  const unfinished = run.clearing ? await unpack(backend.blobs, run.clearing.redone) : [];
  const redone = await pack(backend.blobs, runFolder(run), from === undefined ? unfinished : [...unfinished, from]);
  const retry = { at, by, from, version: run.version, release: run.release, error };
  const reopened: Run = {
    ...{
      ...run,
      ...changes,
      status: 'running',
      version: target.version,
      release: target.hash,
      machine: target.machine,
    },
    ...{ epoch: run.epoch + 1, execution: run.execution + 1, executionAt: at },
    retries: [...(run.retries ?? []), retry].slice(-MAX_REMEMBERED),
    clearing: { release: run.clearing?.release ?? run.release, redone },
  };
  const start = due({ kind: 'start', organization: run.organization, run: run.id }, at);
  const queued = run.lane === undefined ? [] : [await joinLane(backend, run, { name: run.lane, limit: MAX_IN_LANE })];
  const details = { agent: run.agent, version: target.version, from };
  const noted = author
    ? [audited(backend, run.organization, author, { action: 'run.retried', target: run.id, details })]
    : [];
  return backend.table.write([
    replace(seen, reopened),
    ...reindex(seen.value, reopened),
    owe(start),
    ...queued,
    ...noted,
  ]);
}

/** The one that wrote the journal, and the one to go on with. */
function bundlesOf(
  backend: Backend,
  { organization, clearing, release }: Run,
  next: string,
): Promise<[Bundle, Bundle]> {
  return Promise.all([
    readBundle(backend, organization, clearing?.release ?? release),
    readBundle(backend, organization, next),
  ]);
}

async function refuseIfUnfit(backend: Backend, run: Run, target: Target, from: string | undefined): Promise<void> {
  const [before, after] = await bundlesOf(backend, run, target.hash);
  if (from !== undefined && !locate(after.agent, from)) {
    throw new Refusal(
      'invalid',
      `${run.agent} has no step "${from}". Name a node, or one inside a loop by its path, such as bills[3].post.`,
    );
  }
  const history = await readHistory(backend, run);
  const lost = misfits(history, before, after);
  if (lost.length === 0) {
    const hazard = hazardOf(history, new Redo(history, before, after, from === undefined ? [] : [from]), after);
    if (hazard)
      throw new Refusal('conflict', `This retry would do too much again: ${hazard}. Retry from a later step.`);
    return;
  }
  const named =
    lost.slice(0, MAX_NAMED).join(', ') + (lost.length > MAX_NAMED ? ` and ${lost.length - MAX_NAMED} more` : '');
  throw new Refusal(
    'conflict',
    `A retry could send a write again, since the agent no longer has the step that sent it: ${named}. Give that step its old name, type and place.`,
  );
}

/** Continues a failed or cancelled run over its journal, on the agent's current definition. */
export async function retryRun(backend: Backend, id: RunId, request: RetryRequest): Promise<void> {
  const run = await readRun(backend, id);
  const { epoch, parents, agent } = run;
  if (parents) throw new Refusal('invalid', `This is a child run. Retry ${parents[0]?.run}, which carries it on.`);
  const record = await readAgent(backend, id.organization, agent);
  refuseIfPaused(record);
  const target = currentRelease(record);
  await refuseAnothersAccount(backend, run, target.hash, request.by);
  for (let seen = await findRun(backend, id); seen?.value.epoch === epoch; seen = await findRun(backend, id)) {
    const { status } = seen.value;
    if (status !== 'failed' && status !== 'cancelled')
      throw new Refusal('conflict', `Only a failed or cancelled run can be retried, and this one is ${status}.`);
    await refuseIfUnfit(backend, seen.value, target, request.from);
    if (await reopen(backend, seen, target, request)) break;
  }
  await carryOn(backend, id).catch((error) =>
    backend.log.error('The retry is stored, and the sweep will start it', { run: id.id, error: String(error) }),
  );
}

/** Every batch is conditional on the run, so that a second worker at this cannot clear what the new epoch has written. */
async function apply(backend: Backend, seen: Stored<Run>, groups: Write[][]): Promise<boolean> {
  const perBatch = Math.floor((MAX_TRANSACTION_WRITES - 1) / 2);
  for (let from = 0; from < groups.length; from += perBatch) {
    const writes = [{ check: seen.key, ifRev: seen.rev }, ...groups.slice(from, from + perBatch).flat()];
    if (!(await backend.table.write(writes))) return false;
  }
  return true;
}

/** It leaves `clearing` set if it has to be begun again. */
async function clear(backend: Backend, seen: Stored<Run>, clearing: NonNullable<Run['clearing']>): Promise<void> {
  const run = seen.value;
  const { version } = run;
  const [before, after] = await bundlesOf(backend, run, run.release);
  const history = await readHistory(backend, run);
  const chosen = await unpack(backend.blobs, clearing.redone);
  const redo = new Redo(history, before, after, chosen);
  const known = new Set(chosen);
  // Clearing removes the entries that call for these, so they are stored first.
  if (redo.starts.some((path) => !known.has(path))) {
    const redone = await pack(backend.blobs, runFolder(run), redo.starts);
    await backend.table.write([replace(seen, { ...run, clearing: { ...clearing, redone } })]);
    return;
  }
  const { writes, resumed } = await clearance(backend.blobs, run, history, redo, after.agent);
  await closeWaits(backend, { ...run, epoch: run.epoch - 1 });
  if (!(await apply(backend, seen, writes))) return;
  for (const { run: child, path } of resumed) {
    const frozen = after.children?.[child.agent];
    const stored = await findRun(backend, child);
    if (!frozen || !stored || stored.value.epoch !== child.epoch) continue;
    const parents = [...(run.parents ?? []), { run: run.id, path, maxBudgetUsd: after.agent.maxBudgetUsd }];
    if (
      !(await reopen(
        backend,
        stored,
        { version, hash: frozen.hash, machine: machineName({ ...frozen, version: 'child' }) },
        {},
        { parents },
      ))
    )
      return;
    await carryOn(backend, child);
  }
  await update<Run>(backend.table, runKey(run), (current) =>
    current?.epoch === run.epoch && isOpen(current) ? { ...current, clearing: undefined } : undefined,
  );
}

/** Clears the journal if a retry has left that to do, and starts the run's execution. */
export async function carryOn(backend: Backend, id: RunId): Promise<void> {
  for (let seen = await findRun(backend, id); seen && isOpen(seen.value); seen = await findRun(backend, id)) {
    if (!seen.value.clearing) return launch(backend, seen.value);
    await clear(backend, seen, seen.value.clearing);
  }
}
