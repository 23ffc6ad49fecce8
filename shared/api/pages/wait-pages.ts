import { Hono } from 'hono';
import type { Backend } from '../../runs/backend.ts';
import { Refusal } from '../../values/errors.ts';
import { FieldRefusal } from '../../values/form/answer.ts';
import type { Field } from '../../values/form/fields.ts';
import { type JsonObject, parseUntrustedJson } from '../../values/json.ts';
import { TEXT_ANSWER } from '../../values/wait-text.ts';
import { fieldsOf } from '../../waits/answer.ts';
import { noteRefusal, noteView } from '../../waits/history.ts';
import { type Link, openLink } from '../../waits/links.ts';
import { reassign } from '../../waits/reassign.ts';
import { isRecent } from '../../waits/sessions.ts';
import { type Ballot, castVote, whyBarred } from '../../waits/vote.ts';
import { readWait, type Wait } from '../../waits/wait.ts';
import { readCurrentConfig } from '../../workspace/settings.ts';
import { REFUSAL_STATUS } from '../responses.ts';
import { paging } from '../route.ts';
import { refuseCrossSite } from './browser.ts';
import { attemptIn, EDIT_PREFIX, type Form, readForm } from './form.ts';
import { inboxPage } from './inbox-page.ts';
import { redirect } from './layout.ts';
import { notice } from './notice.ts';
import { sessionOf } from './session-cookie.ts';
import { signIn } from './sign-in-page.ts';
import { type Objection, waitPage } from './wait-page.ts';

const deadEnd = (status: number, reason: string): Promise<Response> =>
  notice('This link does not work', reason, status);

function editsIn(form: Form): JsonObject {
  const inputs = [...form].filter(([name]) => name.startsWith(EDIT_PREFIX));
  return Object.fromEntries(inputs.map(([name, text]) => [name.slice(EDIT_PREFIX.length), text]));
}

async function ballotFrom(backend: Backend, wait: Wait, form: Form): Promise<Omit<Ballot, 'by' | 'via'>> {
  if (wait.kind === 'question') {
    const typed = ({ name }: Field): string => form.get(name) ?? '';
    const fields = await fieldsOf(backend, wait);
    const result = fields ? Object.fromEntries(fields.map((field) => [field.name, typed(field)])) : typed(TEXT_ANSWER);
    return { decision: 'answer', result };
  }
  const result = form.get('result');
  const decision = form.get('decision') as Ballot['decision'];
  return {
    decision,
    comment: form.get('comment'),
    dataHash: form.get('dataHash'),
    edits: decision === 'approve' ? editsIn(form) : undefined,
    result: result === undefined ? undefined : parseUntrustedJson(result),
  };
}

async function show(backend: Backend, link: Link, objection?: Objection): Promise<Response> {
  await noteView(backend, link.wait, { by: link.email, via: 'link' });
  return waitPage(backend, link, objection);
}

async function act(backend: Backend, link: Link, form: Form): Promise<Response> {
  const { organization, id } = link.wait;
  const visitor = { by: link.email, via: 'link' } as const;
  const to = form.get('reassign.to');
  try {
    if (to !== undefined) {
      await reassign(backend, organization, id, { ...visitor, to, asOwner: false });
      return await notice('Handed over', `${to} has been asked in your place. This link no longer works.`);
    }
    const ballot = { ...(await ballotFrom(backend, link.wait, form)), ...visitor };
    return await waitPage(backend, { ...link, wait: await castVote(backend, organization, id, ballot) });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const { value: wait } = await readWait(backend, organization, id);
    const faults = error instanceof FieldRefusal ? error.faults : undefined;
    const message = faults ? 'Your answer was not sent. Correct what is marked below.' : error.message;
    // Inputs that were filled from older data would undo the edit that has been made since.
    const typed = wait.edits.length === 0 || form.get('dataHash') === wait.dataHash ? form : undefined;
    return show(backend, { ...link, wait }, { status: REFUSAL_STATUS[error.kind], message, typed, faults });
  }
}

interface Visit {
  link: Link;
  /** Of a post. */
  form: Form | undefined;
  /** As the link's owner, within the hour. */
  signedIn: boolean;
}

/** Another site must not sign a browser in as someone else. */
async function readPost(request: Request): Promise<Form> {
  const form = await readForm(request);
  if (form.has('signIn')) refuseCrossSite(request);
  return form;
}

/** Lets through only a link that still works, in the hands of someone who is not known to be barred. */
async function admit(
  backend: Backend,
  request: Request,
  token: string,
  serve: (visit: Visit) => Promise<Response>,
): Promise<Response> {
  const link = await openLink(backend, token);
  if (!link) return deadEnd(404, 'Check that you have the whole address from the mail.');
  const { wait, email } = link;
  const form = request.method === 'POST' ? await readPost(request).catch(asRefusal) : undefined;
  if (form instanceof Refusal) return notice('Nothing was sent', form.message, REFUSAL_STATUS[form.kind]);
  const session = await sessionOf(backend, wait.organization, request);
  const by = session && wait.excluded.includes(session.email) ? session.email : email;
  const barred = link.replaced
    ? 'This request has been reassigned.'
    : whyBarred(await readCurrentConfig(backend, wait.organization), wait, by);
  if (!barred) return serve({ link, form, signedIn: session?.email === email && isRecent(backend, session) });
  if (form) await noteRefusal(backend, wait, { by, via: 'link' }, attemptIn(form), barred);
  return deadEnd(403, barred);
}

function asRefusal(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  throw error;
}

/** Mail scanners fetch every link, so only a post decides or sends anything. */
export function createWaitPages(backend: Backend): Hono {
  return new Hono()
    .on(['GET', 'POST'], '/approve/:token', ({ req }) =>
      admit(backend, req.raw, req.param('token'), async ({ link, form, signedIn }) => {
        if (link.wait.requireSignIn && !signedIn) return signIn(backend, link, form, link.token);
        if (form?.has('signIn')) return redirect(link.token);
        if (form) return act(backend, link, form);
        return req.raw.method === 'HEAD' ? waitPage(backend, link) : show(backend, link);
      }),
    )
    .on(['GET', 'POST'], '/approve/:token/inbox', ({ req }) =>
      admit(backend, req.raw, req.param('token'), ({ link, form, signedIn }) => {
        if (!signedIn) return signIn(backend, link, form, 'inbox');
        return inboxPage(
          backend,
          link.wait.organization,
          link.email,
          paging.cursor.safeParse(req.query('cursor')).data,
        );
      }),
    );
}
