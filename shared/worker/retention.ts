import type { Key, Table } from '../platform/ports.ts';
import type { Backend } from '../runs/backend.ts';
import { listChildren } from '../runs/children.ts';
import { type DueItem, due } from '../runs/due.ts';
import { findRun, isOpen, type Run, type RunId, runFolder, runIndexKeys } from '../runs/run.ts';
import { partitionsOf } from '../runs/step-list.ts';
import { durationMs } from '../values/duration.ts';
import { ASKED_PREFIX, waitKey } from '../waits/wait.ts';
import { type Stored, scan } from '../workspace/records.ts';
import { readConfig, retentionOf } from '../workspace/settings.ts';

/** Counted from the run's end. Nothing of a run carries an expiry of its own, so nothing can expire under an open one. */
export async function duePurge(backend: Backend, { organization, id, endedAt = 0 }: Run): Promise<DueItem> {
  const retention = retentionOf(await readConfig(backend, organization));
  return due({ kind: 'purge', organization, run: id }, endedAt + durationMs(retention));
}

const DELETES_AT_ONCE = 100;

/** One by one, since DynamoDB bills a transaction double. A wait goes before the record through which it is found. */
async function deletePartition(table: Table, organization: string, pk: string): Promise<void> {
  const batch: Key[] = [];
  const flush = (): Promise<unknown> => Promise.all(batch.splice(0).map((key) => table.write([{ delete: key }])));
  for await (const { key, value } of scan(table, { pk })) {
    if (key.sk.startsWith(ASKED_PREFIX))
      await deletePartition(table, organization, waitKey(organization, String(value)).pk);
    if (batch.push(key) === DELETES_AT_ONCE) await flush();
  }
  await flush();
}

/** False if the run has changed since it was read. */
async function remove(backend: Backend, id: RunId, seen: Stored<Run> | undefined): Promise<boolean> {
  const { table, blobs } = backend;
  // The run goes first, so that nothing can carry on over half a journal.
  if (seen) {
    const index = runIndexKeys(seen.value).map((key) => ({ delete: key }));
    if (!(await table.write([{ delete: seen.key, ifRev: seen.rev }, ...index]))) return false;
  }
  for (const { run } of await listChildren(backend, id)) {
    const child = { organization: id.organization, id: run };
    if (!(await remove(backend, child, await findRun(backend, child)))) return false;
  }
  await blobs.deleteFolder(runFolder(id));
  // Each comes after those that are found through it, so a purge that is cut short can begin again.
  for (const pk of await partitionsOf(backend, id)) await deletePartition(table, id.organization, pk);
  return true;
}

/** A child goes with its parent, whose retry may need it. Dedupe keys stay, so that an old delivery still starts nothing. */
export async function purge(backend: Backend, id: RunId): Promise<DueItem | undefined> {
  const now = backend.clock.now();
  const seen = await findRun(backend, id);
  // An open run has been retried, and its next end will owe a purge of its own.
  if (seen && (isOpen(seen.value) || seen.value.parents)) return undefined;
  const later = seen && (await duePurge(backend, seen.value));
  if (later && later.dueAt > now) return later;
  return (await remove(backend, id, seen))
    ? undefined
    : due({ kind: 'purge', organization: id.organization, run: id.id }, now);
}
