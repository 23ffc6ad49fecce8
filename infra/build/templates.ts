import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { isIgnored } from '../../cli/templates.ts';
import { packageRoot } from '../../shared/platform/package-root.ts';
import type { Files } from './compile.ts';

function filesUnder(project: string, folder = ''): [path: string, base64: string][] {
  const entries = readdirSync(join(project, folder), { withFileTypes: true }).filter(({ name }) => !isIgnored(name));
  return entries.flatMap((entry) => {
    const path = posix.join(folder, entry.name);
    return entry.isDirectory() ? filesUnder(project, path) : [[path, readFileSync(join(project, path), 'base64')]];
  });
}

/** Each project in examples/ as one file, since npm would drop some dotfiles and obey others. */
export async function templates(): Promise<Files> {
  const examples = join(packageRoot(), 'examples');
  const names = readdirSync(examples).filter((name) => existsSync(join(examples, name, 'stepwell.yaml')));
  return new Map(names.map((name) => [`${name}.json`, Buffer.from(JSON.stringify(filesUnder(join(examples, name))))]));
}
