import { type Context, Hono } from 'hono';
import { html } from 'hono/html';
import type { Backend } from '../runs/backend.ts';
import { connectionsPath } from './console/paths.ts';
import { NAME_PATTERN } from './hooks.ts';
import { shown } from './pages/notice.ts';

const ORGANIZATION = `:organization${NAME_PATTERN}`;

const notConnected = (organization: string, work: Promise<Response>): Promise<Response> =>
  shown('Not connected', work, html`<p><a href="${connectionsPath(organization)}">Or try again in the console</a></p>`);

const signInLeg =
  (backend: Backend, leg: 'leaveToSignIn' | 'returnFromSignIn' | 'finishSignIn') =>
  async ({ req, env }: Context): Promise<Response> => {
    const serve = (await import('./pages/single-sign-on.ts'))[leg];
    return shown('Not signed in', serve(backend, req.param('organization') ?? '', req.raw, env?.address ?? ''));
  };

/** Where providers send a browser back. These open a client's secret, so on AWS `ingress` serves them. */
export function createCallbackPages(backend: Backend): Hono {
  return new Hono()
    .get(`/oauth/callback/${ORGANIZATION}/:connection${NAME_PATTERN}`, async ({ req }) => {
      const { organization = '', connection = '' } = req.param() as Record<string, string>;
      const { connectedPage } = await import('./pages/connected-page.ts');
      return notConnected(organization, connectedPage(backend, organization, connection, req.raw));
    })
    .get(`/oauth/sign-in/${ORGANIZATION}`, signInLeg(backend, 'returnFromSignIn'));
}

/** These read or give a session, so on AWS `api` serves them. */
export function createSignInPages(backend: Backend): Hono {
  return new Hono()
    .on(
      ['GET', 'POST'],
      `/connect/${ORGANIZATION}/:connection${NAME_PATTERN}/:invitation`,
      async ({ req, env }: Context) => {
        const { organization = '', connection = '', invitation = '' } = req.param() as Record<string, string>;
        const { connectPage } = await import('./pages/connect-page.ts');
        const opened = { organization, connection, invitation };
        return notConnected(organization, connectPage(backend, opened, req.raw, env?.address ?? ''));
      },
    )
    .get(`/sign-in/${ORGANIZATION}`, signInLeg(backend, 'leaveToSignIn'))
    .get(`/sign-in/${ORGANIZATION}/finish`, signInLeg(backend, 'finishSignIn'));
}
