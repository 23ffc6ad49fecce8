import { readFileSync } from 'node:fs';
import type { Plugin } from 'esbuild';

const NAME = 'lazy-commonjs';
const EXPORT_STATEMENT = /(^|[;}])export[\s{*]/m;

export const isEsModule = (file: string): boolean => EXPORT_STATEMENT.test(readFileSync(file, 'utf8'));

/**
 * esbuild gives the chunk of a lazily imported CommonJS library a default export alone, so
 * `const { request } = await import('undici')` would work from source and fail in a bundle. This puts a module in
 * between that exports the names which Node finds.
 */
export const lazyCommonJs: Plugin = {
  name: NAME,
  setup(build) {
    build.onResolve({ filter: /^[@a-z][^:]*$/ }, async ({ kind, path, importer, resolveDir }) => {
      if (kind !== 'dynamic-import' || importer.includes('node_modules')) return undefined;
      const found = await build.resolve(path, { kind: 'import-statement', resolveDir });
      if (found.external || !found.path || isEsModule(found.path)) return undefined;
      // The extension gives `default` the meaning that it has in Node.
      return { namespace: NAME, path: `${path}.mjs` };
    });
    build.onLoad({ filter: /./, namespace: NAME }, async ({ path }) => {
      const library = path.slice(0, -'.mjs'.length);
      // Node 24 adds the name "module.exports", which esbuild would turn into invalid code.
      const found = Object.keys(await import(library)).filter((name) => name !== 'module.exports');
      const names = found.map((name) => JSON.stringify(name));
      return { contents: `export { ${names} } from '${library}';`, resolveDir: build.initialOptions.absWorkingDir };
    });
  },
};
