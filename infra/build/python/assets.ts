import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { build } from 'esbuild';
import { packageRoot } from '../../../shared/platform/package-root.ts';
import { DENO_RUN, denoEnvironment, installedDeno } from '../../../shared/sandbox/python/deno.ts';
import { PYTHON_ASSETS } from '../../../shared/sandbox/python/protocol.ts';
import type { Files } from '../compile.ts';

const GUEST = join(packageRoot(), 'shared/sandbox/python/guest');
const CACHE = join(packageRoot(), '.cache', 'python');
const PYODIDE = ['pyodide.asm.mjs', 'pyodide.asm.wasm', 'python_stdlib.zip', 'pyodide-lock.json'];
const MODULES = ['stepwell_runner.py', 'stepwell_values.py'];
const MAKER = 'snapshot.mjs';

async function forDeno(entry: string): Promise<Uint8Array> {
  const { outputFiles } = await build({
    entryPoints: [join(GUEST, entry)],
    bundle: true,
    write: false,
    minify: true,
    format: 'esm',
    platform: 'neutral',
    mainFields: ['module', 'main'],
    external: ['node:*', 'ws'],
    logLevel: 'error',
  });
  return Buffer.concat(outputFiles.map(({ contents }) => contents));
}

/** Making one takes seconds and never gives the same bytes twice, so it is kept under the hash of what went in. */
async function snapshotOf(sources: Files): Promise<Uint8Array> {
  const hash = createHash('sha256');
  for (const contents of sources.values()) hash.update(contents);
  const kept = join(CACHE, `${hash.digest('hex')}.bin`);
  if (existsSync(kept)) return readFileSync(kept);
  // Builds take turns, so no other is reading the old one.
  rmSync(CACHE, { recursive: true, force: true });
  mkdirSync(CACHE, { recursive: true });
  const cwd = mkdtempSync(join(CACHE, 'making-'));
  for (const [name, contents] of sources) writeFileSync(join(cwd, name), contents);
  const args = [...DENO_RUN, '--allow-read=.', '--allow-write=.', MAKER, PYTHON_ASSETS.snapshot, ...MODULES];
  await promisify(execFile)(installedDeno(), args, { cwd, env: denoEnvironment(join(cwd, MAKER)) }).catch((error) => {
    console.error(error.stderr);
    throw new Error("Python's snapshot could not be made.", { cause: error });
  });
  renameSync(join(cwd, PYTHON_ASSETS.snapshot), kept);
  rmSync(cwd, { recursive: true });
  return readFileSync(kept);
}

/** All that Python needs apart from Deno. It is WebAssembly and its memory, and so the same on every platform. */
export async function pythonAssets(): Promise<Files> {
  const { resolve } = createRequire(import.meta.url);
  const shared: Files = new Map(PYODIDE.map((name) => [name, readFileSync(resolve(`pyodide/${name}`))]));
  shared.set(PYTHON_ASSETS.packages, readFileSync(new URL(PYTHON_ASSETS.packages, import.meta.url)));
  const modules = MODULES.map((name) => [name, readFileSync(join(GUEST, name))] as const);
  const snapshot = await snapshotOf(new Map([...shared, ...modules, [MAKER, await forDeno('snapshot.ts')]]));
  return shared
    .set(PYTHON_ASSETS.snapshot, snapshot)
    .set(PYTHON_ASSETS.interpreter, await forDeno('interpreter.ts'))
    .set(PYTHON_ASSETS.supervisor, await forDeno('supervisor.ts'));
}
