import { createReadStream } from 'node:fs';
import { messageOf, Refusal } from '../shared/values/errors.ts';
import { type Json, MAX_VALUE_BYTES, parseUntrustedJson } from '../shared/values/json.ts';
import { note } from './output.ts';

/** An option's `NAME=VALUE`. */
export type Pair = [name: string, value: string];

const nameOf = (file: string): string => (file === '-' ? 'standard input' : file);

async function readBytes(file: string): Promise<Buffer> {
  if (file === '-' && process.stdin.isTTY) note('Reading standard input. End it with Enter, then Ctrl-D.');
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of file === '-' ? process.stdin : createReadStream(file)) {
    length += chunk.length;
    if (length > MAX_VALUE_BYTES) throw new Error('It is over the limit of 4 MB.');
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** Drops a byte order mark. PowerShell's `>` writes UTF-16 behind one. */
export function decodeText(bytes: Buffer): string {
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)] ?? 'utf-8';
  return new TextDecoder(encoding, { fatal: true }).decode(bytes);
}

export function unreadable(name: string, error: unknown): Refusal {
  const causes: Record<string, string> = {
    ENOENT: 'There is no such file.',
    EISDIR: 'It is a folder.',
    ERR_ENCODING_INVALID_ENCODED_DATA: 'It is not UTF-8 text. Save it as UTF-8.',
  };
  const cause = causes[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error);
  return new Refusal('invalid', `Cannot read ${name}. ${cause}`);
}

/** `-` is standard input. */
export async function readText(file: string): Promise<string> {
  try {
    return decodeText(await readBytes(file));
  } catch (error) {
    throw unreadable(nameOf(file), error);
  }
}

export async function readJson(file: string): Promise<Json> {
  const text = await readText(file);
  try {
    return parseUntrustedJson(text);
  } catch (error) {
    throw new Refusal('invalid', `Cannot use ${nameOf(file)}. ${messageOf(error)}`);
  }
}
