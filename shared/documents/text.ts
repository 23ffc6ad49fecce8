import { MIMEType } from 'node:util';
import { legacyHookDecode, normalizeEncoding } from '@exodus/bytes/encoding.js';
import type { FileContent } from '../values/file.ts';
import { essenceOf } from '../values/media-type.ts';
import { unreadable } from './limits.ts';
import { mediaTypeOf } from './media-type.ts';

const HTML_TYPES = ['text/html', 'application/xhtml+xml'];
const HTML_START = /^\s*<(!doctype html|html)[\s>]/i;
const DECLARE_CHARSET = 'declare its encoding in its type, as in "text/csv; charset=windows-1252"';
const UNDECODED = /[\0\uFFFD]/;

/** The text of a file that is text. Only HTML is converted; the rest stays as it was written, but for line ends. */
export async function plainText(file: FileContent): Promise<string> {
  const text = decodeText(file);
  const isLabelledHtml = [essenceOf(file.type), mediaTypeOf(file.name)].some((type) => HTML_TYPES.includes(type));
  return isLabelledHtml || HTML_START.test(text) ? (await import('./html.ts')).htmlText(text) : text;
}

/** Lines end in a line feed. */
export function decodeText({ bytes, type }: { bytes: Uint8Array; type: string }, advice = DECLARE_CHARSET): string {
  const charset = new MIMEType(type.replace(/^[^;]*/, 'text/plain')).params.get('charset') ?? 'utf-8';
  const encoding = normalizeEncoding(charset);
  if (!encoding) throw unreadable(`declares an unknown charset, "${charset}". Save it as UTF-8.`);
  const text = legacyHookDecode(bytes, encoding).replace(/\r\n?/g, '\n');
  const fault = text.search(UNDECODED);
  if (fault < 0) return text;
  const line = text.slice(0, fault).replace(/[^\n]+/g, '').length + 1;
  throw unreadable(
    `is not valid ${charset} text at line ${line}: it has another encoding, or is not text. ` +
      `Save it as UTF-8, or ${advice}.`,
  );
}
