import { html } from 'hono/html';
import { mailCode } from '../../channels/wait-code-mail.ts';
import type { Backend } from '../../runs/backend.ts';
import { Refusal } from '../../values/errors.ts';
import { noteOnce, noteRefusal } from '../../waits/history.ts';
import type { Link } from '../../waits/links.ts';
import { CODE_MINUTES, issueCode, redeemCode } from '../../waits/sign-in.ts';
import { REFUSAL_STATUS } from '../responses.ts';
import { attemptIn, type Form } from './form.ts';
import { page, redirect } from './layout.ts';
import { sessionCookie } from './session-cookie.ts';

export const CODE_INPUT = html`<label for="code">Code</label>
<input id="code" name="code" inputmode="numeric" autocomplete="one-time-code" required autofocus>
<div class="buttons"><button class="go" name="signIn" value="check">Sign in</button></div>`;

function signInPage({ wait, email }: Link, sent: boolean, refusal?: Refusal): Promise<Response> {
  const content = html`<p class="soft">${wait.organization}</p><h1>Sign in</h1>
${refusal && html`<p class="notice bad" role="alert">${refusal.message}</p>`}
<p>${sent ? `Enter the code that was mailed to ${email}. It works for ${CODE_MINUTES} minutes.` : `To go on, show that you can read mail to ${email}.`}</p>
${sent && html`<form method="post">${CODE_INPUT}</form>`}
<form method="post"><div class="buttons">
<button class="${sent ? '' : 'go'}" name="signIn" value="send">${sent ? 'Send a new code' : 'Email me a code'}</button></div></form>`;
  return page('Sign in', content, refusal && REFUSAL_STATUS[refusal.kind]);
}

/** Stands in for a page until its visitor has signed in. Only a post sends a code. `back` is that page, relatively. */
export async function signIn(backend: Backend, link: Link, form: Form | undefined, back: string): Promise<Response> {
  if (!form) return signInPage(link, false);
  const { wait, email } = link;
  const claimant = { organization: wait.organization, email, scope: wait.id };
  const asked = form.get('signIn');
  try {
    if (asked === 'check') {
      await redeemCode(backend, claimant, form.get('code') ?? '');
      await noteOnce(backend, wait, email, { event: 'signed_in', by: email, mark: `signed_in#${wait.edits.length}` });
      return redirect(back, await sessionCookie(backend, claimant));
    }
    if (asked !== 'send') throw new Refusal('forbidden', 'Nothing was decided. Sign in first.');
    const code = await issueCode(backend, claimant);
    await mailCode(backend, claimant, code, `someone else has your link to request ${wait.id}.`);
    return await signInPage(link, true);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    await noteRefusal(backend, wait, { by: email, via: 'link' }, attemptIn(form), error.message);
    return signInPage(link, asked !== undefined, error);
  }
}
