import { mkdir, readFile, rename, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { parseJson, stringifyJson } from '../values/json.ts';
import type { OpenapiConnection } from '../vendors/rest/index.ts';
import type { Operation } from '../vendors/rest/operation.ts';
import { randomHex, sha256 } from '../workspace/ids.ts';

export type Operations = Record<string, Operation>;

export interface OperationsCache {
  known: Operations | undefined;
  keep(operations: Operations): Promise<void>;
}

/**
 * A large description takes seconds to parse. What it gave is kept in the project's data folder, and used for as long as
 * its text, the connection and Stepwell are the same. A file that cannot be read or written only costs that time.
 */
export async function operationsCache(
  dir: string,
  settings: OpenapiConnection,
  text: string,
): Promise<OperationsCache> {
  const file = join(dir, '.stepwell', 'openapi', `${sha256(stringifyJson([settings, import.meta.url]))}.json`);
  // Installing or building Stepwell writes this file anew.
  const { ctimeMs } = await stat(new URL(import.meta.url));
  const stamp = `${ctimeMs} ${sha256(text)}`;

  async function read(): Promise<Operations | undefined> {
    const kept = parseJson(await readFile(file, 'utf8')) as unknown as { stamp: string; operations: Operations };
    return kept.stamp === stamp ? kept.operations : undefined;
  }

  async function write(operations: Operations): Promise<void> {
    const draft = `${file}.${randomHex(8)}.tmp`;
    await mkdir(dirname(file), { recursive: true, mode: 0o700 });
    await writeFile(draft, stringifyJson({ stamp, operations }));
    await rename(draft, file);
  }

  return {
    known: await read().catch(() => undefined),
    keep: (operations) => write(operations).catch(() => undefined),
  };
}
