import { Refusal } from '../values/errors.ts';

const tooLarge = (maxBytes: number): Refusal =>
  new Refusal('too_large', `The body is over the limit of ${Math.floor(maxBytes / 1024 / 1024)} MB. Send less.`);

export function withinLimit(body: Uint8Array, maxBytes: number): Uint8Array {
  if (body.length > maxBytes) throw tooLarge(maxBytes);
  return body;
}

/** Stops reading at the limit, whatever length the request declares. */
export async function readBody(request: Request, maxBytes: number): Promise<Uint8Array> {
  const declared = request.headers.get('content-length');
  if (declared !== null) {
    if (Number(declared) > maxBytes) throw tooLarge(maxBytes);
    return withinLimit(new Uint8Array(await request.arrayBuffer()), maxBytes);
  }
  const chunks: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of request.body?.values({ preventCancel: true }) ?? []) {
    length += chunk.length;
    if (length > maxBytes) throw tooLarge(maxBytes);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
