import { messageOf, StepError } from '../values/errors.ts';
import { type FileContent, MAX_FILE_BYTES } from '../values/file.ts';
import { boundedCache } from '../values/memo.ts';
import { sha256 } from '../workspace/ids.ts';
import { checkLength, tooLarge, unreadable } from './limits.ts';

/** A PDF's `text` is for servers that take no PDFs, and is there only when every page has some. */
export type DocumentContent = { text: string } | { attachment: FileContent; text?: string };

/** What a model should be given for a file: all of it, or a `StepError` that says why not. */
export const readDocument = (file: FileContent): Promise<DocumentContent> => reading(file, read);

/** Checks the file's size, and names the file in whatever goes wrong. */
export async function reading<T>(file: FileContent, reader: (file: FileContent) => Promise<T>): Promise<T> {
  try {
    if (file.bytes.length === 0) throw unreadable('is empty. Send the file again.');
    if (file.bytes.length > MAX_FILE_BYTES) throw tooLarge(`is larger than ${MAX_FILE_BYTES / 2 ** 20} MB`);
    return await reader(file);
  } catch (error) {
    if (error instanceof StepError) throw new StepError(error.code, `"${file.name}" ${error.message}`);
    throw new StepError(
      'unreadable_file',
      `"${file.name}" is damaged (${messageOf(error).slice(0, 200)}). Save or export it again, and send the new copy.`,
    );
  }
}

const recentTexts = boundedCache<Promise<unknown>>(4);

/** A model reads a long document a part at a time, which must not parse it whole for each part. */
function parsedOnce<Text>(bytes: Uint8Array, parse: (bytes: Uint8Array) => Promise<Text>): Promise<Text> {
  return recentTexts(sha256(bytes), () => parse(bytes)) as Promise<Text>;
}

async function read(file: FileContent): Promise<DocumentContent> {
  const { formatOf } = await import('./format.ts');
  const format = await formatOf(file);
  if (format === 'office') return whole(await parsedOnce(file.bytes, (await import('./office.ts')).officeText));
  if (format === 'text') return whole(await (await import('./text.ts')).plainText(file));
  const attachment = { name: file.name, type: format, bytes: file.bytes };
  if (format !== 'application/pdf') return { attachment };
  const text = await parsedOnce(file.bytes, (await import('./pdf.ts')).pdfText);
  return text === undefined ? { attachment } : { attachment, text };
}

function whole(text: string): DocumentContent {
  checkLength(text.length);
  if (text.trim() === '')
    throw unreadable('holds no text. If it is a scan or a picture, send it as a PDF or an image.');
  return { text };
}
