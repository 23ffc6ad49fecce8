import type { FileReference } from '../../shared/values/file.ts';
import { safeFileName } from '../../shared/values/file-name.ts';
import { withClient } from '../clients/connect.ts';
import type { CommonOptions, Result } from '../output.ts';
import { runFiles, saverIn } from '../run-files.ts';

export function download(options: CommonOptions & { out?: string }, id: string): Promise<Result> {
  return withClient(options, 'recordsOnly', async (client) => {
    const save = saverIn(options.out ?? safeFileName(id));
    const items: (FileReference & { path: string })[] = [];
    for await (const [file, bytes] of runFiles(client, id)) items.push({ ...file, path: await save(file.name, bytes) });
    return { json: { items }, lines: items.length > 0 ? items.map(({ path }) => path) : ['This run has no files.'] };
  });
}
