import { readdir, readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { packageRoot } from '../shared/platform/package-root.ts';
import { Refusal } from '../shared/values/errors.ts';

/** Contents by path from the project's folder. */
export type ProjectFiles = Map<string, Buffer | string>;

/** What is neither committed in a project nor part of a template. */
export const IGNORED: string[] = ['.stepwell/', '.env', 'cdk.out/', 'node_modules/'];
export const isIgnored = (name: string): boolean => IGNORED.includes(name) || IGNORED.includes(`${name}/`);

/** One of the projects in examples/, as the build has packed it. */
export async function readTemplate(name: string): Promise<ProjectFiles> {
  const folder = join(packageRoot(), 'dist', 'templates');
  const names = (await readdir(folder)).map((file) => basename(file, '.json'));
  if (!names.includes(name)) {
    throw new Refusal('invalid', `There is no template "${name}". Choose one of: ${names.join(', ')}.`);
  }
  const files: [string, string][] = JSON.parse(await readFile(join(folder, `${name}.json`), 'utf8'));
  return new Map(files.map(([path, base64]) => [path, Buffer.from(base64, 'base64')]));
}
