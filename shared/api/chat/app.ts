import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Context, Hono } from 'hono';
import type { Thread } from '../../channels/threads.ts';
import type { Backend } from '../../runs/backend.ts';
import { type OpenTrigger, openTrigger } from '../../triggers/open.ts';
import { Refusal } from '../../values/errors.ts';
import { sha256 } from '../../workspace/ids.ts';
import { NAME_PATTERN } from '../hooks.ts';
import { chatPage } from '../pages/chat-page.ts';
import { notice } from '../pages/notice.ts';
import { type Connection, type Visitor, visitorOf } from '../pages/visitor.ts';
import { jsonResponse, REFUSAL_STATUS } from '../responses.ts';
import { postMessage } from './post.ts';
import { watchThread } from './read.ts';
import { THREAD_HEADER } from './wire.ts';

type Env = { Bindings: Connection };
type Chat = OpenTrigger<'chat'>;

const PATH = `/chat/:organization${NAME_PATTERN}/:agent${NAME_PATTERN}`;

const WIDGET_HEADERS = {
  'content-type': 'text/javascript; charset=utf-8',
  'cache-control': 'public, max-age=3600',
  'cross-origin-resource-policy': 'cross-origin',
  'x-content-type-options': 'nosniff',
};

/** The usual message would tell a stranger which agents there are. */
function openChat(backend: Backend, { req }: Context<Env>): Promise<Chat> {
  const { organization = '', agent = '' } = req.param() as Record<string, string>;
  return openTrigger(backend, { organization, agent }, 'chat').catch((error) => {
    throw error instanceof Refusal ? new Refusal('not_found', 'There is no chat here. Check the address.') : error;
  });
}

/** Its name is a hash, so a run does not show the token, and no token reaches a messenger's thread or another member's. */
function threadOf({ organization, agent, trigger }: Chat, { member }: Visitor, token = ''): Thread {
  if (!/^[\w-]{32,128}$/.test(token)) {
    throw new Refusal('invalid', `Send the header ${THREAD_HEADER}, with 32 to 128 random letters and digits.`);
  }
  return { organization, agent: agent.name, thread: `web:${sha256(JSON.stringify([trigger.access, member, token]))}` };
}

/** `scripts` is the folder that holds the built browser code. */
export function createChatApp(backend: Backend, scripts: string): Hono<Env> {
  const script = (name: string): Promise<string> => readFile(join(scripts, name), 'utf8');

  async function show(context: Context<Env>): Promise<Response> {
    try {
      const chat = await openChat(backend, context);
      const visitor = await visitorOf(backend, chat, context.req.raw, context.env);
      if (visitor instanceof Response) return visitor;
      if (context.req.method === 'POST') throw new Refusal('not_found', `Post to ${context.req.path}/messages.`);
      return await chatPage(chat, await script('page.js'));
    } catch (error) {
      if (!(error instanceof Refusal) || error.kind === 'unauthenticated') throw error;
      return notice('Not available', error.message, REFUSAL_STATUS[error.kind]);
    }
  }

  async function enter(context: Context<Env>): Promise<{ chat: Chat; visitor: Visitor; thread: Thread }> {
    const chat = await openChat(backend, context);
    const visitor = await visitorOf(backend, chat, context.req.raw, context.env);
    if (visitor instanceof Response) {
      throw new Refusal('unauthenticated', 'Sign in on the page, or send `Authorization: Bearer <key>`.');
    }
    return { chat, visitor, thread: threadOf(chat, visitor, context.req.header(THREAD_HEADER)) };
  }

  return new Hono<Env>()
    .get('/widget.js', async () => new Response(await script('widget.js'), { headers: WIDGET_HEADERS }))
    .on(['GET', 'POST'], PATH, show)
    .get(`${PATH}/messages`, async (context) => {
      const { thread } = await enter(context);
      return jsonResponse(await watchThread(backend, thread, context.req.raw));
    })
    .post(`${PATH}/messages`, async (context) => {
      const { chat, visitor, thread } = await enter(context);
      const runId = await postMessage(backend, chat, thread, visitor, context.req.raw);
      return jsonResponse({ received: true, ...(chat.trigger.access === 'members' && { runId }) }, 202);
    });
}
