import type { Page, Platform, Write } from '../platform/ports.ts';
import { randomHex } from './ids.ts';
import { create, siftPage, sortable } from './records.ts';

// Entries are only ever created, and have no expiry.

export const AUDIT_KINDS = ['release', 'draft', 'decision', 'key', 'secret', 'connection', 'member', 'run'] as const;
export type AuditKind = (typeof AUDIT_KINDS)[number];

export interface Author {
  /** An address or, for someone who acts as no person, `local`, `aws` or `project`. */
  by: string;
  via: 'api' | 'console' | 'link' | 'host' | 'deploy';
  /** The id of the API key that they used. */
  keyId?: string | undefined;
}

/** What follows from the project's files, on a deploy or when the embedded host loads them. */
export const PROJECT: Author = { by: 'project', via: 'deploy' };

/** Names and ids only: never a secret, a key or a run's data. */
export interface AuditEvent {
  action: `${AuditKind}.${string}`;
  target: string;
  details?: Record<string, string | number | null | undefined>;
}

export type AuditEntry = Author & AuditEvent & { id: string; at: number };

const TIME_DIGITS = 15;

const partitionOf = (organization: string): string => `${organization}#audit`;

/** Keeps a host's entries of one millisecond in order. */
const made = new WeakMap<Platform['clock'], number>();

/** Put it in the transaction that makes the change. */
export function audited(
  { clock }: Pick<Platform, 'clock'>,
  organization: string,
  { by, via, keyId }: Author,
  event: AuditEvent,
): Write {
  const at = clock.now();
  const count = made.get(clock) ?? 0;
  made.set(clock, count + 1);
  const id = sortable(at, TIME_DIGITS) + sortable(count % 1e6, 6) + randomHex(6);
  return create<AuditEntry>({ pk: partitionOf(organization), sk: id }, { ...event, id, at, by, via, keyId });
}

export interface AuditQuery {
  kind?: AuditKind | undefined;
  since?: number | undefined;
  cursor?: string | undefined;
  limit: number;
}

/** Newest first. */
export async function listAudit(
  { table }: Platform,
  organization: string,
  { kind, since = 0, cursor, limit }: AuditQuery,
): Promise<Page<AuditEntry>> {
  const query = { pk: partitionOf(organization), after: cursor, limit: kind ? 500 : limit + 1, descending: true };
  return siftPage<AuditEntry>(table, query, {
    limit,
    keeps: ({ action }) => !kind || action.startsWith(`${kind}.`),
    endsAt: ({ at }) => at < since,
  });
}
