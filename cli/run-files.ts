import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { hasCode } from '../shared/platform/local/files.ts';
import type { FileReference } from '../shared/values/file.ts';
import { safeFileName, splitExtension } from '../shared/values/file-name.ts';
import { type Client, route } from './clients/client.ts';

export const readRunFile = (client: Client, id: string, file: FileReference): Promise<Uint8Array> =>
  client.download(route`/v1/runs/${id}/files/${file.id}`);

/** One at a time, since each may be large. */
export async function* runFiles(client: Client, id: string): AsyncGenerator<[FileReference, Uint8Array]> {
  const { items } = await client.listAll<FileReference>(route`/v1/runs/${id}/files`, { limit: 200 });
  for (const file of items) yield [file, await readRunFile(client, id, file)];
}

/** Saves each under a name of its own, whatever the letter case, and never over a file that is there. */
export function saverIn(folder: string): (name: string, bytes: Uint8Array) => Promise<string> {
  const uses = new Map<string, number>();
  return async (name, bytes) => {
    const [stem, extension] = splitExtension(safeFileName(name));
    const key = (stem + extension).toLowerCase();
    await mkdir(folder, { recursive: true });
    for (;;) {
      const count = (uses.get(key) ?? 0) + 1;
      uses.set(key, count);
      const path = join(folder, `${stem}${count === 1 ? '' : `-${count}`}${extension}`);
      try {
        await writeFile(path, bytes, { flag: 'wx' });
        return path;
      } catch (error) {
        if (!hasCode(error, 'EEXIST')) throw error;
      }
    }
  };
}
