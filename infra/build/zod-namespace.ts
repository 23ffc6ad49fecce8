import { readFile } from 'node:fs/promises';
import type { Plugin } from 'esbuild';

/** esbuild can leave out what a namespace import never uses, but takes all of the object `z`, with every locale. */
export const zodNamespace: Plugin = {
  name: 'zod-namespace',
  setup(build) {
    build.onLoad({ filter: /\.ts$/, namespace: 'file' }, async ({ path }) => ({
      loader: 'ts',
      contents: (await readFile(path, 'utf8')).replace(/^import \{ z \} from 'zod';$/m, "import * as z from 'zod';"),
    }));
  },
};
