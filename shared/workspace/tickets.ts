import type { Key, Platform } from '../platform/ports.ts';
import { randomHex, sha256 } from './ids.ts';
import { create, expiring, read, replace, type Stored } from './records.ts';

export const TICKET_MS = 10 * 60_000;

/** A ticket is good only where it was issued. */
export interface TicketScope {
  organization: string;
  purpose: string;
}

export interface Ticket<T> {
  value: T;
  /** A secret that neither the ticket's text nor the table gives alone. */
  proof: string;
  expiresAt: number;
}

interface TicketRecord<T> {
  value: T;
  salt: string;
  expiresAt: number;
  /** Of the call that used it, so that a write whose answer was lost can tell its own. */
  usedBy?: string;
}

const keyOf = ({ organization, purpose }: TicketScope, text: string): Key => ({
  pk: `${organization}#ticket#${sha256(`${purpose}\n${text}`)}`,
  sk: 'ticket',
});

/** For a browser to carry through another site and back. It is stored as a hash. */
export async function issueTicket<T>(
  { table, clock }: Platform,
  scope: TicketScope,
  value: T,
  expiresAt: number = clock.now() + TICKET_MS,
): Promise<{ text: string; proof: string; expiresAt: number }> {
  const [text, salt] = [randomHex(32), randomHex(32)];
  await table.write([expiring(create<TicketRecord<T>>(keyOf(scope, text), { value, salt, expiresAt }), expiresAt)]);
  return { text, proof: sha256(salt + text), expiresAt };
}

async function readLive<T>(
  { table, clock }: Platform,
  scope: TicketScope,
  text: string,
  usedBy?: string,
): Promise<Stored<TicketRecord<T>> | undefined> {
  const seen = await read<TicketRecord<T>>(table, keyOf(scope, text));
  return seen && clock.now() < seen.value.expiresAt && (seen.value.usedBy ?? usedBy) === usedBy ? seen : undefined;
}

/** What a ticket holds, if it can still be redeemed. */
export async function peekTicket<T>(platform: Platform, scope: TicketScope, text: string): Promise<T | undefined> {
  return (await readLive<T>(platform, scope, text))?.value.value;
}

/** Once, and only before it expires. */
export async function redeemTicket<T>(
  platform: Platform,
  scope: TicketScope,
  text: string,
): Promise<Ticket<T> | undefined> {
  const usedBy = randomHex(8);
  for (;;) {
    const seen = await readLive<T>(platform, scope, text, usedBy);
    if (!seen) return undefined;
    const { value, salt, expiresAt } = seen.value;
    if (await platform.table.write([expiring(replace(seen, { ...seen.value, usedBy }), expiresAt)]))
      return { value, proof: sha256(salt + text), expiresAt };
  }
}
