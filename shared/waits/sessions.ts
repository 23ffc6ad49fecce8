import type { Key } from '../platform/ports.ts';
import type { Backend } from '../runs/backend.ts';
import { randomHex } from '../workspace/ids.ts';
import { expiring, overwrite, read } from '../workspace/records.ts';
import { sameText, signerOf } from './links.ts';

// A session is signed, so that writing to the table is not enough to make one. Only its end is stored.

/** A working day, so that it does not end in the middle of an edit. */
export const SESSION_SECONDS = 12 * 3600;
const RECENT_SECONDS = 3600;

export interface Session {
  organization: string;
  email: string;
  id: string;
  until: number;
}

const endKey = ({ organization, id }: Session): Key => ({ pk: `${organization}#session#${id}`, sk: 'ended' });

export const newSession = ({ clock }: Backend, organization: string, email: string): Session => ({
  organization,
  email,
  id: randomHex(16),
  until: clock.now() + SESSION_SECONDS * 1000,
});

/** Whether it began within the hour. */
export const isRecent = ({ clock }: Backend, { until }: Session): boolean =>
  clock.now() < until - (SESSION_SECONDS - RECENT_SECONDS) * 1000;

export async function sealSession(backend: Backend, { organization, email, id, until }: Session): Promise<string> {
  const signature = (await signerOf(backend, organization))('session', email, until, id);
  return [Buffer.from(email).toString('base64url'), until, id, signature].join('.');
}

/** The session, if it is this organization's and still good. */
export async function openSession(backend: Backend, organization: string, text = ''): Promise<Session | undefined> {
  const [person = '', until, id = ''] = text.split('.');
  const session = { organization, email: Buffer.from(person, 'base64url').toString(), id, until: Number(until) };
  if (!(backend.clock.now() < session.until) || !sameText(await sealSession(backend, session), text)) return undefined;
  return (await read(backend.table, endKey(session))) ? undefined : session;
}

export async function endSession({ table }: Backend, session: Session): Promise<void> {
  await table.write([expiring(overwrite(endKey(session), true), session.until)]);
}
