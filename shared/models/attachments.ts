import { StepError } from '../values/errors.ts';
import { essenceOf } from '../values/media-type.ts';
import type { Attachment } from './model.ts';

const TYPES = ['application/pdf', 'image/png', 'image/jpeg', 'image/gif', 'image/webp'] as const;
const MAX_STEM = 100;

export interface WireFile {
  name: string;
  type: (typeof TYPES)[number];
  base64: string;
}

function mediaType({ name, type }: Attachment): WireFile['type'] {
  const given = essenceOf(type).replace('image/jpg', 'image/jpeg');
  const known = TYPES.find((candidate) => candidate === given);
  if (known) return known;
  throw new StepError(
    'model_error',
    `A model cannot read "${name}" (${type}). Convert it to PDF, PNG, JPEG, GIF or WebP.`,
  );
}

/** Makes the encoder for one request, in which no two files share a name. Appending a file renames no earlier one. */
export function fileEncoder(): (attachment: Attachment) => WireFile {
  const taken = new Set<string>();
  return (attachment) => {
    const type = mediaType(attachment);
    const words = attachment.name.replace(/\.\w{2,4}$/, '').match(/[\p{L}\p{M}\p{N}_-]+/gu) ?? ['file'];
    const stem = [...words.join('-')].slice(0, MAX_STEM).join('');
    const extension = type.slice(type.indexOf('/') + 1);
    let name = `${stem}.${extension}`;
    for (let copy = 2; taken.has(name); copy++) name = `${stem}-${copy}.${extension}`;
    taken.add(name);
    const { buffer, byteOffset, byteLength } = attachment.bytes;
    return { name, type, base64: Buffer.from(buffer, byteOffset, byteLength).toString('base64') };
  };
}

export function dataUrl({ type, base64 }: WireFile): string {
  return `data:${type};base64,${base64}`;
}

/** An image has no field for its name, so this goes before it. */
export function caption({ name }: WireFile): string {
  return `Image: ${name}`;
}
