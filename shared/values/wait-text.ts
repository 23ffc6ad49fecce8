import type { Field } from './form/fields.ts';
import { isJsonObject, type Json, stringifyJson } from './json.ts';

// How a wait reads, the same in a mail, on its page, in a terminal and in the console.

export interface Row {
  label: string;
  text: string;
}

export const TITLES = {
  approval: 'Approval needed',
  question: 'A question for you',
  unknown_write: 'Check a write',
} as const;

export const OUTCOMES = {
  approved: 'Approved',
  rejected: 'Rejected',
  answered: 'Answered',
  expired: 'Expired',
  cancelled: 'No longer needed',
  happened: 'Marked as done',
  resend: 'Sent again',
  fail: 'Step failed',
} as const;

export const VOTES = {
  approve: 'approved',
  reject: 'rejected',
  answer: 'answered',
  happened: 'said that it happened',
  resend: 'had it sent again',
  fail: 'failed the step',
} as const;

/** What is asked for where a question has no fields. */
export const TEXT_ANSWER: Field = { name: 'answer', type: 'text', label: 'Your answer', required: true };

/** Direction overrides and other unseen characters could make an amount or a name read as another. */
const UNSEEN = /[^\P{Cc}\n\r\t]|[\u200b\u202a-\u202e\u2066-\u2069]/gu;

export function legible(text: string): string {
  return text.replace(UNSEEN, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

const textOf = (value: Json): string => legible(typeof value === 'string' ? value : stringifyJson(value, 2));

export function rowsOf(data: Json): Row[] {
  if (data === null) return [];
  if (!isJsonObject(data)) return [{ label: 'data', text: textOf(data) }];
  return Object.entries(data).map(([label, value]) => ({ label: legible(label), text: textOf(value) }));
}

export const rowsOfAnswer = (answer: Json): Row[] => rowsOf(isJsonObject(answer) ? answer : { answer });

/** Who has changed what, since the description was written. */
export function changesOf(edits: readonly { by: string; keys: string[] }[]): string[] {
  const changes = edits.map(({ by, keys }) => legible(`${by} changed ${keys.join(', ')}.`));
  return changes.length > 0
    ? [...changes, 'What counts is the data below, and no vote from before the last change.']
    : [];
}

/** Its start, on one line. */
export function gistOf(description: string, length: number): string {
  const line = [...description.replace(/\s+/g, ' ').trim()];
  return line.length > length ? `${line.slice(0, length).join('')}…` : line.join('');
}
