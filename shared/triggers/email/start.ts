import { threadOf } from '../../channels/email-thread.ts';
import type { Backend } from '../../runs/backend.ts';
import type { Dedupe, Started } from '../../runs/start.ts';
import { storeUpload } from '../../runs/uploads.ts';
import type { Json } from '../../values/json.ts';
import { sha256 } from '../../workspace/ids.ts';
import { startDelivery } from '../open.ts';
import type { Mailbox } from './addresses.ts';
import type { Message } from './message.ts';
import { type Dmarc, replyObjection } from './screen.ts';

/**
 * A server that sends again gets a new delivery id. Message-ID alone will not do either: scanners reuse one, and
 * anyone could send another's first.
 */
export function messageDedupe({ from, subject, text, parts, headers }: Message, deliveryId: string): Dedupe[] {
  const content = [from, subject, text, parts.map(({ name, bytes }) => [name, sha256(bytes)])];
  const id = headers['message-id'] || headers.date || deliveryId;
  return [{ key: `delivery:${deliveryId}` }, { key: `mail:${sha256(JSON.stringify([id, content]))}` }];
}

export async function startMail(
  backend: Backend,
  { address, opened }: Mailbox,
  message: Message,
  { dmarc, dedupe }: { dmarc: Dmarc; dedupe: Dedupe[] },
): Promise<Started> {
  const { from, subject, text, headers, skipped } = message;
  const attachments: Json[] = [];
  for (const part of message.parts) {
    attachments.push({ ...(await storeUpload(backend, opened.organization, part)), embedded: part.embedded });
  }
  const thread = {
    ...threadOf(subject, headers),
    to: from,
    agent: address,
    perDay: opened.trigger.repliesPerDay,
    withheld: replyObjection(message, dmarc) ?? null,
  };
  return startDelivery(backend, opened, {
    input: { from, to: address, subject, text, attachments, skipped },
    actor: { id: from, email: from, verified: dmarc === 'pass' },
    headers,
    dedupe,
    replyTo: { channel: 'email', address: thread },
  });
}
