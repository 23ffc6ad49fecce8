import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { parseArgs } from 'node:util';
import Database from 'libsql';
import pLimit from 'p-limit';
import { packageRoot } from '../../shared/platform/package-root.ts';
import { messageOf } from '../../shared/values/errors.ts';
import { type Bundle, bundles } from './bundles.ts';

const LOCK_WAIT_MS = 300_000;
/** All of them at once take gigabytes, and an install from git builds on the user's machine. */
const BUNDLES_AT_ONCE = 3;
const dist = join(packageRoot(), 'dist');
const scratch = join(packageRoot(), '.cache');

/** Builds take turns, or one could prune a chunk that another has just written. SQLite's lock dies with its process. */
function lock(): Database.Database {
  mkdirSync(scratch, { recursive: true });
  const database = new Database(join(scratch, 'build.lock'));
  database.exec(`PRAGMA busy_timeout = ${LOCK_WAIT_MS}; BEGIN EXCLUSIVE`);
  return database;
}

/** A reader sees the old file or the new one, never a part. */
function writeIfChanged(path: string, contents: Uint8Array): void {
  if (existsSync(path) && readFileSync(path).equals(contents)) return;
  const draft = join(scratch, `build-${process.pid}.tmp`);
  const isProgram = String.fromCharCode(...contents.subarray(0, 2)) === '#!';
  writeFileSync(draft, contents, { mode: isProgram ? 0o755 : 0o644 });
  mkdirSync(dirname(path), { recursive: true });
  renameSync(draft, path);
}

function prune(folder: string, keep: string[]): void {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (entry.isDirectory() && keep.some((kept) => kept.startsWith(path + sep))) prune(path, keep);
    else if (!keep.includes(path)) rmSync(path, { recursive: true });
  }
}

/** Returns the bundle's paths. A bundle that fails leaves its last good files in place. */
async function write({ folder, isAsset, make }: Bundle): Promise<string[]> {
  try {
    const files = [...(await make())].map(([path, contents]) => ({ path: join(dist, folder, path), contents }));
    for (const { path, contents } of files) writeIfChanged(path, contents);
    const paths = files.map(({ path }) => path);
    if (isAsset) prune(join(dist, folder), paths);
    return paths;
  } catch (error) {
    console.error(`dist/${folder} was not built. ${messageOf(error)}`);
    process.exitCode = 1;
    return [];
  }
}

// Naming folders of dist/, such as `browser`, builds those alone.
const { values, positionals } = parseArgs({ allowPositionals: true, options: { clean: { type: 'boolean' } } });
const chosen = bundles().filter(({ folder }) => positionals.length === 0 || positionals.includes(folder));
const held = lock();
const written = await pLimit(BUNDLES_AT_ONCE).map(chosen, write);
if (values.clean && positionals.length === 0 && !process.exitCode) prune(dist, written.flat());
held.close();
