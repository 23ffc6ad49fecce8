import type { OpenClient } from '../channels/messenger.ts';
import { findMessage } from '../channels/threads.ts';
import { mediaTypeOf } from '../documents/media-type.ts';
import type { Key } from '../platform/ports.ts';
import type { Backend } from '../runs/backend.ts';
import { storeUpload } from '../runs/uploads.ts';
import { messageOf, Refusal, StepError } from '../values/errors.ts';
import type { FileReference } from '../values/file.ts';
import { safeFileName } from '../values/file-name.ts';
import type { JsonObject } from '../values/json.ts';
import { refuseIfPaused } from '../workspace/agents.ts';
import { spend } from '../workspace/allowance.ts';
import { type DeliveryNote, noteDelivery } from '../workspace/deliveries.ts';
import { sha256 } from '../workspace/ids.ts';
import { create, expiring, overwrite, read } from '../workspace/records.ts';
import { admitMessage, receiveMessage } from './chat.ts';
import type { OpenTrigger } from './open.ts';

/** Longer than either service goes on resending. */
const REMEMBERED_MS = 8 * 86_400_000;

/** One request of a messenger's, to an agent that has that channel. */
export interface Hook {
  backend: Backend;
  opened: OpenTrigger<'chat'>;
  via: 'telegram' | 'whatsapp';
}

export interface MessengerMessage {
  id: string;
  /** The service's id for the person. */
  sender: string;
  thread: string;
  to: JsonObject;
  /** Undefined for a kind of message that is not taken, such as a voice note. */
  content?: { text: string; file?: { id: string; name: string; type: string | undefined } | undefined } | undefined;
}

interface Receipt {
  publicDay?: string | undefined;
  dropped?: true;
}

export function note({ backend, opened, via }: Hook, what: Omit<DeliveryNote, 'agent' | 'channel'>): Promise<void> {
  return noteDelivery(backend, opened.organization, { agent: opened.agent.name, channel: via, ...what });
}

async function upload(hook: Hook, open: OpenClient, { content }: MessengerMessage): Promise<FileReference[]> {
  if (!content?.file) return [];
  const { backend, opened } = hook;
  refuseIfPaused(opened.record);
  const bytes = await (await open(backend, opened.organization, opened.trigger)).fetchFile(content.file.id);
  const name = safeFileName(content.file.name);
  const type = mediaTypeOf(name, content.file.type);
  return [await storeUpload(backend, opened.organization, { name, type, bytes })];
}

/** What the person is told of a fault that a resend would not mend. Undefined for any other. */
function noticeOf(error: StepError | Refusal): string | undefined {
  if (error instanceof StepError) {
    if (error.code === 'file_not_fetched') return 'Your file did not reach me. Please send it again.';
    return ['file_too_large', 'unsupported_message'].includes(error.code) ? error.message : undefined;
  }
  if (error.kind === 'paused') return undefined;
  if (error.kind === 'busy') return 'I cannot take more messages just now. Please send that again later.';
  return error.kind === 'too_large' ? error.message : 'I could not take that message.';
}

/** There is no run to keep a notice with, so it is tried once. A flood gets few, since each is a send. */
async function tell(hook: Hook, open: OpenClient, { sender, to }: MessengerMessage, notice: string): Promise<void> {
  const { backend, opened, via } = hook;
  const { organization, agent, trigger } = opened;
  const allowance = { name: `notices ${agent.name} ${via} ${sender} ${notice}`, limit: 3, windowMs: 60_000 };
  if (!(await spend(backend, organization, allowance))) return;
  try {
    const client = await open(backend, organization, trigger);
    if ((await client.send(to, notice)) === 'again') throw new Error('The service is busy.');
  } catch (error) {
    const reason = `The sender was not told that the message was dropped. ${messageOf(error)}`;
    await note(hook, { outcome: 'unanswered', code: 'notice_failed', reason, source: `${via}:${sender}` });
  }
}

/** Resolves once the message is stored, or noted as dropped. It throws only if the service should send it again. */
export async function takeMessage(hook: Hook, open: OpenClient, message: MessengerMessage): Promise<void> {
  const { backend, opened, via } = hook;
  const { organization } = opened;
  const { id, to, content } = message;
  const source = `${via}:${message.sender}`;
  const thread = { organization, agent: opened.agent.name, thread: `${via}:${message.thread}` };
  const key: Key = { pk: `${organization}#receipt#${thread.agent}#${sha256(`${thread.thread} ${id}`)}`, sk: 'receipt' };
  const until = backend.clock.now() + REMEMBERED_MS;
  const [receipt, stored] = await Promise.all([read<Receipt>(backend.table, key), findMessage(backend, thread, id)]);
  // An answer is stored before it is cast, so it goes through again.
  if (stored ? !stored.answers : receipt?.value.dropped) return;
  try {
    if (!content) throw new StepError('unsupported_message', 'I can read only text, photos and documents.');
    // The receipt comes before all else that can fail, so that a resend is neither counted nor turned away.
    const admitted =
      receipt?.value ??
      (await admitMessage(backend, opened, thread, { address: source, hasFiles: content.file !== undefined }));
    if (!receipt) await backend.table.write([expiring(create<Receipt>(key, admitted), until)]);
    await receiveMessage(backend, opened, {
      ...{ id, via, to, thread: thread.thread, text: content.text, publicDay: admitted.publicDay },
      files: await upload(hook, open, message),
      actor: { id: source, verified: true },
    });
  } catch (error) {
    if (!(error instanceof StepError || error instanceof Refusal)) throw error;
    const notice = noticeOf(error);
    const code = error instanceof StepError ? error.code : error.kind;
    await note(hook, { outcome: notice ? 'dropped' : 'refused', code, reason: error.message, source });
    if (!notice) throw error;
    await backend.table.write([expiring(overwrite<Receipt>(key, { dropped: true }), until)]);
    await tell(hook, open, message, notice);
  }
}
