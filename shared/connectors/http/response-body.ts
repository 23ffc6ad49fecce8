import { promisify } from 'node:util';
import { brotliDecompress, gunzip, inflate, inflateRaw } from 'node:zlib';
import { messageOf, Refusal, StepError } from '../../values/errors.ts';
import { type Json, MAX_VALUE_BYTES, parseUntrustedJson } from '../../values/json.ts';
import { essenceOf, isJsonType } from '../../values/media-type.ts';

const MAX_CODINGS = 3;
const TEXT_TYPE = /^text\/|[/+](xml|yaml)$|[/-](javascript|ndjson|jsonl|yaml|csv|graphql|urlencoded)$/;

const tooLarge = () => new StepError('response_too_large', 'its body is over 4 MB. Ask for a smaller page.');
const undecodable = (cause: string) =>
  new StepError('response_undecodable', `its body cannot be decompressed: ${cause}. Send accept-encoding: identity.`);

async function collect(stream: AsyncIterable<Buffer>): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > MAX_VALUE_BYTES) throw tooLarge();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks, size);
}

async function undo(coding: string, bytes: Buffer): Promise<Buffer> {
  const limit = { maxOutputLength: MAX_VALUE_BYTES };
  if (coding === 'br') return promisify(brotliDecompress)(bytes, limit);
  if (coding === 'gzip' || coding === 'x-gzip') return promisify(gunzip)(bytes, limit);
  if (coding !== 'deflate') return bytes;
  // Some servers leave out the zlib wrapper, whose first byte names method 8.
  return promisify((bytes.readUInt8(0) & 0x0f) === 8 ? inflate : inflateRaw)(bytes, limit);
}

async function decompress(compressed: Buffer, contentEncoding: string | undefined): Promise<Buffer> {
  const codings = contentEncoding?.toLowerCase().split(',') ?? [];
  if (codings.length > MAX_CODINGS) throw undecodable(`it is compressed ${codings.length} times`);
  let bytes = compressed;
  try {
    for (const coding of codings.reverse()) if (bytes.length > 0) bytes = await undo(coding.trim(), bytes);
    return bytes;
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE' ? tooLarge() : undecodable(messageOf(error));
  }
}

/** Gives nothing for bytes that the charset cannot hold, rather than change them. */
function decodeText(bytes: Buffer, charset: string): string | undefined {
  try {
    const decoder = new TextDecoder(charset, { fatal: true });
    // Outside streaming mode, Node 20 reads windows-1252 as Latin-1 and loses "€".
    return decoder.decode(bytes, { stream: true }) + decoder.decode();
  } catch {
    return undefined;
  }
}

function jsonOrText(text: string): Json {
  try {
    return parseUntrustedJson(text);
  } catch (error) {
    if (error instanceof Refusal && error.kind === 'invalid') return text;
    throw new StepError('response_too_deep', `its JSON cannot be read. ${messageOf(error)}`);
  }
}

/** Throws a `StepError` whose message continues "… answered 200, but", or else the stream's own error. */
export async function readBody(
  stream: AsyncIterable<Buffer>,
  headers: Record<string, string>,
  raw = false,
): Promise<Json> {
  const bytes = await decompress(await collect(stream), headers['content-encoding']);
  if (raw) return { base64: bytes.toString('base64') };
  if (bytes.length === 0) return null;
  const contentType = headers['content-type'] ?? '';
  const type = essenceOf(contentType);
  const charset = /;\s*charset="?([\w.:-]+)/i.exec(contentType)?.[1];
  const json = type === '' || isJsonType(type);
  const text = json || TEXT_TYPE.test(type) ? decodeText(bytes, charset ?? 'utf-8') : undefined;
  if (text === undefined) return { base64: bytes.toString('base64') };
  return json ? jsonOrText(text) : text;
}
