import { existsSync } from 'node:fs';
import { readdir, readFile, realpath, stat } from 'node:fs/promises';
import { isAbsolute, join, relative, resolve } from 'node:path';
import { MAX_SOURCE_BYTES } from '../definition/source.ts';

export const DEFINITION: RegExp = /\.(ya?ml|json)$/i;

// These take a path from the project's folder.
export const isOutside = (path: string): boolean => path.split(/[\\/]/)[0] === '..' || isAbsolute(path);
export const isProjectFile = (path: string): boolean => /(^|(?<!\bagents)[\\/])stepwell\.(ya?ml|json)$/i.test(path);
/** Settings, secrets and stored runs, which whoever writes an agent must not reach through it. */
export const isPrivate = (path: string): boolean =>
  isProjectFile(path) || /(^|[\\/])\.(env(\.[^\\/]*)?|stepwell|git)($|[\\/])/i.test(path);

export function ifMissing<Value>(value: Value): (error: NodeJS.ErrnoException) => Value {
  return (error) => {
    if (error.code === 'ENOENT' || error.code === 'ENOTDIR') return value;
    throw error;
  };
}

/** Sorted, without hidden files such as editors leave. None if there is no such folder. */
export async function namesIn(folder: string): Promise<string[]> {
  const names = await readdir(folder).catch(ifMissing([]));
  return names.filter((name) => !name.startsWith('.')).sort();
}

/** With its byte order mark. Throws an error that names the file as `shownAs`. */
export async function readExactText(
  path: string,
  shownAs: string,
  maxBytes: number = MAX_SOURCE_BYTES,
): Promise<string> {
  const found = await stat(path);
  if (!found.isFile()) throw new Error(`${shownAs} is not a file`);
  if (found.size > maxBytes) throw new Error(`${shownAs} is larger than ${maxBytes / 2 ** 20} MB`);
  const bytes = await readFile(path);
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    throw new Error(`${shownAs} is not saved as UTF-8`);
  }
}

export async function readText(...file: Parameters<typeof readExactText>): Promise<string> {
  return (await readExactText(...file)).replace(/^\uFEFF/, '');
}

/** Where a path that someone wrote in a file leads. Windows writes `\`, and macOS may store é as e and an accent. */
export function pathFrom(base: string, written: string): string {
  const path = written.replaceAll('\\', '/');
  const spellings = [path, path.normalize('NFC'), path.normalize('NFD')].map((each) => resolve(base, each));
  return spellings.find((each) => existsSync(each)) ?? resolve(base, path);
}

/** Looks in each of `bases`. Links are followed before the place is judged. */
export async function findInside(dir: string, bases: string[], file: string): Promise<string> {
  for (const base of bases) {
    const path = await realpath(pathFrom(base, file)).catch(ifMissing(undefined));
    if (path === undefined) continue;
    const inside = relative(await realpath(dir), path);
    if (isOutside(inside)) throw new Error(`${file} is outside the project`);
    if (isPrivate(inside)) throw new Error(`${file} holds the project's settings, secrets or data`);
    return path;
  }
  throw new Error(`there is no file ${file}`);
}

/** Looks in `folder`, then at the top of the project. */
export async function readScript(dir: string, folder: string, file: string): Promise<string> {
  return readText(await findInside(dir, [join(dir, folder), dir], file), file);
}
