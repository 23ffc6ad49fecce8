import { windows1252toString } from '@exodus/bytes/single-byte.js';
import mime from 'mime';
import PostalMime, { type Address, type Attachment, addressParser, decodeWords, type Email } from 'postal-mime';
import { checkLength } from '../../documents/limits.ts';
import { mediaTypeOf } from '../../documents/media-type.ts';
import { MAX_INPUT_FILES } from '../../runs/uploads.ts';
import { address } from '../../steps/people.ts';
import { messageOf, Refusal, StepError } from '../../values/errors.ts';
import { type FileContent, MAX_FILE_BYTES } from '../../values/file.ts';
import { lastSegment } from '../../values/file-name.ts';
import { essenceOf } from '../../values/media-type.ts';

/** What SES stores. */
export const MAX_MESSAGE_BYTES = 40 * 2 ** 20;

const MAX_FORWARD_DEPTH = 5;
const MAX_FORWARDS = 50;
const MAX_NAME_LENGTH = 255;
const PARSING = { forceRfc822Attachments: true, maxPartCount: 1000, maxHeadersSize: 512 * 1024 };
const MEDIA_TYPE = /^[\w.+-]{1,100}\/[\w.+-]{1,100}$/;
const MESSAGES = ['message/rfc822', 'message/global'];
const CLOSED = ['application/ms-tnef', 'application/vnd.ms-tnef', 'application/vnd.ms-outlook'];

export type Part = FileContent & { embedded: boolean };
export type Skipped = { name: string; reason: string };

export interface Message {
  /** In lower case. Empty unless the message names exactly one sender. */
  from: string;
  subject: string;
  /** The first value of each, by its name in lower case. */
  headers: Record<string, string>;
  text: string;
  parts: Part[];
  skipped: Skipped[];
}

/** What has been read so far, and the forwarded messages still to open. */
interface Reading {
  texts: string[];
  parts: Part[];
  skipped: Skipped[];
  forwards: { part: Part; depth: number }[];
}

/** Node 20 reads Windows-1252 as Latin-1, which turns € and curly quotes into control characters. */
const mended = (text: string): string =>
  text.replace(/[\x80-\x9f]+/g, (controls) => windows1252toString(Buffer.from(controls, 'latin1')));

/** With two, it is unclear which of them DMARC has vouched for. */
function soleSender({ from, headers }: Email): string {
  const named = headers.filter(({ key }) => key === 'from');
  if (named.length !== 1 || addressParser(named[0]?.value ?? '').length !== 1) return '';
  const sender = address.safeParse(from?.address).data ?? '';
  const unquoted = (named[0]?.value ?? '').replace(/"(?:[^"\\]|\\.)*"?/g, '');
  const domains = unquoted.toLowerCase().match(/@[^\s<>(),;]*/g) ?? [];
  return domains.length > 0 && domains.every((domain) => sender.toLowerCase().endsWith(domain)) ? sender : '';
}

function partOf(attachment: Attachment, shown: Set<string>): Part {
  const declared = MEDIA_TYPE.test(attachment.mimeType) ? attachment.mimeType : '';
  const written = lastSegment(mended(attachment.filename ?? '')).replace(/\p{Cc}/gu, ' ');
  const extension = mime.getExtension(declared);
  const name =
    written.trim().normalize('NFC').slice(-MAX_NAME_LENGTH) || `attachment${extension ? `.${extension}` : ''}`;
  const type = mediaTypeOf(name, declared);
  // Clients mark documents as inline too, and give them a Content-ID.
  const inBody = attachment.related === true || shown.has(attachment.contentId?.replace(/^<|>$/g, '') ?? '');
  const bytes = new Uint8Array(attachment.content as ArrayBuffer);
  return { name, type, bytes, embedded: inBody && type.startsWith('image/') };
}

async function bodyOf({ text = '', html = '' }: Email, reading: Reading): Promise<string> {
  const plain = text.trim();
  try {
    checkLength((plain || html).length + reading.texts.reduce((sum, { length }) => sum + length, 0));
    return plain || (html && (await import('../../documents/html.ts')).htmlText(html));
  } catch (error) {
    if (!(error instanceof StepError)) throw error;
    const [name, type] = plain ? ['body.txt', 'text/plain'] : ['body.html', 'text/html'];
    reading.parts.push({ name, type, bytes: Buffer.from(mended(plain || html)), embedded: false });
    reading.skipped.push({ name, reason: `The body is attached and not in \`text\`, as it ${error.message}` });
    return '';
  }
}

async function take(email: Email, depth: number, reading: Reading): Promise<void> {
  reading.texts.push(await bodyOf(email, reading));
  const shown = new Set(Array.from(email.html?.matchAll(/cid:([^\s"'<>)]+)/gi) ?? [], ([, id = '']) => id));
  // Taken out of the message, so that a forward's bytes can be freed once it has been opened.
  const parts = email.attachments.splice(0).map((attachment) => partOf(attachment, shown));
  const isMessage = ({ type }: Part): boolean => MESSAGES.includes(essenceOf(type));
  reading.parts.push(...parts.filter((part) => !isMessage(part)));
  reading.forwards.unshift(...parts.filter(isMessage).map((part) => ({ part, depth: depth + 1 })));
}

function forwardHeading({ from, to = [], date, subject }: Email): string {
  const shown = ({ name, address }: Address): string => (name && address ? `${name} <${address}>` : address || name);
  const fields = { From: from && shown(from), Date: date, Subject: subject, To: to.map(shown).join(', ') };
  const lines = Object.entries(fields).flatMap(([name, value]) => (value ? `${name}: ${value}` : []));
  return ['---------- Forwarded message ----------', ...lines].join('\n');
}

/** A whole buffer is read in place; a view would be copied. */
async function parse(bytes: Uint8Array): Promise<Email> {
  const hasMark = bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf;
  const whole = !hasMark && bytes.byteLength === bytes.buffer.byteLength;
  try {
    return await PostalMime.parse(whole ? (bytes.buffer as ArrayBuffer) : bytes.subarray(hasMark ? 3 : 0), PARSING);
  } catch (error) {
    throw new Refusal('invalid', `The message cannot be read (${messageOf(error)}). Send a simpler one.`);
  }
}

async function openNextForward(reading: Reading, opened: number): Promise<void> {
  const next = reading.forwards.shift();
  if (!next) return;
  const { part, depth } = next;
  try {
    if (depth > MAX_FORWARD_DEPTH || opened >= MAX_FORWARDS) {
      throw new Refusal('too_large', `Only ${MAX_FORWARDS} forwards are opened, at most ${MAX_FORWARD_DEPTH} deep.`);
    }
    const email = await parse(part.bytes);
    if (!email.from && !email.subject) throw new Refusal('invalid', 'It has neither a sender nor a subject.');
    reading.texts.push(forwardHeading(email));
    await take(email, depth, reading);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    reading.parts.push(part);
    reading.skipped.push({ name: part.name, reason: `It was not opened. ${error.message}` });
  }
}

/** Documents come before embedded pictures, which are thus the first to be left out. */
function withinLimits({ parts, skipped }: Reading): Part[] {
  const kept: Part[] = [];
  for (const part of parts.toSorted((a, b) => Number(a.embedded) - Number(b.embedded))) {
    const skip = (reason: string): unknown => skipped.push({ name: part.name, reason });
    if (part.bytes.length > MAX_FILE_BYTES) skip(`It was left out: a file may have ${MAX_FILE_BYTES / 2 ** 20} MB.`);
    else if (kept.length === MAX_INPUT_FILES) skip(`It was left out: a run takes ${MAX_INPUT_FILES} attachments.`);
    else {
      kept.push(part);
      if (CLOSED.includes(part.type)) skip("It was not opened: the format is Outlook's own. Send it as HTML or .eml.");
    }
  }
  return kept;
}

export async function readMessage(raw: Uint8Array): Promise<Message> {
  const email = await parse(raw);
  const reading: Reading = { texts: [], parts: [], skipped: [], forwards: [] };
  await take(email, 0, reading);
  for (let opened = 0; reading.forwards.length > 0; opened++) await openNextForward(reading, opened);
  return {
    from: soleSender(email),
    subject: mended(email.subject ?? ''),
    headers: Object.fromEntries(email.headers.toReversed().map(({ key, value }) => [key, mended(decodeWords(value))])),
    text: mended(reading.texts.filter(Boolean).join('\n\n')),
    parts: withinLimits(reading),
    skipped: reading.skipped,
  };
}
