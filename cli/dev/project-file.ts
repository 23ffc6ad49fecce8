import { randomUUID } from 'node:crypto';
import { link, lstat, mkdir, open, realpath, rename, rm, stat } from 'node:fs/promises';
import { basename, dirname, join, relative, sep } from 'node:path';
import pLimit from 'p-limit';
import { MAX_SOURCE_BYTES, TOO_LARGE } from '../../shared/definition/source.ts';
import { hasCode } from '../../shared/platform/local/files.ts';
import {
  ifMissing,
  isOutside,
  isPrivate,
  isProjectFile,
  namesIn,
  readExactText,
} from '../../shared/releases/project-files.ts';
import type { Saved, Saving, TextFile } from '../../shared/runs/project-files.ts';
import { messageOf, Refusal } from '../../shared/values/errors.ts';
import { sha256 } from '../../shared/workspace/ids.ts';

// One file of a project, as the console may read and write it.

export interface Place {
  /** As people know it, from the project's folder. */
  file: string;
  /** Absolute, with links followed. */
  path: string;
}

/** Folders that are made, not written. */
const GENERATED = /^releases\/|(^|\/)(node_modules|cdk\.out)\//i;

const inTurn = pLimit(1);

/** As `realpath`, for a file that may not exist yet. Undefined if a link on the way leads nowhere. */
async function realPlace(path: string): Promise<string | undefined> {
  const real = await realpath(path).catch(ifMissing(undefined));
  if (real !== undefined || (await lstat(path).catch(ifMissing(undefined)))) return real;
  const folder = await realPlace(dirname(path));
  return folder && join(folder, basename(path));
}

async function liesInOtherProject(root: string, path: string): Promise<boolean> {
  for (let folder = dirname(path); folder.length > root.length; folder = dirname(folder)) {
    const names = await namesIn(folder);
    if (names.some((name) => isProjectFile(relative(root, join(folder, name))))) return true;
  }
  return false;
}

/** Judges a file by where it really is. `kind` is what the name must match there too. */
export async function placeOf(dir: string, file: string, kind: RegExp): Promise<Place> {
  const refuse = (why: string): never => {
    throw new Refusal('invalid', `${file} ${why}. Use a file of this project's own, under agents/.`);
  };
  const root = await realpath(dir);
  const path = await realPlace(join(root, file)).catch((error) => refuse(`cannot be reached (${error.code})`));
  if (path === undefined) return refuse('is behind a link that leads nowhere');
  const inside = relative(root, path).replaceAll(sep, '/');
  if (isOutside(inside) || (await liesInOtherProject(root, path))) refuse('is outside the project');
  if (isPrivate(inside) || GENERATED.test(inside) || !kind.test(inside))
    refuse('is not a file that can be edited here');
  return { file, path };
}

/** Undefined if there is no such file. */
export async function readPlace({ file, path }: Place): Promise<TextFile | undefined> {
  const text = await readExactText(path, file)
    .catch(ifMissing(undefined))
    .catch((error) => {
      throw new Refusal('invalid', `${messageOf(error)}. Save it as a UTF-8 text file of at most 1 MB.`);
    });
  return text === undefined ? undefined : { file, text, revision: sha256(text) };
}

export function checkText(text: string): void {
  if (Buffer.byteLength(text) > MAX_SOURCE_BYTES) {
    throw new Refusal('too_large', `The text ${TOO_LARGE}. Split it, or move scripts to files of their own.`);
  }
  if (/\p{Cs}/u.test(text)) throw new Refusal('invalid', 'The text holds half of a character. Remove it.');
}

const taken = (file: string): Refusal =>
  new Refusal('conflict', `${file} exists already. Open it, or choose another name.`);

export function checkRevision(file: string, found: TextFile | undefined, revision: string | null): void {
  if ((found?.revision ?? null) === revision) return;
  if (revision === null) throw taken(file);
  throw new Refusal(
    'conflict',
    `${file} has ${found ? 'changed' : 'been removed'} since it was opened. Open it again.`,
  );
}

async function stage(staged: string, text: string, mode: number | undefined): Promise<void> {
  const handle = await open(staged, 'wx', mode);
  try {
    // Opening takes the umask off the mode.
    if (mode !== undefined) await handle.chmod(mode);
    await handle.writeFile(text);
    await handle.sync();
  } finally {
    await handle.close();
  }
}

/** The file appears whole or not at all. An editor takes no lock, so the revision is compared at the last moment. */
async function replace(place: Place, { text, revision }: Saving): Promise<void> {
  const { file, path } = place;
  const mode = revision === null ? undefined : (await stat(path)).mode & 0o7777;
  if (mode !== undefined && (mode & 0o200) === 0)
    throw new Refusal('conflict', `${file} is read-only. Make it writable.`);
  const staged = join(dirname(path), `.${randomUUID()}`);
  await mkdir(dirname(path), { recursive: true });
  try {
    await stage(staged, text, mode);
    checkRevision(file, await readPlace(place), revision);
    await (revision === null ? link : rename)(staged, path);
  } finally {
    await rm(staged, { force: true });
  }
}

/** With no `revision`, it replaces whatever is there. */
export function savePlace(place: Place, { text, revision }: Pick<Saving, 'text'> & Partial<Saving>): Promise<Saved> {
  checkText(text);
  return inTurn(async () => {
    const found = await readPlace(place);
    const saving = { text, revision: revision === undefined ? (found?.revision ?? null) : revision };
    // A save that is sent again, after its answer was lost, is no conflict.
    if (found?.text === text && saving.revision !== null) return { ...found, changed: false };
    checkRevision(place.file, found, saving.revision);
    await replace(place, saving).catch((error) => {
      if (error instanceof Refusal) throw error;
      if (hasCode(error, 'EEXIST') && error.syscall === 'link') throw taken(place.file);
      throw new Refusal('conflict', `${place.file} cannot be written (${error.code}). Check its folder and the disk.`);
    });
    return { file: place.file, text, revision: sha256(text), changed: true };
  });
}
