import { join } from 'node:path';
import { type Context, Hono } from 'hono';
import { compress } from 'hono/compress';
import type { Backend } from '../../runs/backend.ts';
import { Refusal } from '../../values/errors.ts';
import { readCurrentConfig, refuseIfRemoved } from '../../workspace/settings.ts';
import { NAME_PATTERN } from '../hooks.ts';
import { refuseCrossSite } from '../pages/browser.ts';
import { redirect } from '../pages/layout.ts';
import { memberSignInPage, signInMember } from '../pages/member-sign-in.ts';
import { shown } from '../pages/notice.ts';
import type { Connection } from '../pages/visitor.ts';
import { signedInMember } from '../session-auth.ts';
import { consoleAsset, consolePage } from './files.ts';
import { consolePath } from './paths.ts';
import { cookieForTicket, TICKET_QUERY } from './ticket.ts';

type Env = { Bindings: Connection };

const HOME = `/console/:organization${NAME_PATTERN}`;

const SPENT = 'That address was used or has expired. `stepwell console` opens a new one.';

/** `scripts` is the folder that holds the built browser code. */
export function createConsoleApp(backend: Backend, scripts: string, firstOrganization: () => string): Hono<Env> {
  const folder = join(scripts, 'console');

  async function enter({ req, env }: Context<Env>): Promise<Response> {
    const [organization, request] = [req.param('organization') ?? '', req.raw];
    refuseIfRemoved(await readCurrentConfig(backend, organization));
    if (request.method === 'POST') {
      refuseCrossSite(request);
      return signInMember(backend, organization, request, env?.address ?? 'unknown', 'viewer');
    }
    const ticket = request.method === 'GET' ? req.query(TICKET_QUERY) : undefined;
    const cookie = ticket && (await cookieForTicket(backend, organization, ticket));
    // Not `req.path`, which is decoded and so may not fit in a header.
    const { pathname } = new URL(request.url);
    if (cookie) return redirect(pathname, cookie);
    if (await signedInMember(backend, organization, request)) return ticket ? redirect(pathname) : consolePage(folder);
    return memberSignInPage(backend, organization, request, ticket ? { refusal: new Refusal('forbidden', SPENT) } : {});
  }

  return new Hono<Env>()
    .on('GET', ['/console', '/console/'], () => redirect(consolePath(firstOrganization())))
    .get('/console/_assets/:name{[\\w-][\\w.-]{0,200}}', compress(), ({ req }) =>
      consoleAsset(folder, req.param('name')),
    )
    .on(['GET', 'POST'], [HOME, `${HOME}/*`], (context) => shown('Not available', enter(context)));
}
