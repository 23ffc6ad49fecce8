import { Refusal } from '../values/errors.ts';
import { MAX_FILE_BYTES } from '../values/file.ts';
import { essenceOf, FORM_TYPE } from '../values/media-type.ts';
import { readBody } from './body.ts';
import type { Call } from './route.ts';
import { MAX_CARRIED_BYTES } from './views.ts';

export const MEDIA_TYPE = /^[\w.+-]{1,100}\/[\w.+-]{1,100}(;[ -~]{0,100})?$/;

/** Undefined for a form's type too, which is what curl declares when it is told nothing. */
export const declaredType = (type: string | undefined): string | undefined =>
  type && MEDIA_TYPE.test(type) && essenceOf(type) !== FORM_TYPE ? type : undefined;

/** Of a file that is the whole body. `ifLarger` says what to do where the host cannot carry it. */
export async function bytesOf(
  { backend, request, header }: Call<unknown, unknown>,
  ifLarger: string,
): Promise<Uint8Array> {
  const type = essenceOf(header('content-type') ?? '');
  if (type.startsWith('multipart/')) {
    throw new Refusal('invalid', "Send the file's bytes alone as the body, as `curl --data-binary @FILE` does.");
  }
  const bytes = await readBody(request, MAX_FILE_BYTES);
  if (!backend.blobLinks) return bytes;
  if (bytes.length > MAX_CARRIED_BYTES) {
    throw new Refusal('too_large', `This route takes 4 MB. ${ifLarger}`);
  }
  // API Gateway reads a body of such a type as UTF-8, and replaces each byte that is not.
  if (/^text\/|json|xml|javascript$/.test(type) && !type.includes('vnd.') && Buffer.from(bytes).includes('\ufffd')) {
    throw new Refusal('invalid', 'This text is not UTF-8. Send it as application/octet-stream, which keeps its bytes.');
  }
  return bytes;
}
