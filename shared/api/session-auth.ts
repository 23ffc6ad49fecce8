import type { Backend } from '../runs/backend.ts';
import { slug } from '../steps/fields.ts';
import { Refusal } from '../values/errors.ts';
import { readConfig } from '../workspace/settings.ts';
import { type Principal, principalOf } from './auth.ts';
import { refuseCrossSite } from './pages/browser.ts';
import { sessionOf, sessionTextIn } from './pages/session-cookie.ts';

const ORGANIZATION_HEADER = 'stepwell-organization';

/** Undefined if the browser has no session there, or it is not a member's. */
export async function signedInMember(
  backend: Backend,
  organization: string,
  request: Request,
): Promise<Principal | undefined> {
  if (!sessionTextIn(backend, organization, request)) return undefined;
  // Opening a session makes the organization's signing key, so it must be known to exist.
  await readConfig(backend, organization);
  const session = await sessionOf(backend, organization, request);
  const principal = session && (await principalOf(backend, { organization, as: session.email }));
  return session && principal?.role ? { ...principal, session } : undefined;
}

/** The organization whose session a request means to use. A link, which can carry no header, has it in its query. */
export function sessionOrganizationOf({ headers, method, url }: Request): string | undefined {
  if (headers.has('authorization')) return undefined;
  const inLink = method === 'GET' || method === 'HEAD' ? new URL(url).searchParams.get('organization') : null;
  return headers.get(ORGANIZATION_HEADER) ?? inLink ?? undefined;
}

/** Reads are guarded as changes are, since reading a wait is recorded. No other origin can send the header. */
export async function authenticateSession(
  backend: Backend,
  organization: string,
  request: Request,
): Promise<Principal> {
  refuseCrossSite(request);
  if (!request.headers.has(ORGANIZATION_HEADER) && request.headers.get('sec-fetch-site') !== 'same-origin') {
    throw new Refusal('forbidden', 'This link works only from the console. Open it there.');
  }
  const member = slug.safeParse(organization).success && (await signedInMember(backend, organization, request));
  if (!member) throw new Refusal('unauthenticated', 'You are no longer signed in. Reload the page to sign in again.');
  return member;
}
