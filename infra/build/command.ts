import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { transform } from 'esbuild';
import { compile, EXTERNAL, type Files, FOR_NODE } from './compile.ts';

const SHEBANG = '#!/usr/bin/env node';

/** Makes a module the function that cli/launch.ts calls. Names stay, for the sake of stack traces. */
async function asScript(module: Uint8Array): Promise<Uint8Array> {
  const { code } = await transform(module, {
    format: 'cjs',
    platform: 'node',
    target: FOR_NODE.target,
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': '__moduleUrl' },
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    banner: '(function (module, require, __moduleUrl) {"use strict";',
    footer: '})',
  });
  return Buffer.from(code);
}

/** The `stepwell` command: its chunks, and the bin that runs them. */
export async function command(): Promise<Files> {
  const modules = await compile({
    ...FOR_NODE,
    entryPoints: ['cli/main.ts'],
    entryNames: 'entry-[hash]',
    chunkNames: '[name]-[hash]',
    external: EXTERNAL,
    banner: {},
  });
  const chunks: Files = new Map(
    await Promise.all([...modules].map(async ([name, code]) => [join('chunks', name), await asScript(code)] as const)),
  );
  const hash = createHash('sha256');
  for (const script of chunks.values()) hash.update(script);
  const bin = await compile({
    ...FOR_NODE,
    entryPoints: { main: 'cli/launch.ts' },
    define: {
      MAIN_CHUNK: JSON.stringify([...modules.keys()].find((name) => name.startsWith('entry-'))),
      BUILD: JSON.stringify(hash.digest('hex')),
    },
    banner: { js: SHEBANG },
  });
  return new Map([...chunks, ...bin]);
}
