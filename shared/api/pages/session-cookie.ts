import { parse, serialize } from 'hono/utils/cookie';
import type { Backend } from '../../runs/backend.ts';
import { newSession, openSession, SESSION_SECONDS, type Session, sealSession } from '../../waits/sessions.ts';
import { cookieOf } from './browser.ts';

/** One for each organization and port, since ports share cookies and one sign-in should not undo another. */
function sessionCookieOf(backend: Backend, organization: string): ReturnType<typeof cookieOf> {
  const { port } = new URL(backend.publicUrl);
  return cookieOf(backend, `stepwell-session-${organization}${port && `.${port}`}`);
}

/** What the browser gave as its session, which may be anything. */
export function sessionTextIn(backend: Backend, organization: string, { headers }: Request): string | undefined {
  const { name } = sessionCookieOf(backend, organization);
  return parse(headers.get('cookie') ?? '', name)[name];
}

export const sessionOf = (backend: Backend, organization: string, request: Request): Promise<Session | undefined> =>
  openSession(backend, organization, sessionTextIn(backend, organization, request));

export const signedInAs = async (
  backend: Backend,
  organization: string,
  request: Request,
): Promise<string | undefined> => (await sessionOf(backend, organization, request))?.email;

/** Begins a session, for someone who has shown who they are. */
export async function sessionCookie(
  backend: Backend,
  { organization, email }: { organization: string; email: string },
): Promise<string> {
  const { name, attributes } = sessionCookieOf(backend, organization);
  const text = await sealSession(backend, newSession(backend, organization, email));
  return serialize(name, text, { ...attributes, maxAge: SESSION_SECONDS });
}
