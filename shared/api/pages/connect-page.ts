import { html } from 'hono/html';
import { beginAuthorization, type Named, readInvitation } from '../../connectors/credentials/authorization.ts';
import type { Backend } from '../../runs/backend.ts';
import { Refusal } from '../../values/errors.ts';
import { markBrowser, refuseCrossSite } from './browser.ts';
import { page } from './layout.ts';
import { memberSignInPage, signInMember } from './member-sign-in.ts';
import { signedInAs } from './session-cookie.ts';

const anothers = (session: string): Refusal =>
  new Refusal(
    'forbidden',
    `You are signed in as ${session}, and someone else asked for this address. If it was sent to you, close this page.`,
  );

/** Sends the browser of whoever asked to connect on to the vendor. */
export async function connectPage(
  backend: Backend,
  { invitation, ...named }: Named & { invitation: string },
  request: Request,
  address: string,
): Promise<Response> {
  const { organization, connection } = named;
  const { signIn, member } = await readInvitation(backend, named, invitation);
  if (request.method === 'POST') {
    refuseCrossSite(request);
    return signInMember(backend, organization, request, address, 'viewer');
  }
  if (signIn !== undefined) {
    const session = await signedInAs(backend, organization, request);
    const refusal = session === undefined ? {} : { refusal: anothers(session) };
    if (session !== signIn) return memberSignInPage(backend, organization, request, refusal);
  }
  const { browser, cookie } = markBrowser(backend, request);
  const vendor = await beginAuthorization(backend, named, invitation, browser);
  const content = html`<p class="soft">${organization}</p><h1>Connect ${connection}</h1>
<p>The account that you choose next will be used by ${member ? `the runs of ${member}` : `all of ${organization}`}.</p>
${signIn === undefined && html`<p class="notice">Go on only if you ran <code>stepwell connect</code> yourself.</p>`}
<p><a href="${vendor}">Continue to ${new URL(vendor).host}</a></p>`;
  const response = await page(`Connect ${connection}`, content);
  response.headers.set('set-cookie', cookie);
  // Not a redirect: after the sign-in form's post, `form-action` would keep the browser from following it.
  if (signIn !== undefined) response.headers.set('refresh', `0; url=${vendor}`);
  return response;
}
