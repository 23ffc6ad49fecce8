import type { Key, Write } from '../platform/ports.ts';
import { timedId } from '../workspace/ids.ts';
import { overwrite, sortable } from '../workspace/records.ts';

/** Work that a change owes. Each may be done twice without harm. */
export type FollowUp =
  | RunFollowUp
  | { kind: 'tick'; organization: string; agent: string; at: number; run?: undefined }
  | { kind: 'discard'; organization: string; upload: string; run?: undefined }
  | { kind: 'heldMail'; organization: string; agent: string; run?: undefined }
  | { kind: 'alert'; organization: string; subject: string; paragraphs: string[]; run?: undefined }
  | { kind: 'embed'; organization: string; base: string; run?: undefined };

type RunFollowUp = { organization: string; run: string } & (
  | { kind: 'start' | 'watch' | 'close' | 'report' | 'purge' }
  | { kind: 'reply'; reply: string }
  | { kind: 'wake'; path: string }
  | { kind: 'notify'; wait: string; again?: true }
  | { kind: 'remind'; wait: string; round: number }
);

export interface DueItem {
  id: string;
  dueAt: number;
  failures: number;
  followUp: FollowUp;
}

/** One partition takes 1,000 writes a second. Due items belong to no organization, so that one sweep finds them all. */
export const DUE_PARTITIONS: readonly string[] = ['~due#0', '~due#1', '~due#2', '~due#3'];

export function dueKey({ id, dueAt }: DueItem): Key {
  const partition = Number.parseInt(id.slice(-1), 16) % DUE_PARTITIONS.length;
  return { pk: DUE_PARTITIONS[partition] as string, sk: `${sortable(dueAt, 15)}#${id}` };
}

export function due(followUp: FollowUp, dueAt: number): DueItem {
  return { id: timedId(dueAt), dueAt, failures: 0, followUp };
}

/** Goes in the same transaction as the change that owes the follow-up. */
export const owe = (item: DueItem): Write => overwrite(dueKey(item), item);
