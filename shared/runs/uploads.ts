import type { Key, Platform, Write } from '../platform/ports.ts';
import { Refusal } from '../values/errors.ts';
import { type FileContent, type FileReference, filesIn } from '../values/file.ts';
import { type Json, preview } from '../values/json.ts';
import { randomHex } from '../workspace/ids.ts';
import { overwrite, readMany } from '../workspace/records.ts';
import { due, owe } from './due.ts';
import { fileBlob, fileRecord } from './files.ts';
import { type RunId, runFolder, type TriggerData } from './run.ts';

// An upload belongs to the organization until it is discarded. Each run that it starts gets a copy.

const KEPT_MS = 24 * 3_600_000;

/** Their records join the transaction that stores the run, and their bytes are copied while the caller waits. */
export const MAX_INPUT_FILES = 50;
const MAX_INPUT_MEGABYTES = 150;

/** `onlyAgent` is the limit of the key that made it. */
type Upload = FileReference & { onlyAgent?: string | undefined };

const uploadKey = (organization: string, id: string): Key => ({ pk: `${organization}#upload#${id}`, sk: 'upload' });
const uploadFolder = (organization: string, id: string): string => `${organization}/uploads/${id}`;
const uploadBlob = (organization: string, id: string): string => `${uploadFolder(organization, id)}/bytes`;

/** Gives the key for its bytes. Their removal is owed before they exist, so that none are ever left behind. */
export async function openUpload(
  { table, clock }: Platform,
  organization: string,
  described: Omit<FileReference, 'id'> & { id?: string },
  onlyAgent?: string,
): Promise<{ file: FileReference; blob: string }> {
  const file = { id: `file_${randomHex(16)}`, ...described };
  const discard = due({ kind: 'discard', organization, upload: file.id }, clock.now() + KEPT_MS);
  await table.write([overwrite<Upload>(uploadKey(organization, file.id), { ...file, onlyAgent }), owe(discard)]);
  return { file, blob: uploadBlob(organization, file.id) };
}

/** For a file whose bytes are at hand. Only a test case, which replays a run, says what `id` it keeps. */
export async function storeUpload(
  platform: Platform,
  organization: string,
  { name, type, bytes }: FileContent,
  { onlyAgent, id }: { onlyAgent?: string | undefined; id?: string } = {},
): Promise<FileReference> {
  const described = { ...(id && { id }), name, type, size: bytes.length };
  const { file, blob } = await openUpload(platform, organization, described, onlyAgent);
  await platform.blobs.put(blob, bytes);
  return file;
}

export async function discardUpload({ table, blobs }: Platform, organization: string, id: string): Promise<void> {
  await table.write([{ delete: uploadKey(organization, id) }]);
  await blobs.deleteFolder(uploadFolder(organization, id));
}

const notUploaded = ({ name }: FileReference): Refusal =>
  new Refusal('invalid', `The file ${preview(name)} was not uploaded in the last day. Upload it with POST /v1/files.`);

async function findUploads(
  { table }: Platform,
  organization: string,
  named: FileReference[],
  strict: boolean,
): Promise<Upload[]> {
  if (named.length > MAX_INPUT_FILES) {
    throw new Refusal('too_large', `An input may have ${MAX_INPUT_FILES} files, not ${named.length}. Start more runs.`);
  }
  const keys = named.map(({ id }) => uploadKey(organization, id));
  const found = await readMany<Upload>(table, keys);
  const unknown = named.find((_, index) => !found[index]);
  if (unknown && strict) throw notUploaded(unknown);
  const uploads = found.flatMap((stored) => stored?.value ?? []);
  if (uploads.reduce((sum, { size }) => sum + size, 0) > MAX_INPUT_MEGABYTES * 1024 * 1024) {
    throw new Refusal('too_large', `An input's files may have ${MAX_INPUT_MEGABYTES} MB in all. Start more runs.`);
  }
  return uploads;
}

/** A key that is limited to an agent may use only what was uploaded under that limit. */
export async function refuseOthersUploads(
  platform: Platform,
  organization: string,
  agent: string,
  input: Json,
): Promise<void> {
  const named = filesIn(input);
  if (named.length === 0) return;
  const uploads = await findUploads(platform, organization, named, false);
  const other = named.find(({ id }) => uploads.find((upload) => upload.id === id)?.onlyAgent !== agent);
  if (other) throw notUploaded(other);
}

/**
 * Copies the uploads that the input refers to into a run that is about to be stored, and gives the records to store
 * with it. A sender's payload may look like a file by chance or design: that reference then opens nothing.
 */
export async function adoptUploads(platform: Platform, run: RunId, { type, input }: TriggerData): Promise<Write[]> {
  const named = filesIn(input);
  if (named.length === 0) return [];
  const { blobs } = platform;
  const strict = type === 'manual' || type === 'form';
  const records: Write[] = [];
  // One at a time, so that one file is all that is held in memory.
  for (const { onlyAgent: _limit, ...file } of await findUploads(platform, run.organization, named, strict)) {
    const bytes = await blobs.get(uploadBlob(run.organization, file.id));
    if (bytes?.length === file.size) {
      await blobs.put(fileBlob(run, file.id), bytes);
      records.push(fileRecord(run, file));
    } else if (strict) {
      await blobs.deleteFolder(runFolder(run));
      throw new Refusal(
        'invalid',
        `The ${file.size} bytes of ${preview(file.name)} have not arrived. Upload it again.`,
      );
    }
  }
  return records;
}
