import { type Context, Hono } from 'hono';
import { z } from 'zod';
import type { Backend } from '../../runs/backend.ts';
import { type OpenForm, openForm, submitForm } from '../../triggers/form.ts';
import { openFormUpload } from '../../triggers/form-files.ts';
import { Refusal } from '../../values/errors.ts';
import { checked } from '../checked.ts';
import { NAME_PATTERN } from '../hooks.ts';
import { declaredType } from '../posted-file.ts';
import { jsonResponse, REFUSAL_STATUS } from '../responses.ts';
import { confirmationPage, formPage } from './form-page.ts';
import { emptyPost, inputOf, isJsonPost, readJsonObject, readPost } from './form-post.ts';
import { notice } from './notice.ts';
import { type Connection, type Visitor, visitorOf } from './visitor.ts';

type Env = { Bindings: Connection };
type Serve = (backend: Backend, form: OpenForm, visitor: Visitor, request: Request) => Promise<Response>;

const PATH = `/forms/:organization${NAME_PATTERN}/:agent${NAME_PATTERN}`;

const offeredFile = z.strictObject({ name: z.string().max(1000), type: z.string().optional(), size: z.int().min(0) });

const wantsJson = (request: Request): boolean =>
  isJsonPost(request) || /^application\/json/i.test(request.headers.get('accept') ?? '');

/** The usual messages are for the agent's owners, and would tell a stranger which agents there are. */
function forStrangers(error: unknown): never {
  if (!(error instanceof Refusal)) throw error;
  if (error.kind === 'paused') throw new Refusal('paused', 'This form is closed for now. Try again later.');
  throw new Refusal('not_found', 'There is no form here. Check the address.');
}

const show: Serve = (backend, form, visitor) => formPage(backend, form, visitor, emptyPost());

const submit: Serve = async (backend, form, visitor, request) => {
  let post = emptyPost();
  try {
    post = await readPost(request, form);
    const sender = { ...visitor, idempotencyKey: request.headers.get('idempotency-key') || undefined };
    const input = await inputOf(backend, form, post, sender);
    const started = await submitForm(backend, form, { ...sender, input, token: post.token });
    const runId = form.trigger.access === 'members' ? started.runId : undefined;
    return wantsJson(request) ? jsonResponse({ received: true, runId }, 202) : await confirmationPage(form, runId);
  } catch (error) {
    if (!(error instanceof Refusal) || wantsJson(request)) throw error;
    return formPage(backend, form, visitor, post, error);
  }
};

const offerUpload: Serve = async (backend, form, { address }, request) => {
  if (!backend.blobLinks || form.fileFields.length === 0) {
    throw new Refusal('not_found', 'This form takes no uploads by URL. Post it as multipart/form-data.');
  }
  const { name, type, size } = checked(offeredFile, await readJsonObject(request));
  const { blob, ticket } = await openFormUpload(backend, form, address, { name, type: declaredType(type), size });
  return jsonResponse({ url: await backend.blobLinks.toPut(blob, size), ticket });
};

async function visit(backend: Backend, { req, env }: Context<Env>, serve: Serve): Promise<Response> {
  try {
    const { organization = '', agent = '' } = req.param() as Record<string, string>;
    const form = await openForm(backend, { organization, agent }).catch(forStrangers);
    const visitor = await visitorOf(backend, form, req.raw, env);
    return visitor instanceof Response ? visitor : await serve(backend, form, visitor, req.raw);
  } catch (error) {
    if (!(error instanceof Refusal) || error.kind === 'unauthenticated' || wantsJson(req.raw)) throw error;
    const title = req.method === 'POST' ? 'Nothing was sent' : 'Not available';
    return notice(title, error.message, REFUSAL_STATUS[error.kind]);
  }
}

export function createFormPages(backend: Backend): Hono<Env> {
  return new Hono<Env>()
    .get(PATH, (context) => visit(backend, context, show))
    .post(PATH, (context) => visit(backend, context, submit))
    .post(`${PATH}/uploads`, (context) => visit(backend, context, offerUpload));
}
