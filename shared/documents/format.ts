import { fileTypeFromBuffer } from 'file-type';
import type { FileContent } from '../values/file.ts';
import { essenceOf } from '../values/media-type.ts';
import { unreadable } from './limits.ts';
import { mediaTypeOf } from './media-type.ts';

const PDF = 'application/pdf';
const ATTACHED = [PDF, 'image/png', 'image/jpeg', 'image/gif', 'image/webp'] as const;
const OFFICE = ['docx', 'docm', 'dotx', 'dotm', 'xlsx', 'xlsm', 'xltx', 'xltm', 'zip'];
const TEXT_TYPE = /^text\/|[/+](json|xml)$/;
const BINARY_TYPE = /^(image|audio|video)\/|openxmlformats|\/zip$/;

type Format = (typeof ATTACHED)[number] | 'office' | 'text';

export const SUPPORTED = 'Send a PDF, docx, xlsx, CSV, HTML, text, PNG, JPEG, GIF or WebP file.';

/** Content decides, since senders mislabel. Labels count only where a signature is missing or could be a word. */
export async function formatOf(file: FileContent): Promise<Format> {
  const found = await signatureOf(file.bytes);
  const attached = ATTACHED.find((type) => type === found?.mime.replace('apng', 'png'));
  if (attached) return attached;
  if (found && OFFICE.includes(found.ext)) return 'office';
  if (found?.ext === 'cfb') {
    throw unreadable(
      'is an older Office file (.doc, .xls, .msg) or is protected by a password. Save it as docx, xlsx or PDF, with no password.',
    );
  }
  const labels = [essenceOf(file.type), mediaTypeOf(file.name)];
  // A CSV that starts with "BMW" has a bitmap's signature.
  const isText = [...labels, found?.mime ?? ''].some((type) => TEXT_TYPE.test(type));
  if (found && (!isText || found.ext === 'rtf')) {
    throw unreadable(`is of a kind that cannot be read (${found.ext}). ${SUPPORTED}`);
  }
  // A PDF may have other bytes before its signature.
  if (mediaTypeOf(file.name) === PDF) return PDF;
  if (isText) return 'text';
  if (labels.includes(PDF)) return PDF;
  const claimed = labels.find((type) => BINARY_TYPE.test(type));
  if (claimed) throw unreadable(`is labelled ${claimed}, but holds something else. Save or export it again.`);
  return 'text';
}

async function signatureOf(bytes: Uint8Array): ReturnType<typeof fileTypeFromBuffer> {
  const found = await fileTypeFromBuffer(bytes);
  // The byte order mark of UTF-16 passes for MPEG layer 1 audio.
  if (found?.ext === 'mp1') return undefined;
  // The library looks at three letters, which "GIFT CARDS" has too. A GIF goes on with "87a" or "89a".
  return found?.ext === 'gif' && bytes[3] !== '8'.charCodeAt(0) ? undefined : found;
}
