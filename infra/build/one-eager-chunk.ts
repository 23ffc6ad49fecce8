import { relative, resolve } from 'node:path';
import type { Plugin } from 'esbuild';
import { isEsModule } from './lazy-commonjs.ts';

const NAME = 'one-eager-chunk';
/** Our files, packages, and the parts that the AWS SDK's credential providers import lazily. */
const MAY_BE_LAZY = /\.ts$|^[@a-z][^:]*$|^\.\/load/;

/**
 * esbuild makes a chunk for each combination of lazy imports that share code, so an entry would load from some fifty
 * files. Here every lazy import also depends on the entry, which puts all that the entry needs into one.
 */
export const oneEagerChunk = (entry: string): Plugin => ({
  name: NAME,
  setup(build) {
    const root = build.initialOptions.absWorkingDir ?? '.';
    build.onResolve({ filter: MAY_BE_LAZY }, async ({ kind, path, resolveDir }) => {
      if (kind !== 'dynamic-import') return undefined;
      const found = await build.resolve(path, { kind: 'import-statement', resolveDir });
      return found.external || !found.path || !isEsModule(found.path)
        ? undefined
        : { namespace: NAME, path: relative(root, found.path) };
    });
    build.onLoad({ filter: /./, namespace: NAME }, ({ path }) => {
      const [first, lazy] = [entry, path].map((file) => JSON.stringify(resolve(root, file)));
      const contents = `import ${first}; import * as all from ${lazy}; export * from ${lazy}; export default all.default;`;
      return { contents, resolveDir: root };
    });
  },
});
