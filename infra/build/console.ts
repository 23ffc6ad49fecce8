import { join } from 'node:path';
import { build, type Rolldown } from 'vite';
import { packageRoot } from '../../shared/platform/package-root.ts';
import type { Files } from './compile.ts';

/** The console's static files, with the page last. */
export async function consoleFiles(): Promise<Files> {
  // Vite and React take their mode from this.
  process.env.NODE_ENV = 'production';
  const { output } = (await build({
    root: join(packageRoot(), 'console'),
    configFile: false,
    base: '/console/',
    logLevel: 'silent',
    build: {
      write: false,
      assetsDir: '_assets',
      assetsInlineLimit: 0,
      modulePreload: { polyfill: false },
      reportCompressedSize: false,
    },
  })) as Rolldown.RolldownOutput;
  const files = output.map(
    (file) => [file.fileName, Buffer.from(file.type === 'chunk' ? file.code : file.source)] as const,
  );
  return new Map(files.sort(([a], [b]) => Number(a === 'index.html') - Number(b === 'index.html')));
}
