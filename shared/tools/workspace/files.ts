import { isUtf8 } from 'node:buffer';
import type { WorkspaceArgs } from '../../definition/workspace-tools.ts';
import { mediaTypeOf } from '../../documents/media-type.ts';
import { readDocument } from '../../documents/read.ts';
import { findFile, readFile } from '../../runs/files.ts';
import { StepError } from '../../values/errors.ts';
import { type FileContent, type FileReference, MAX_FILE_BYTES } from '../../values/file.ts';
import { safeFileName } from '../../values/file-name.ts';
import { keepFile } from '../keep-file.ts';
import type { Tool, ToolPlace } from '../tool.ts';
import { ownTool } from './define.ts';
import { partOf } from './parts.ts';

type Named = WorkspaceArgs<'load_file'>['file'];

const invalid = (message: string): StepError => new StepError('invalid_arguments', message);

/** Only the id is taken from the caller. The name, type and size are the stored ones. */
export async function fileOfRun({ backend, run }: ToolPlace, named: Named): Promise<FileReference> {
  const id = typeof named === 'string' ? named : named.id;
  const file = await findFile(backend, run, id);
  if (!file)
    throw new StepError('missing_file', `"${id}" is not a file of this run. Give a file's \`id\`, not its name.`);
  return file;
}

export const contentOf = async (place: ToolPlace, named: Named): Promise<FileContent> =>
  readFile(place.backend, place.run, await fileOfRun(place, named));

function bytesOf({ text, base64 }: { text?: string; base64?: string }): Buffer {
  if (text !== undefined && base64 === undefined) return Buffer.from(text);
  if (text !== undefined || base64 === undefined) throw invalid('Give either `text` or `base64`.');
  const bytes = Buffer.from(base64, 'base64');
  // The decoder skips what it does not understand.
  if (bytes.toString('base64').replaceAll('=', '') !== base64.replace(/[\s=]/g, '')) {
    throw invalid('`base64` is not valid base64. For text, use `text`.');
  }
  return bytes;
}

/** A file's id comes from its content, so a repeat stores nothing new. */
function save(place: ToolPlace, file: FileContent): Promise<FileReference> {
  if (file.bytes.length > MAX_FILE_BYTES) {
    throw new StepError('too_large', `A file may have ${MAX_FILE_BYTES / 2 ** 20} MB. Make several smaller ones.`);
  }
  return keepFile(place, file);
}

function changedBytes(old: FileContent, args: WorkspaceArgs<'update_file'>): Uint8Array {
  if (args.name !== undefined && args.text === undefined && args.base64 === undefined) return old.bytes;
  if (!args.append) return bytesOf(args);
  if (!isUtf8(old.bytes))
    throw invalid(`"${old.name}" is not UTF-8 text, so nothing can be appended. Replace it whole.`);
  return Buffer.concat([old.bytes, bytesOf(args)]);
}

export const tools: Tool[] = [
  ownTool('load_file', async (place, args) => {
    const file = await contentOf(place, args.file);
    const { text } = await readDocument(file);
    if (text === undefined) {
      const message = `"${file.name}" is a picture or has scanned pages, so it cannot be given as text. Pass it in a model step's \`files\`.`;
      throw new StepError('unreadable_file', message);
    }
    return { name: file.name, ...partOf(text, args) };
  }),
  ownTool('analyze_dataset', async (place, { file, ...query }) => {
    const { analyzeDataset } = await import('../../documents/dataset/analyze.ts');
    return analyzeDataset(await contentOf(place, file), query);
  }),
  ownTool(
    'create_file',
    async (place, args) => {
      const name = safeFileName(args.name);
      return save(place, { name, type: mediaTypeOf(name), bytes: bytesOf(args) });
    },
    ({ name }) => `Create the file "${name}"`,
  ),
  ownTool(
    'update_file',
    async (place, args) => {
      const old = await contentOf(place, args.file);
      const name = args.name === undefined ? old.name : safeFileName(args.name);
      const bytes = changedBytes(old, args);
      // The old type may declare a charset that new content does not have.
      const charset = bytes === old.bytes ? (/;.*/.exec(old.type)?.[0] ?? '') : '';
      return save(place, { name, type: mediaTypeOf(name) + charset, bytes });
    },
    ({ file }) => `Make a changed copy of the file ${typeof file === 'string' ? file : file.id}`,
  ),
];
