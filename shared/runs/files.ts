import type { Key, Page, Platform, Write } from '../platform/ports.ts';
import { StepError } from '../values/errors.ts';
import type { FileContent, FileReference } from '../values/file.ts';
import { sha256 } from '../workspace/ids.ts';
import { overwrite, read, readPage } from '../workspace/records.ts';
import { type Lineage, rootOf, runFolder, runPartition } from './run.ts';

// A run and its children share one set of files, and can reach no other run's.

export const fileBlob = (run: Lineage, id: string): string => `${runFolder(rootOf(run))}/files/${id}`;

const FILE_PREFIX = 'file#';

const fileKey = (run: Lineage, id: string): Key => ({ pk: runPartition(rootOf(run)), sk: FILE_PREFIX + id });

export const fileRecord = (run: Lineage, file: FileReference): Write => overwrite(fileKey(run, file.id), file);

/** The same file gets the same id, so a step that is entered again stores nothing new. */
export function referenceTo({ name, type, bytes }: FileContent): FileReference {
  return { id: `file_${sha256(`${sha256(bytes)}${type}\n${name}`).slice(0, 32)}`, name, type, size: bytes.length };
}

export async function saveFile({ blobs, table }: Platform, run: Lineage, content: FileContent): Promise<FileReference> {
  const file = referenceTo(content);
  await blobs.put(fileBlob(run, file.id), content.bytes);
  await table.write([fileRecord(run, file)]);
  return file;
}

export async function findFile({ table }: Platform, run: Lineage, id: string): Promise<FileReference | undefined> {
  return (await read<FileReference>(table, fileKey(run, id)))?.value;
}

export async function listFiles(
  { table }: Platform,
  run: Lineage,
  { cursor, limit }: { cursor?: string | undefined; limit: number },
): Promise<Page<FileReference>> {
  const query = { pk: runPartition(rootOf(run)), prefix: FILE_PREFIX, after: cursor && FILE_PREFIX + cursor, limit };
  const page = await readPage<FileReference>(table, query);
  return { items: page.items.map(({ value }) => value), cursor: page.cursor?.slice(FILE_PREFIX.length) };
}

export async function readFile(
  { blobs }: Platform,
  run: Lineage,
  { id, name, type }: FileReference,
): Promise<FileContent> {
  const bytes = await blobs.get(fileBlob(run, id));
  if (!bytes)
    throw new StepError('missing_file', `"${name}" is not a file of this run. Pass it in when the run starts.`);
  return { name, type, bytes };
}
