import type { Backend } from '../../runs/backend.ts';
import type { OpenForm } from '../../triggers/form.ts';
import { fileOfTicket, openFormUpload } from '../../triggers/form-files.ts';
import { Refusal } from '../../values/errors.ts';
import { type FileReference, MAX_FILE_BYTES } from '../../values/file.ts';
import { readAnswer } from '../../values/form/answer.ts';
import { isJsonObject, type Json, type JsonObject, parseUntrustedJson } from '../../values/json.ts';
import { essenceOf } from '../../values/media-type.ts';
import { sha256 } from '../../workspace/ids.ts';
import { readBody } from '../body.ts';
import { declaredType } from '../posted-file.ts';
import { MAX_FORM_BYTES, parseForm } from './form.ts';

/** No field's name starts with an underscore. */
export const TOKEN_INPUT = '_token';

/** As much as a run's input may have. */
const MAX_FULL_FILES = 5;
const MAX_PARTS = 1000;

/** A form as it was sent. */
export interface Post {
  token: string | undefined;
  /** A file field's value is a ticket. */
  values: Map<string, Json>;
  /** Those whose bytes came with it. */
  files: Map<string, File>;
  /** Those that are stored, once it has been read. */
  attached: Map<string, FileReference>;
}

export const emptyPost = (): Post => ({ token: undefined, values: new Map(), files: new Map(), attached: new Map() });

export const isJsonPost = ({ headers }: Request): boolean =>
  essenceOf(headers.get('content-type') ?? '') === 'application/json';

export async function readJsonObject(request: Request): Promise<JsonObject> {
  const given = parseUntrustedJson(new TextDecoder().decode(await readBody(request, MAX_FORM_BYTES)));
  if (!isJsonObject(given)) throw new Refusal('invalid', 'Send a JSON object.');
  return given;
}

async function entriesOf(request: Request, { fileFields }: OpenForm): Promise<[string, Json | File][]> {
  if (isJsonPost(request)) return Object.entries(await readJsonObject(request));
  const multipart = essenceOf(request.headers.get('content-type') ?? '') === 'multipart/form-data';
  const fileBytes = multipart ? Math.min(fileFields.length, MAX_FULL_FILES) * MAX_FILE_BYTES : 0;
  const entries = [...(await parseForm(request, MAX_FORM_BYTES + fileBytes))];
  const texts = entries.flatMap(([, value]) => (typeof value === 'string' ? Buffer.byteLength(value) : []));
  if (entries.length > MAX_PARTS || texts.reduce((sum, bytes) => sum + bytes, 0) > MAX_FORM_BYTES) {
    throw new Refusal('too_large', `A form may have ${MAX_PARTS} values and 1 MB of text. Send less.`);
  }
  // Browsers send every line break as CRLF.
  return entries.map(([name, value]) => [
    name,
    typeof value === 'string' ? value.replaceAll('\r\n', '\n').trim() : value,
  ]);
}

export async function readPost(request: Request, form: OpenForm): Promise<Post> {
  const post = emptyPost();
  for (const [name, value] of await entriesOf(request, form)) {
    if (value instanceof File) {
      // This is what a browser sends where no file was chosen.
      if (value.name === '' && value.size === 0) continue;
      if (!form.fileFields.includes(name) || post.files.has(name)) {
        throw new Refusal('invalid', `Send at most one file for each of: ${form.fileFields.join(', ') || 'no field'}.`);
      }
      post.files.set(name, value);
    } else if (name === TOKEN_INPUT) post.token = String(value).slice(0, 100) || undefined;
    else if (value !== '' || !post.values.has(name)) post.values.set(name, value);
  }
  return post;
}

/** Gives its ticket. One page's file gets the same id each time, so that a double submit has the same input. */
async function store(backend: Backend, form: OpenForm, address: string, file: File, token?: string): Promise<string> {
  const { name, size } = file;
  const type = declaredType(file.type);
  const bytes = new Uint8Array(await file.arrayBuffer());
  const id =
    token && `file_${sha256(JSON.stringify([form.agent.name, token, name, type, sha256(bytes)])).slice(0, 32)}`;
  const { blob, ticket } = await openFormUpload(backend, form, address, { name, type, size, id });
  await backend.blobs.put(blob, bytes);
  return ticket;
}

/** Stores its files first and notes them in `post`, so that a page which shows a fault still holds them. */
export async function inputOf(
  backend: Backend,
  form: OpenForm,
  post: Post,
  { address, idempotencyKey }: { address: string; idempotencyKey: string | undefined },
): Promise<JsonObject> {
  const faults = new Map<string, string>();
  for (const name of form.fileFields) {
    try {
      const file = post.files.get(name);
      if (file) post.values.set(name, await store(backend, form, address, file, idempotencyKey ?? post.token));
      const ticket = post.values.get(name) ?? '';
      if (ticket !== '') post.attached.set(name, await fileOfTicket(backend, form, String(ticket)));
    } catch (error) {
      if (!(error instanceof Refusal) || error.kind === 'busy') throw error;
      faults.set(name, error.message);
    }
  }
  return readAnswer(form.fields, Object.fromEntries([...post.values, ...post.attached]), faults);
}
