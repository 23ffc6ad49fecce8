import type { Backend } from '../../runs/backend.ts';
import type { Actor } from '../../runs/run.ts';
import type { Visited } from '../../triggers/public-limits.ts';
import { Refusal } from '../../values/errors.ts';
import { refuseLimitedKey } from '../agent-limit.ts';
import { authenticate, authorize, type Caller } from '../auth.ts';
import { refuseCrossSite } from './browser.ts';
import { hasRole, memberSignInPage, SIGN_IN_QUERY, signInMember } from './member-sign-in.ts';
import { signedInAs } from './session-cookie.ts';

export interface Visitor {
  actor: Actor | null;
  member?: string;
  /** The client's, as the host saw it. */
  address: string;
}

/** What the host knows of a request: the app's `env`. */
export interface Connection {
  caller?: Caller | undefined;
  address?: string | undefined;
}

const isRead = ({ method }: Request): boolean => method === 'GET' || method === 'HEAD';

const asMember = (email: string, address: string): Visitor => ({
  actor: { id: email, email, verified: true },
  member: email,
  address,
});

/**
 * Who is using the page of a trigger, or the sign-in page to send instead. That posts back to the same path, which
 * must therefore bring its POSTs here too. A bad key, and a post by a program with no credentials, throw a `Refusal`.
 */
export async function visitorOf(
  backend: Backend,
  { organization, trigger }: Visited,
  request: Request,
  { caller, address = 'unknown' }: Connection = {},
): Promise<Visitor | Response> {
  if (trigger.access === 'public') return { actor: null, address };
  if (caller || /^Bearer /i.test(request.headers.get('authorization') ?? '')) {
    const principal = await authenticate(backend, request, caller);
    if (principal.organization !== organization) throw new Refusal('forbidden', `Use a key of ${organization}.`);
    authorize(principal, 'operator');
    refuseLimitedKey(principal);
    return principal.email === undefined ? { actor: null, address } : asMember(principal.email, address);
  }
  if (!isRead(request)) {
    refuseCrossSite(request);
    const signingIn = new URL(request.url).searchParams.has(SIGN_IN_QUERY);
    if (signingIn) return signInMember(backend, organization, request, address, 'operator');
  }
  const email = await signedInAs(backend, organization, request);
  if (email !== undefined && (await hasRole(backend, organization, email, 'operator'))) return asMember(email, address);
  if (isRead(request)) return memberSignInPage(backend, organization, request);
  if (!request.headers.get('accept')?.includes('text/html')) {
    throw new Refusal('unauthenticated', 'Sign in on the page, or send `Authorization: Bearer <key>`.');
  }
  return memberSignInPage(backend, organization, request, {
    refusal: new Refusal('forbidden', 'Nothing was sent. Sign in first.'),
  });
}
