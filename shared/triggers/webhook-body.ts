import { messageOf, Refusal } from '../values/errors.ts';
import { isJsonObject, type Json, MAX_VALUE_BYTES, parseUntrustedJson } from '../values/json.ts';
import { essenceOf, FORM_TYPE, isJsonType } from '../values/media-type.ts';

const notUtf8 = () => new Refusal('invalid', 'The body is not UTF-8. Send it as UTF-8 text.');

function decodeUtf8(body: Uint8Array): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(body);
  } catch {
    throw notUtf8();
  }
}

function readJson(text: string): Json {
  try {
    return parseUntrustedJson(text);
  } catch (error) {
    throw new Refusal('invalid', messageOf(error));
  }
}

/** A repeated name gives a list. */
function readForm(text: string): Json {
  try {
    // URLSearchParams would replace escapes of another charset without a word.
    decodeURIComponent(text.replace(/%(?![\da-f]{2})/gi, ''));
  } catch {
    throw notUtf8();
  }
  const fields = new Map<string, string | string[]>();
  for (const [name, value] of new URLSearchParams(text)) {
    const earlier = fields.get(name);
    if (Array.isArray(earlier)) earlier.push(value);
    else fields.set(name, earlier === undefined ? value : [earlier, value]);
  }
  return Object.fromEntries(fields);
}

/** An empty body is null, and any type but JSON and forms is text. */
export function parseBody(contentType: string | undefined, body: Uint8Array): Json {
  if (body.length > MAX_VALUE_BYTES) {
    throw new Refusal('too_large', 'The body is over 4 MB. Send less, or a link to the data.');
  }
  if (body.length === 0) return null;
  const type = essenceOf(contentType);
  if (type.startsWith('multipart/')) {
    throw new Refusal('invalid', `A webhook takes no ${type} body. Send JSON, a URL-encoded form or text.`);
  }
  const text = decodeUtf8(body);
  if (type === '' || isJsonType(type)) return readJson(text);
  if (type !== FORM_TYPE) return text;
  // `curl -d` calls any body a form, and a real form escapes brackets.
  return /^\s*[{[]/.test(text) ? readJson(text) : readForm(text);
}

/** The JSON inside a form whose one field is `payload`. Any other body is left as it is. */
export function unwrapPayload(contentType: string | undefined, input: Json): Json {
  const isWrapped = essenceOf(contentType) === FORM_TYPE && isJsonObject(input) && Object.keys(input).length === 1;
  return isWrapped && typeof input.payload === 'string' ? readJson(input.payload) : input;
}
