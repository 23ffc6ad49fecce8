import { z } from 'zod';
import { findMessage, type Thread } from '../../channels/threads.ts';
import { mediaTypeOf } from '../../documents/media-type.ts';
import type { Backend } from '../../runs/backend.ts';
import { storeUpload } from '../../runs/uploads.ts';
import { admitMessage, receiveMessage } from '../../triggers/chat.ts';
import type { OpenTrigger } from '../../triggers/open.ts';
import { Refusal, type RefusalKind } from '../../values/errors.ts';
import type { FileReference } from '../../values/file.ts';
import { safeFileName } from '../../values/file-name.ts';
import { checked } from '../checked.ts';
import { MAX_FORM_BYTES, parseForm } from '../pages/form.ts';
import { isJsonPost, readJsonObject } from '../pages/form-post.ts';
import type { Visitor } from '../pages/visitor.ts';
import { declaredType } from '../posted-file.ts';
import { MAX_FILE_MEGABYTES, MAX_FILES, TOO_MANY_FILES } from './wire.ts';

const MAX_BYTES = MAX_FILE_MEGABYTES * 2 ** 20;

const posted = z.strictObject({
  id: z.string('Give the message an `id` of your own, the same if you send it again').min(1).max(100),
  text: z.string().default(''),
  files: z.array(z.instanceof(File, { error: 'Send files as multipart/form-data' })).default([]),
});

/** The usual messages are for the agent's owners, and name its runs and members. */
const PLAIN_WORDS: Partial<Record<RefusalKind, string>> = {
  paused: 'This chat is paused. Try again later.',
  busy: 'Too many messages are waiting. Wait for a reply, then send it again.',
};

function inPlainWords(error: unknown): never {
  if (!(error instanceof Refusal) || error.kind === 'invalid' || error.kind === 'too_large') throw error;
  throw new Refusal(error.kind, PLAIN_WORDS[error.kind] ?? 'This chat cannot take the message. Tell its owners.');
}

async function readMultipart(request: Request): Promise<object> {
  const form = await parseForm(request, MAX_BYTES + MAX_FORM_BYTES).catch((error) => {
    throw error instanceof Refusal && error.kind === 'too_large' ? new Refusal('too_large', TOO_MANY_FILES) : error;
  });
  return { ...Object.fromEntries(form), files: form.getAll('files') };
}

async function readMessage(request: Request): Promise<z.output<typeof posted>> {
  const data = checked(posted, await (isJsonPost(request) ? readJsonObject : readMultipart)(request));
  if (data.files.length > MAX_FILES || data.files.reduce((sum, { size }) => sum + size, 0) > MAX_BYTES) {
    throw new Refusal('too_large', TOO_MANY_FILES);
  }
  // Browsers send every line break as CRLF.
  return { ...data, text: data.text.replaceAll('\r\n', '\n') };
}

async function store(backend: Backend, organization: string, given: File): Promise<FileReference> {
  const name = safeFileName(given.name);
  const type = mediaTypeOf(name, declaredType(given.type));
  return storeUpload(backend, organization, { name, type, bytes: new Uint8Array(await given.arrayBuffer()) });
}

/** Gives the id of the run that the message started or answered. */
export async function postMessage(
  backend: Backend,
  chat: OpenTrigger<'chat'>,
  thread: Thread,
  { actor, member, address }: Visitor,
  request: Request,
): Promise<string> {
  const message = await readMessage(request);
  // Replies have ids in the same thread.
  const id = `web ${message.id}`;
  const earlier = await findMessage(backend, thread, id);
  // An answer is stored before it is counted, so its resend goes the whole way again.
  if (earlier && !earlier.answers) return earlier.run;
  const { publicDay } = await admitMessage(backend, chat, thread, { address, hasFiles: message.files.length > 0 });
  const files = await Promise.all(message.files.map((file) => store(backend, chat.organization, file)));
  const incoming = { id, text: message.text, files, actor, member, publicDay, thread: thread.thread };
  return (await receiveMessage(backend, chat, { ...incoming, via: 'web' }).catch(inPlainWords)).runId;
}
