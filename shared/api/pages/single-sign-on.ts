import type { Backend } from '../../runs/backend.ts';
import { networkOf } from '../../triggers/public-limits.ts';
import { Refusal } from '../../values/errors.ts';
import { spend } from '../../workspace/allowance.ts';
import { derivedId, sha256 } from '../../workspace/ids.ts';
import { findMember } from '../../workspace/members.ts';
import { readCurrentConfig } from '../../workspace/settings.ts';
import { issueTicket, redeemTicket, type TicketScope } from '../../workspace/tickets.ts';
import { browserOf, markBrowser } from './browser.ts';
import { redirect } from './layout.ts';
import { sessionCookie } from './session-cookie.ts';

// Three legs, since on AWS the function that may open the client's secret may not sign a session, and the reverse.

/** A whole office may share one address. */
const FROM_ONE_ADDRESS = { limit: 300, windowMs: 3_600_000 };

/** A path here, with its query, which no browser can read as another site. */
const OWN_PATH = /^(\/[\w-][\w.%-]{0,199}){1,8}\/?(\?[\w.%*+=&-]{1,1000})?$/;

const loadOidc = () => import('../../connectors/credentials/oidc.ts');

/** In another browser, the ticket is not found. */
const scopeOf = (organization: string, leg: string, browser: string): TicketScope => ({
  organization,
  purpose: `${leg} ${sha256(browser)}`,
});

const redirectUriOf = ({ publicUrl }: Backend, organization: string): string =>
  `${publicUrl}/oauth/sign-in/${organization}`;

const stale = (): Refusal =>
  new Refusal('forbidden', 'This sign-in was used, has expired, or began in another browser. Open the page again.');

/** Sends the browser to the identity provider. */
export async function leaveToSignIn(
  backend: Backend,
  organization: string,
  request: Request,
  address: string,
): Promise<Response> {
  const back = new URL(request.url).searchParams.get('back') ?? '';
  if (!OWN_PATH.test(back)) throw new Refusal('invalid', 'Open the page that you want, and sign in from there.');
  const { oidcOf, signInAddress } = await loadOidc();
  const config = await readCurrentConfig(backend, organization);
  const begun = { back, settings: derivedId(JSON.stringify(oidcOf(config))) };
  if (!(await spend(backend, organization, { name: `sign-ins ${networkOf(address)}`, ...FROM_ONE_ADDRESS })))
    throw new Refusal('busy', 'Too many sign-ins have begun from your address. Try again in an hour.');
  const { browser, cookie } = markBrowser(backend, request);
  const { text, proof } = await issueTicket(backend, scopeOf(organization, 'left', browser), begun);
  const attempt = { config, redirectUri: redirectUriOf(backend, organization), state: text, verifier: proof };
  return redirect(await signInAddress(backend, attempt), cookie);
}

/** Checks the provider's answer. */
export async function returnFromSignIn(backend: Backend, organization: string, request: Request): Promise<Response> {
  const answer = new URL(request.url).searchParams;
  const [state, browser] = [answer.get('state') ?? '', browserOf(backend, request)];
  const left = scopeOf(organization, 'left', browser);
  const ticket = await redeemTicket<{ back: string; settings: string }>(backend, left, state);
  if (!ticket) throw stale();
  const { oidcOf, verifiedEmail } = await loadOidc();
  const config = await readCurrentConfig(backend, organization);
  if (derivedId(JSON.stringify(oidcOf(config))) !== ticket.value.settings) throw stale();
  const attempt = { config, redirectUri: redirectUriOf(backend, organization), state, verifier: ticket.proof };
  const email = await verifiedEmail(backend, attempt, answer);
  if (!findMember(config, email))
    throw new Refusal('forbidden', `${email} is not a member of ${organization}. Ask an owner to add you.`);
  const verified = { email, back: ticket.value.back };
  const { text } = await issueTicket(backend, scopeOf(organization, 'verified', browser), verified);
  return redirect(`/sign-in/${organization}/finish?ticket=${text}`);
}

/** Gives the session, and leads back to the page. */
export async function finishSignIn(backend: Backend, organization: string, request: Request): Promise<Response> {
  const text = new URL(request.url).searchParams.get('ticket') ?? '';
  const scope = scopeOf(organization, 'verified', browserOf(backend, request));
  const ticket = await redeemTicket<{ email: string; back: string }>(backend, scope, text);
  if (!ticket) throw stale();
  return redirect(ticket.value.back, await sessionCookie(backend, { organization, email: ticket.value.email }));
}
