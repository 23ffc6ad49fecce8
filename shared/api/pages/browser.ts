import { type CookieOptions, parse, serialize } from 'hono/utils/cookie';
import type { Backend } from '../../runs/backend.ts';
import { Refusal } from '../../values/errors.ts';
import { randomHex } from '../../workspace/ids.ts';
import { TICKET_MS } from '../../workspace/tickets.ts';

const BROWSER = 'stepwell-browser';

/**
 * Lax, since people arrive from their mail or a provider. Safari keeps no `Secure` cookie from plain HTTP, even on
 * loopback.
 */
export function cookieOf({ publicUrl }: Backend, name: string): { name: string; attributes: CookieOptions } {
  const secure = publicUrl.startsWith('https:');
  return { name: secure ? `__Host-${name}` : name, attributes: { path: '/', httpOnly: true, sameSite: 'Lax', secure } };
}

/** The secret by which a browser that comes back from another site is known. Empty if it has none. */
export function browserOf(backend: Backend, { headers }: Request): string {
  const { name } = cookieOf(backend, BROWSER);
  return parse(headers.get('cookie') ?? '', name)[name] ?? '';
}

/** A browser keeps the secret that it has, so that one tab does not undo what another began. */
export function markBrowser(backend: Backend, request: Request): { browser: string; cookie: string } {
  const { name, attributes } = cookieOf(backend, BROWSER);
  const browser = browserOf(backend, request) || randomHex(32);
  return { browser, cookie: serialize(name, browser, { ...attributes, maxAge: TICKET_MS / 1000 }) };
}

/** SameSite lets a sibling domain's posts through. A client that sends neither header is no browser. */
export function refuseCrossSite({ headers, url }: Request): void {
  const [site, origin] = [headers.get('sec-fetch-site'), headers.get('origin')];
  const own = site === null ? origin === null || origin === new URL(url).origin : site === 'same-origin';
  if (!own) throw new Refusal('forbidden', 'This was sent from another site. Open the page itself, and send it there.');
}
