import { html } from 'hono/html';
import type { HtmlEscapedString } from 'hono/utils/html';
import type { Platform } from '../platform/ports.ts';
import { changesOf, legible, type Row, rowsOf, TITLES } from '../values/wait-text.ts';
import type { Wait } from '../waits/wait.ts';
import { unpack } from '../workspace/packed.ts';

export type Html = HtmlEscapedString | Promise<HtmlEscapedString>;

/** A wait as a person reads it, in a mail or on a page. */
export interface WaitContent {
  title: string;
  description: string;
  changes: string[];
  rows: Row[];
}

export const ACTIONS: Record<Wait['kind'], string> = {
  approval: 'Review and decide',
  question: 'Answer',
  unknown_write: 'Say what happened',
};

/** What stands under a person's link. */
export function notesOf(wait: Wait): string[] {
  const expiry = wait.expiresAt === undefined ? '' : ` It expires on ${readableTime(wait.expiresAt)}.`;
  return [
    `This link is yours alone, so do not forward it. Opening it decides nothing.${expiry}`,
    `Agent ${wait.agent}, step ${wait.path}, run ${wait.run}`,
  ];
}

export async function contentOf({ blobs }: Platform, wait: Wait): Promise<WaitContent> {
  const [description, data] = await Promise.all([unpack(blobs, wait.description), unpack(blobs, wait.data)]);
  const changes = changesOf(wait.edits);
  return { title: TITLES[wait.kind], description: legible(description), changes, rows: rowsOf(data) };
}

export const readableTime = (instant: number): string =>
  `${new Date(instant).toISOString().slice(0, 16).replace('T', ' ')} UTC`;

export function rowsTable(rows: Row[], styles?: { table: string; label: string; value: string }): Html {
  if (rows.length === 0) return html``;
  const style = (css: string | undefined): Html | '' => (css ? html` style="${css}"` : '');
  const lines = rows.map(
    ({ label, text }) =>
      html`<tr><th scope="row"${style(styles?.label)}>${label}</th><td${style(styles?.value)}>${text}</td></tr>`,
  );
  return html`<table${style(styles?.table)}>${lines}</table>`;
}
