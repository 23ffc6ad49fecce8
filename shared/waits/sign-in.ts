import { randomInt } from 'node:crypto';
import type { Key } from '../platform/ports.ts';
import type { Backend } from '../runs/backend.ts';
import { Refusal } from '../values/errors.ts';
import { derivedId } from '../workspace/ids.ts';
import { expiring, put, read, replace } from '../workspace/records.ts';
import { sameText, signerOf } from './links.ts';

export const CODE_MINUTES = 10;
const CODE_DIGITS = 8;
const MAX_TRIES = 5;
const HOUR_MS = 3_600_000;
const MAX_SENDS_AN_HOUR = 5;

/** Someone who is asked to show that they can read mail to an address. */
export interface Claimant {
  organization: string;
  email: string;
  /** A wait's id, or `pages`. Each has its own codes, so whoever holds a stray link can use up the tries of no other. */
  scope: string;
}

interface Challenge {
  /** Keyed, since a plain hash of so few digits hides nothing. Null once the code has been used. */
  digest: string | null;
  expiresAt: number;
  tries: number;
  sentAt: number[];
}

const keyOf = ({ organization, scope, email }: Claimant): Key => ({
  pk: `${organization}#sign-in#${derivedId(scope, email)}`,
  sk: 'challenge',
});

const digestOf = async (backend: Backend, { organization, scope, email }: Claimant, code: string): Promise<string> =>
  (await signerOf(backend, organization))('code', scope, email, code);

/** A fresh code to mail. It replaces any earlier one. */
export async function issueCode(backend: Backend, claimant: Claimant): Promise<string> {
  const code = String(randomInt(10 ** CODE_DIGITS)).padStart(CODE_DIGITS, '0');
  const digest = await digestOf(backend, claimant, code);
  const key = keyOf(claimant);
  for (;;) {
    const seen = await read<Challenge>(backend.table, key);
    if (seen?.value.digest === digest) return code;
    const now = backend.clock.now();
    const recent = seen?.value.sentAt.filter((at) => now - at < HOUR_MS) ?? [];
    if (recent.length >= MAX_SENDS_AN_HOUR) {
      throw new Refusal('conflict', 'Too many codes have been sent. Use the latest, or ask again in an hour.');
    }
    const challenge = { digest, expiresAt: now + CODE_MINUTES * 60_000, tries: 0, sentAt: [...recent, now] };
    if (await backend.table.write([expiring(put<Challenge>(key, seen, challenge), now + HOUR_MS)])) return code;
  }
}

/** Refuses any but the right code. A try is counted before it is answered, so tries at once gain nothing. */
export async function redeemCode(backend: Backend, claimant: Claimant, typed: string): Promise<void> {
  const given = await digestOf(backend, claimant, typed.replace(/[\s-]/g, ''));
  for (;;) {
    const seen = await read<Challenge>(backend.table, keyOf(claimant));
    const now = backend.clock.now();
    if (!seen?.value.digest || now >= seen.value.expiresAt || seen.value.tries >= MAX_TRIES) {
      throw new Refusal('forbidden', 'That code no longer works. Ask for a new one.');
    }
    const { digest, tries } = seen.value;
    const right = sameText(digest, given);
    const tried = { ...seen.value, tries: tries + 1, digest: right ? null : digest };
    if (!(await backend.table.write([expiring(replace(seen, tried), now + HOUR_MS)]))) continue;
    if (!right) throw new Refusal('forbidden', 'That is not the code. Look at the latest mail.');
    return;
  }
}
