import { html } from 'hono/html';
import { approvalsSlackOf } from '../definition/config.ts';
import type { OutgoingMail } from '../platform/ports.ts';
import type { Backend } from '../runs/backend.ts';
import { gistOf, TITLES } from '../values/wait-text.ts';
import { marksOf, noteOnce } from '../waits/history.ts';
import { linkFor } from '../waits/links.ts';
import { type Person, undecided, type Wait } from '../waits/wait.ts';
import { findMember } from '../workspace/members.ts';
import { readCurrentConfig } from '../workspace/settings.ts';
import { AUTOMATIC_HEADERS, senderOf } from './sender.ts';
import { ACTIONS, contentOf, notesOf, rowsTable, type WaitContent } from './wait-content.ts';
import type { Mailed } from './wait-slack.ts';

const MAX_ROWS = 30;
const MAX_TEXT_LENGTH = 4000;
const MAX_SUBJECT_LENGTH = 70;
const MORE = 'the page shows all of it';

const TABLE_STYLES = {
  table: 'border-collapse:collapse;width:100%;margin:16px 0',
  label:
    'text-align:left;vertical-align:top;font-weight:normal;color:#57606a;padding:8px 16px 8px 0;border-top:1px solid #d8dee4',
  value: 'white-space:pre-wrap;word-break:break-word;padding:8px 0;border-top:1px solid #d8dee4',
};

const shorten = (text: string): string =>
  text.length > MAX_TEXT_LENGTH ? `${text.slice(0, MAX_TEXT_LENGTH)}… (${MORE})` : text;

function abridge({ description, rows, ...rest }: WaitContent): WaitContent {
  const shown = rows.slice(0, MAX_ROWS).map(({ label, text }) => ({ label: shorten(label), text: shorten(text) }));
  if (rows.length > MAX_ROWS) shown.push({ label: '…', text: `${rows.length - MAX_ROWS} more fields; ${MORE}` });
  return { ...rest, description: shorten(description), rows: shown };
}

/** A mail can be forwarded with its link, so it tells no more than the link alone would. */
async function mailedContent(backend: Backend, wait: Wait): Promise<WaitContent> {
  if (!wait.requireSignIn) return abridge(await contentOf(backend, wait));
  const changes = wait.edits.length > 0 ? ['It has been changed, so earlier votes no longer count.'] : [];
  return { title: TITLES[wait.kind], description: 'Sign in to see this request.', changes, rows: [] };
}

async function compose(wait: Wait, content: WaitContent, link: string): Promise<Omit<OutgoingMail, 'from' | 'to'>> {
  const { title, description, rows } = content;
  const changes = content.changes.join(' ');
  const action = ACTIONS[wait.kind];
  const notes = notesOf(wait);
  const data = rows.map(({ label, text }) => `  ${label}: ${text.replaceAll('\n', '\n    ')}`).join('\n');
  const body =
    await html`<!doctype html><html lang="en"><body style="margin:0;padding:24px;font:16px/1.5 system-ui,sans-serif;color:#1f2328">
<div style="max-width:560px;margin:auto">
<h1 style="font-size:20px">${title}</h1>
<p style="white-space:pre-wrap">${description}</p>
${changes && html`<p><strong>${changes}</strong></p>`}
${rowsTable(rows, TABLE_STYLES)}
<p><a href="${link}" style="display:inline-block;padding:12px 20px;border-radius:8px;background:#0f5c5c;color:#fff;text-decoration:none">${action}</a></p>
${notes.map((note) => html`<p style="font-size:13px;color:#57606a">${note}</p>`)}
</div></body></html>`;
  return {
    subject: `${title} (${wait.agent}): ${gistOf(description, MAX_SUBJECT_LENGTH)}`,
    // The link comes before any text from the run, which could hold a look-alike.
    text: `${[`${title}. ${action}:\n${link}`, description, changes, data, ...notes].filter(Boolean).join('\n\n')}\n`,
    html: body.toString(),
    headers: AUTOMATIC_HEADERS,
  };
}

interface Mailing {
  event: 'mailed' | 'reminded';
  /** Stands before the title. */
  lead: string;
  /** Nobody is sent the same mailing twice, once it has been recorded. */
  markOf(person: Person): string;
}

/** Mails those who have not voted, and gives the failures. One address that fails does not hold up the rest. */
async function mailUndecided(backend: Backend, wait: Wait, { event, lead, markOf }: Mailing): Promise<unknown[]> {
  const config = await readCurrentConfig(backend, wait.organization);
  const told = await mailedContent(backend, wait);
  const content = { ...told, title: lead + told.title };
  const mailed: Mailed[] = [];
  const failures: unknown[] = [];
  for (const person of undecided(wait)) {
    const { email: to } = person;
    const mark = `${event}#${markOf(person)}`;
    try {
      if (person.member && !findMember(config, to)) continue;
      if (!(await marksOf(backend, wait, to)).includes(mark)) {
        const mail = await compose(wait, content, await linkFor(backend, wait, person));
        await backend.mail.send({ ...mail, from: senderOf(config), to: [to] });
        await noteOnce(backend, wait, to, { event, to, dataHash: wait.dataHash, mark });
      }
      mailed.push({ person, mark });
    } catch (error) {
      failures.push(error);
    }
  }
  const slack = approvalsSlackOf(config);
  if (slack) await (await import('./wait-slack.ts')).messageMailed(backend, slack, { wait, content, mailed });
  return failures;
}

/** Asks each person who has not been asked about the data as it stands. */
export async function mailWait(backend: Backend, wait: Wait): Promise<void> {
  const failures = await mailUndecided(backend, wait, {
    event: 'mailed',
    lead: wait.edits.length > 0 ? 'Changed: ' : '',
    markOf: ({ turn = 0 }) => `${wait.edits.length}#${turn}`,
  });
  if (failures.length > 0) throw failures[0];
}

/** One that fails is left to the next round, so that a bad address cannot end the others' reminders. */
export async function mailReminders(backend: Backend, wait: Wait, round: number): Promise<void> {
  const { length } = await mailUndecided(backend, wait, {
    event: 'reminded',
    lead: 'Reminder: ',
    markOf: () => `${round}`,
  });
  if (length > 0) backend.log.error('Reminders were not sent', { wait: wait.id, failures: length });
}
