import type { Page, Platform } from '../platform/ports.ts';
import { spend } from './allowance.ts';
import { timedId } from './ids.ts';
import { expiring, overwrite, readPage } from './records.ts';

const KEPT_MS = 30 * 86_400_000;
const MAX_TEXT_LENGTH = 500;

/** Anyone can send what is refused, so only this many are kept each minute for one agent and reason. */
const KEPT_A_MINUTE = 20;

/** Something that came to a trigger and started no run, or got no reply. It holds none of the content. */
export interface DeliveryNote {
  agent: string;
  /** The trigger's type, or the chat channel. */
  channel: string;
  /** `refused` was told so, `dropped` was acknowledged, `held` will run later, and `unanswered` ran but got no reply. */
  outcome: 'refused' | 'dropped' | 'held' | 'unanswered';
  code: string;
  reason: string;
  /** The sender, or its id for the delivery. */
  source?: string | undefined;
}

export type NotedDelivery = DeliveryNote & { id: string; at: number };

/** It never throws: a note that cannot be stored must not change the answer to the sender. */
export async function noteDelivery(platform: Platform, organization: string, note: DeliveryNote): Promise<void> {
  const at = platform.clock.now();
  const id = timedId(at);
  const noted: NotedDelivery = {
    ...note,
    id,
    at,
    reason: note.reason.slice(0, MAX_TEXT_LENGTH),
    source: note.source?.slice(0, MAX_TEXT_LENGTH),
  };
  try {
    const allowance = { name: `notes ${note.agent} ${note.code}`, limit: KEPT_A_MINUTE, windowMs: 60_000 };
    if (!(await spend(platform, organization, allowance))) return;
    await platform.table.write([
      expiring(overwrite({ pk: `${organization}#deliveries`, sk: id }, noted), at + KEPT_MS),
    ]);
  } catch (error) {
    platform.log.error('A delivery could not be noted', { agent: note.agent, code: note.code, error: String(error) });
  }
}

/** Newest first. */
export async function listDeliveries(
  { table }: Platform,
  organization: string,
  { cursor, limit }: { cursor?: string | undefined; limit: number },
): Promise<Page<NotedDelivery>> {
  const page = await readPage<NotedDelivery>(table, {
    pk: `${organization}#deliveries`,
    after: cursor,
    limit,
    descending: true,
  });
  return { ...page, items: page.items.map(({ value }) => value) };
}
