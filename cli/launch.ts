// The `stepwell` bin. It runs the built command's chunks itself, because Node 20 keeps no compiled code between
// runs, and resolving and compiling them as modules would take longer than most commands do.
import type { Script } from 'node:vm';
import { readCodeCache, writeCodeCache } from './code-cache.ts';
import type { EXIT } from './output.ts';

// Set by the build: the chunk of main.ts, and a hash of all the chunks.
declare const MAIN_CHUNK: string;
declare const BUILD: string;

const BAD_USAGE: typeof EXIT.usage = 2;

const { readFileSync } = process.getBuiltinModule('node:fs');
const { join, sep } = process.getBuiltinModule('node:path');
const vm = process.getBuiltinModule('node:vm');
const requireOutside = process.getBuiltinModule('node:module').createRequire(import.meta.url);

const chunks = join(import.meta.dirname, 'chunks');
// Each command runs other functions, so each has its own.
const command = /^[a-z]{1,20}$/.exec(process.argv[2] ?? '')?.[0] ?? 'other';
const cacheFile = join(
  import.meta.dirname,
  '..',
  '..',
  '.cache',
  'code',
  `${command}-${process.version}-${process.arch}`,
);
const cached = readCodeCache(cacheFile, BUILD);
const compiled = new Map<string, Script>();
const modules = new Map<string, { exports: unknown }>();

function loadChunk(name: string): unknown {
  const known = modules.get(name);
  if (known) return known.exports;
  const module = { exports: {} };
  modules.set(name, module);
  const filename = chunks + sep + name;
  const cachedData = cached.get(name);
  const script = new vm.Script(readFileSync(filename, 'utf8'), { filename, cachedData });
  if (!cachedData || script.cachedDataRejected) compiled.set(name, script);
  script.runInThisContext()(module, load, import.meta.url);
  return module.exports;
}

const load = (specifier: string): unknown =>
  specifier.startsWith('./') ? loadChunk(specifier.slice(2)) : requireOutside(specifier);

process.on('exit', (code) => {
  // A mistyped command gets no file.
  if (compiled.size === 0 || code === BAD_USAGE) return;
  writeCodeCache(cacheFile, BUILD, new Map<string, Script | Buffer>([...cached, ...compiled]));
});
loadChunk(MAIN_CHUNK);
