import { html } from 'hono/html';
import { mailCode } from '../../channels/wait-code-mail.ts';
import type { Backend } from '../../runs/backend.ts';
import { address as emailAddress } from '../../steps/people.ts';
import { networkOf } from '../../triggers/public-limits.ts';
import { messageOf, Refusal } from '../../values/errors.ts';
import { mayActAs, type Role } from '../../values/members.ts';
import { type Claimant, CODE_MINUTES, issueCode, redeemCode } from '../../waits/sign-in.ts';
import { spend } from '../../workspace/allowance.ts';
import { findMember } from '../../workspace/members.ts';
import { readCurrentConfig } from '../../workspace/settings.ts';
import { REFUSAL_STATUS } from '../responses.ts';
import { readForm } from './form.ts';
import { page, redirect } from './layout.ts';
import { sessionCookie } from './session-cookie.ts';
import { CODE_INPUT } from './sign-in-page.ts';

/** The query that marks a post as part of signing in, so that no other post's body is read here. */
export const SIGN_IN_QUERY = 'sign-in';

const CODES_FROM_ONE_ADDRESS = { limit: 30, windowMs: 3_600_000 };
const MAX_EMAIL_LENGTH = 254;

export async function hasRole(backend: Backend, organization: string, email: string, role: Role): Promise<boolean> {
  const member = findMember(await readCurrentConfig(backend, organization), email);
  return member !== undefined && mayActAs(member.role, role);
}

interface Progress {
  email?: string | undefined;
  sent?: boolean;
  refusal?: Refusal;
}

/** The page that signing in stands in for, and where its forms post. Both keep the page's own query. */
function addressesOf({ url }: Request): { back: string; action: string } {
  const { pathname, searchParams: query } = new URL(url);
  query.delete(SIGN_IN_QUERY);
  if (query.size === 0) return { back: pathname, action: `?${SIGN_IN_QUERY}` };
  return { back: `${pathname}?${query}`, action: `?${query}&${SIGN_IN_QUERY}` };
}

async function singleSignOnLink(backend: Backend, organization: string, back: string) {
  const { signIn } = await readCurrentConfig(backend, organization);
  const start = `${backend.publicUrl}/sign-in/${organization}?back=${encodeURIComponent(back)}`;
  return signIn && html`<p><a href="${start}">Sign in with ${new URL(signIn.oidc.issuer).host}</a></p>`;
}

export async function memberSignInPage(
  backend: Backend,
  organization: string,
  request: Request,
  { email, sent, refusal }: Progress = {},
): Promise<Response> {
  const { back, action } = addressesOf(request);
  const entry = html`<p>If ${email} may use this page, a code has been mailed there. It works for ${CODE_MINUTES} minutes.</p>
<form method="post" action="${action}"><input type="hidden" name="email" value="${email}">${CODE_INPUT}</form>`;
  const content = html`<p class="soft">${organization}</p><h1>Sign in</h1>
${refusal && html`<p class="notice bad" role="alert">${refusal.message}</p>`}
${sent ? entry : html`<p>This page is for members of ${organization}.</p>`}
${backend.soleProcess && html`<p class="notice">On this machine, <code>stepwell console</code> signs you in with no mail.</p>`}
${await singleSignOnLink(backend, organization, back)}
<form method="post" action="${action}"><label for="email">Email address</label>
<input id="email" name="email" type="email" autocomplete="email" value="${email}" required>
<div class="buttons"><button class="${sent ? '' : 'go'}" name="signIn" value="send">${sent ? 'Send a new code' : 'Email me a code'}</button></div></form>`;
  return page('Sign in', content, refusal && REFUSAL_STATUS[refusal.kind]);
}

/** A stranger's address gets a code too, which is never mailed, so that every answer is the same as for a member. */
async function sendCode(backend: Backend, claimant: Claimant, address: string, role: Role): Promise<void> {
  const { organization, email } = claimant;
  if (!(await spend(backend, organization, { name: `codes ${networkOf(address)}`, ...CODES_FROM_ONE_ADDRESS }))) {
    throw new Refusal('busy', 'Too many codes have been asked for from your address. Ask again in an hour.');
  }
  const code = await issueCode(backend, claimant);
  if (!(await hasRole(backend, organization, email, role))) return;
  await mailCode(backend, claimant, code, 'someone else typed your address, and you need do nothing.').catch((error) =>
    backend.log.error('A sign-in code could not be mailed', { error: messageOf(error) }),
  );
}

/** Answers a post of the sign-in page, and at last leads back to the page that it stood in for, which needs `role`. */
export async function signInMember(
  backend: Backend,
  organization: string,
  request: Request,
  address: string,
  role: Role,
): Promise<Response> {
  const progress: Progress = {};
  try {
    const form = await readForm(request);
    progress.email = form.get('email')?.slice(0, MAX_EMAIL_LENGTH);
    const email = emailAddress.safeParse(progress.email).data;
    if (!email) throw new Refusal('invalid', 'Write an email address, such as name@example.com.');
    const claimant = { organization, email, scope: 'pages' };
    if (form.get('signIn') !== 'check') {
      await sendCode(backend, claimant, address, role);
      return await memberSignInPage(backend, organization, request, { email, sent: true });
    }
    progress.sent = true;
    await redeemCode(backend, claimant, form.get('code') ?? '');
    return redirect(addressesOf(request).back, await sessionCookie(backend, claimant));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return memberSignInPage(backend, organization, request, {
      ...progress,
      sent: progress.sent || error.kind === 'conflict',
      refusal: error,
    });
  }
}
