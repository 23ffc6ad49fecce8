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
  const to = alertRecipients(config).slice(0, MAX_RECIPIENTS);
  if (to.length === 0) return;
  const text = `${paragraphs.join('\n\n')}\n`;
  await backend.mail.send({ from: senderOf(config), to, subject, text, headers: AUTOMATIC_HEADERS });
}

export function mailAlert(backend: Backend, run: Run, title: string, paragraphs: string[]): Promise<void> {
  return sendAlert(backend, {
    organization: run.organization,
    subject: `${title} (${run.agent}): ${run.id}`,
    paragraphs: [...paragraphs, `See: stepwell runs show ${run.id}`],
  });
}
