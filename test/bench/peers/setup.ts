import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { build } from 'esbuild';
import { EXTERNAL, FOR_NODE } from '../../../infra/build/compile.ts';
import { packageRoot } from '../../../shared/platform/package-root.ts';

const here = join(packageRoot(), 'test', 'bench', 'peers');

/** No contender reports to its makers. */
export const QUIET = {
  DO_NOT_TRACK: '1',
  SCARF_ANALYTICS: 'false',
  LANGSMITH_TRACING: 'false',
  LANGCHAIN_TRACING_V2: 'false',
  MASTRA_TELEMETRY_DISABLED: '1',
  MASTRA_OFFLINE: 'true',
  RESTATE_DISABLE_TELEMETRY: 'true',
  RESTATE_LOGGING: 'ERROR',
};

// Standard output is kept for the tables.
const TO_STDERR = { stdio: ['ignore', 2, 2] };

export function requireProgram(name, advice) {
  if (spawnSync(name, ['--version']).error) throw new Error(`The comparison with peers needs ${name}. ${advice}`);
}

/** Mastra needs a newer Node than Stepwell does, and every contender runs on the same one. */
export function findNode() {
  if (Number.parseInt(process.versions.node, 10) >= 24) return process.execPath;
  const prefix = join(packageRoot(), '.cache', 'node24');
  const node = join(prefix, 'bin', 'node');
  if (existsSync(node)) return node;
  requireProgram('micromamba', 'It fetches Node 24. Install it, or run the benchmark on Node 24.');
  const from = ['--override-channels', '--channel', 'conda-forge'];
  execFileSync('micromamba', ['create', '--yes', '--quiet', '--prefix', prefix, ...from, 'nodejs=24'], TO_STDERR);
  return node;
}

export const versionOf = (node) => execFileSync(node, ['--version'], { encoding: 'utf8' }).trim();

export const peerVersion = (name) => JSON.parse(readFileSync(join(here, 'package.json'), 'utf8')).dependencies[name];

/** Again only when the lock file or Node has changed. No install script runs but the build of better-sqlite3. */
export function installPeers(node) {
  const stamp = join(here, 'node_modules', '.installed');
  const wanted = versionOf(node) + readFileSync(join(here, 'package-lock.json'), 'utf8');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === wanted) return;
  console.error(
    'Installing the peers. Compiling better-sqlite3 takes about two minutes, and needs g++, make and Python.',
  );
  const env = {
    ...process.env,
    ...QUIET,
    PATH: dirname(node) + delimiter + process.env.PATH,
    npm_config_build_from_source: 'true',
    npm_config_nodedir: dirname(dirname(node)),
  };
  const npm = (...args) => execFileSync('npm', [...args, '--prefix', here], { ...TO_STDERR, cwd: here, env });
  npm('ci', '--ignore-scripts');
  npm('rebuild', 'better-sqlite3', '--ignore-scripts=false');
  writeFileSync(stamp, wanted);
}

const AS_THE_CLI = { ...FOR_NODE, external: EXTERNAL, outdir: join(packageRoot(), '.cache', 'bench', 'stepwell') };

/** Gives a plain JavaScript file, so that no loader is measured. Each contender's library is as its users get it. */
export async function bundle(name) {
  const options = name === 'stepwell' ? AS_THE_CLI : { outdir: join(here, 'dist', name), packages: 'external' };
  rmSync(options.outdir, { recursive: true, force: true });
  const entryPoints = [join(here, 'contenders', `${name}.ts`)];
  await build({ entryPoints, bundle: true, platform: 'node', format: 'esm', logLevel: 'error', ...options });
  return join(options.outdir, `${name}.js`);
}
