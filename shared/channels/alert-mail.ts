import type { Backend } from '../runs/backend.ts';
import type { Run } from '../runs/run.ts';
import { alertRecipients } from '../workspace/members.ts';
import { readConfig } from '../workspace/settings.ts';
import { AUTOMATIC_HEADERS, senderOf } from './sender.ts';

/** SES takes this many recipients a message. */
const MAX_RECIPIENTS = 50;

interface Alert {
  organization: string;
  subject: string;
  paragraphs: string[];
}

export async function sendAlert(backend: Backend, { organization, subject, paragraphs }: Alert): Promise<void> {
  const config = await readConfig(backend, organization);
  const recipients = alertRecipients(config);
  const text = `${paragraphs.join('\n\n')}\n`;
  for (let at = 0; at < recipients.length; at += MAX_RECIPIENTS) {
    const to = recipients.slice(at, at + MAX_RECIPIENTS);
    await backend.mail.send({ from: senderOf(config), to, subject, text, headers: AUTOMATIC_HEADERS });
  }
}

export function mailAlert(backend: Backend, run: Run, title: string, paragraphs: string[]): Promise<void> {
  return sendAlert(backend, {
    organization: run.organization,
    subject: `${title} (${run.agent}): ${run.id}`,
    paragraphs: [...paragraphs, `See: stepwell runs show ${run.id}`],
  });
}
