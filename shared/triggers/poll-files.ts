import type { Platform, Write } from '../platform/ports.ts';
import { fileBlob, fileRecord, referenceTo } from '../runs/files.ts';
import type { RunId } from '../runs/run.ts';
import { type FileContent, type FileReference, filesIn } from '../values/file.ts';
import type { Json } from '../values/json.ts';

/** The files of the page that a poll is reading. They are stored only in the runs of the items that name them. */
export class PollFiles {
  readonly #held = new Map<string, FileContent>();

  hold(content: FileContent): FileReference {
    const file = referenceTo(content);
    this.#held.set(file.id, content);
    return file;
  }

  clear(): void {
    this.#held.clear();
  }

  /** Gives the records to store with the run. */
  async giveTo({ blobs }: Platform, run: RunId, item: Json): Promise<Write[]> {
    const records: Write[] = [];
    for (const { id } of filesIn(item)) {
      const content = this.#held.get(id);
      if (!content) continue;
      await blobs.put(fileBlob(run, id), content.bytes);
      records.push(fileRecord(run, referenceTo(content)));
    }
    return records;
  }
}
