import type { OutgoingMail } from './ports.ts';

/** With `bcc` it is for a service that finds the recipients in the headers, and removes that one itself. */
type Composed = Omit<OutgoingMail, 'from'> & {
  from?: string;
  cc?: string[];
  bcc?: string[];
  inReplyTo?: string | undefined;
  references?: string[];
};

const HEADER_NAME = /^[!-9;-~]+$/;

const oneLine = (text: string): string => text.replace(/\p{Cc}+/gu, ' ');

function header([key, value]: [string, string]): { key: string; value: string } {
  if (!HEADER_NAME.test(key)) {
    throw new Error(`${JSON.stringify(key)} cannot name a mail header. Use letters, digits and hyphens.`);
  }
  return { key, value: oneLine(value) };
}

/** The whole message as RFC 5322 bytes. */
export async function composeMail(mail: Composed): Promise<Uint8Array> {
  const { default: MailComposer } = await import('nodemailer/lib/mail-composer');
  const composer = new MailComposer({
    from: mail.from && oneLine(mail.from),
    to: mail.to.map(oneLine),
    cc: mail.cc?.map(oneLine),
    bcc: mail.bcc?.map(oneLine),
    inReplyTo: mail.inReplyTo && oneLine(mail.inReplyTo),
    references: mail.references?.map(oneLine),
    subject: oneLine(mail.subject),
    text: mail.text,
    html: mail.html,
    headers: Object.entries(mail.headers ?? {}).map(header),
    attachments: mail.attachments?.map(({ name, type, bytes }) => ({
      filename: oneLine(name),
      contentType: oneLine(type),
      contentDisposition: 'attachment',
      content: Buffer.from(bytes),
      contentTransferEncoding: 'base64',
    })),
    newline: 'windows',
    disableFileAccess: true,
    disableUrlAccess: true,
  });
  const root = composer.compile();
  root.keepBcc = true;
  return root.build();
}
