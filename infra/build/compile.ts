import { join, relative } from 'node:path';
import { type BuildOptions, build } from 'esbuild';
import { packageRoot } from '../../shared/platform/package-root.ts';
import { lazyCommonJs } from './lazy-commonjs.ts';
import { zodNamespace } from './zod-namespace.ts';

/** Contents by path within a folder. A file comes after those that it loads, and is written in that order. */
export type Files = Map<string, Uint8Array>;

const root = packageRoot();
// Bundled CommonJS libraries still `require` Node's own modules.
const REQUIRE =
  "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);";
export const EXTERNAL: string[] = ['libsql', 'aws-cdk-lib', 'constructs', 'cdk-nag'];

export const FOR_NODE: BuildOptions = {
  platform: 'node',
  format: 'esm',
  target: 'node20.20',
  // Libraries' ES modules can be tree-shaken; their CommonJS builds cannot.
  mainFields: ['module', 'main'],
  splitting: true,
  chunkNames: 'chunks/[name]-[hash]',
  banner: { js: REQUIRE },
  plugins: [lazyCommonJs, zodNamespace],
};

export async function compile(options: BuildOptions): Promise<Files> {
  const outdir = join(root, 'dist');
  const { outputFiles } = await build({
    ...options,
    absWorkingDir: root,
    outdir,
    bundle: true,
    write: false,
    logLevel: 'silent',
  });
  const files = outputFiles.map(({ path, contents }) => [relative(outdir, path), contents] as const);
  const isChunk = (path: string): number => Number(/-[A-Z\d]{8}\.m?js$/.test(path));
  return new Map(files.sort(([a], [b]) => isChunk(b) - isChunk(a)));
}
