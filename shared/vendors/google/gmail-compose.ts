import { z } from 'zod';
import { StepError } from '../../values/errors.ts';
import type { JsonObject } from '../../values/json.ts';
import { address, type GoogleApi, headerType, id, runFile } from './common.ts';
import { headerOf, message, messageUrl } from './gmail-message.ts';

const MAX_ATTACHED_BYTES = 25_000_000;

const addresses = z.union([address, z.array(address).min(1).max(100)], 'Expected a mail address, or a list of them');

// A reply names its recipients too, so that an approver sees where it goes.
export const mailArgs = z
  .strictObject({
    to: addresses,
    cc: addresses.optional(),
    bcc: addresses.optional(),
    subject: z.string().max(900).optional().describe('Left out of a reply, which takes that of its thread.'),
    text: z.string(),
    attachments: z.array(runFile).max(100).default([]),
    inReplyTo: id.optional().describe('The `id` of the message that this answers.'),
  })
  .refine(
    ({ subject, inReplyTo }) => (subject === undefined) !== (inReplyTo === undefined),
    'Give either `subject` or `inReplyTo`: a reply stays in its thread only under the same subject',
  );
type Mail = z.output<typeof mailArgs>;

export const summaryOf = ({ to, cc = [], bcc = [], subject }: Mail): string =>
  `${subject === undefined ? 'a reply' : `"${subject.slice(0, 60)}"`} to ${[to, cc, bcc].flat().join(', ')}`;

/** Gmail files a reply in a thread only if its thread id, references and subject all agree. */
async function replyTo(api: GoogleApi, messageId: string) {
  const { body } = await api.read({ url: messageUrl(api, messageId), query: { format: 'metadata' } });
  const { threadId, payload } = message.parse(body);
  const idsIn = (header: string): string[] => headerOf(payload, header).match(/<[!-;=?-~]+>/g) ?? [];
  const subject = headerOf(payload, 'subject');
  const headers = {
    subject: /^re:/i.test(subject) ? subject : `Re: ${subject}`,
    inReplyTo: idsIn('message-id')[0],
    references: [...idsIn('references'), ...idsIn('message-id')],
  };
  return { threadId, headers };
}

async function readAttachments(api: GoogleApi, { attachments }: Mail) {
  const parts = [];
  let size = 0;
  for (const file of attachments) {
    const { name, type, bytes } = await api.readFile(file);
    size += bytes.length;
    if (size > MAX_ATTACHED_BYTES)
      throw new StepError('too_large', 'Gmail takes 25 MB of attachments. Upload them to Drive, and send a link.');
    parts.push({ name, type: headerType(type), bytes });
  }
  return parts;
}

/** The message as RFC 5322 bytes. Gmail adds `From`. */
export async function compose(api: GoogleApi, mail: Mail): Promise<{ thread: JsonObject; bytes: Uint8Array }> {
  const { to, cc = [], bcc = [], subject = '', text, inReplyTo } = mail;
  const reply = inReplyTo ? await replyTo(api, inReplyTo) : undefined;
  const bytes = await api.composeMail({
    ...{ to: [to].flat(), cc: [cc].flat(), bcc: [bcc].flat(), subject, text, ...reply?.headers },
    attachments: await readAttachments(api, mail),
  });
  return { thread: reply ? { threadId: reply.threadId } : {}, bytes };
}
