import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, join } from 'node:path';
import { lazy } from '../../shared/platform/lazy.ts';
import { packageRoot } from '../../shared/platform/package-root.ts';
import { ASSETS } from '../../shared/sandbox/protocol.ts';
import { PYTHON_ASSETS } from '../../shared/sandbox/python/protocol.ts';
import { command } from './command.ts';
import { compile, EXTERNAL, type Files, FOR_NODE } from './compile.ts';
import { consoleFiles } from './console.ts';
import { guestBuilds } from './javascript-guest.ts';
import { oneEagerChunk } from './one-eager-chunk.ts';
import { pythonAssets } from './python/assets.ts';
import { templates } from './templates.ts';

export interface Bundle {
  /** Under `dist/`. */
  folder: string;
  /** The whole folder is read, as when CDK hashes and uploads it, so it may hold nothing stale. */
  isAsset: boolean;
  make(): Promise<Files>;
}

const root = packageRoot();

const inFolder = (folder: string, files: Files): Files =>
  new Map([...files].map(([path, contents]) => [join(folder, path), contents]));

function library(entry: string): Promise<Files> {
  return compile({ ...FOR_NODE, entryPoints: [entry], external: EXTERNAL });
}

/** A `LosslessNumber` that the user makes must be of the class that the library knows. */
function forPrograms(): Promise<Files> {
  return compile({ ...FOR_NODE, entryPoints: ['cli/library/index.ts'], external: ['lossless-json'], banner: {} });
}

export function lambda(entry: string): Promise<Files> {
  return compile({
    ...FOR_NODE,
    entryPoints: { index: entry },
    outExtension: { '.js': '.mjs' },
    // The entry's own code ends up in a chunk, and looks for its assets beside itself.
    chunkNames: '[name]-[hash]',
    plugins: [...(FOR_NODE.plugins ?? []), oneEagerChunk(entry)],
    target: 'node24',
    minify: true,
    // Step Functions matches errors by name.
    keepNames: true,
  });
}

async function sandbox(): Promise<Files> {
  const [worker, ...guest] = await Promise.all([
    compile({
      ...FOR_NODE,
      entryPoints: { [basename(ASSETS.worker, '.mjs')]: 'shared/sandbox/javascript/worker.ts' },
      outExtension: { '.js': '.mjs' },
      splitting: false,
      minify: true,
    }),
    ...guestBuilds().map(compile),
  ]);
  const quickjs = createRequire(import.meta.url).resolve('quickjs-emscripten');
  const wasm = createRequire(quickjs).resolve('@jitl/quickjs-wasmfile-release-sync/wasm');
  return new Map([[ASSETS.wasm, readFileSync(wasm)], ...guest.flatMap((files) => [...files]), ...worker]);
}

async function browser(): Promise<Files> {
  const entryPoints = ['page', 'widget'].map((name) => `shared/api/chat/browser/${name}.ts`);
  const [chat, pages] = await Promise.all([
    compile({ entryPoints, platform: 'browser', format: 'iife', target: 'es2022', minify: true }),
    consoleFiles(),
  ]);
  return new Map([...chat, ...inFolder('console', pages)]);
}

function sourcesIn(folder: string, pattern: RegExp): string[] {
  const names = existsSync(join(root, folder)) ? readdirSync(join(root, folder)) : [];
  return names.filter((name) => pattern.test(name)).map((name) => `${folder}/${name}`);
}

export function bundles(): Bundle[] {
  const [makeSandbox, makeBrowser] = [lazy(sandbox), lazy(browser)];
  const withAssets = async (entry: string, folder: string, files: Promise<Files>): Promise<Files> =>
    new Map([...inFolder(folder, await files), ...(await lambda(entry))]);
  const makeFunction = (entry: string): Promise<Files> => {
    if (entry === 'functions/sandbox.ts') return withAssets(entry, 'sandbox', makeSandbox());
    return entry === 'functions/api.ts' ? withAssets(entry, 'browser', makeBrowser()) : lambda(entry);
  };
  return [
    { folder: 'browser', isAsset: true, make: makeBrowser },
    { folder: 'sandbox', isAsset: false, make: makeSandbox },
    { folder: join('sandbox', PYTHON_ASSETS.folder), isAsset: true, make: pythonAssets },
    { folder: 'cli', isAsset: false, make: command },
    { folder: 'library', isAsset: false, make: forPrograms },
    { folder: 'templates', isAsset: true, make: templates },
    ...sourcesIn('infra', /^(app|index)\.ts$/).map((entry) => ({
      folder: 'infra',
      isAsset: false,
      make: () => library(entry),
    })),
    ...sourcesIn('functions', /^[\w-]+\.ts$/).map((entry) => ({
      folder: join('functions', basename(entry, '.ts')),
      isAsset: true,
      make: () => makeFunction(entry),
    })),
  ];
}
