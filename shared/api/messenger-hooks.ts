import type { HonoRequest } from 'hono';
import type { Backend } from '../runs/backend.ts';
import { type Hook, note } from '../triggers/messenger.ts';
import { openTrigger } from '../triggers/open.ts';
import { verifyDelivery } from '../triggers/signatures.ts';
import { receiveTelegram } from '../triggers/telegram.ts';
import { parseBody } from '../triggers/webhook-body.ts';
import { receiveWhatsApp } from '../triggers/whatsapp.ts';
import { Refusal, StepError } from '../values/errors.ts';
import { type Json, MAX_VALUE_BYTES } from '../values/json.ts';
import { sameText } from '../waits/links.ts';
import { sha256 } from '../workspace/ids.ts';
import { readSecret } from '../workspace/secrets.ts';
import { readBody } from './body.ts';
import { jsonResponse, NEVER_SNIFF_OR_STORE, noSuchRoute } from './responses.ts';

const META_SIGNATURE = { scheme: 'hmac', header: 'x-hub-signature-256', encoding: 'hex', prefix: 'sha256=' } as const;

/** A blank secret would match a request that offers none. */
const isSecret = (offered: string | undefined, secret: string): boolean =>
  !!offered && sameText(sha256(offered), sha256(secret.trim()));

/** Notes why a request is turned away before passing that on. */
async function authenticate<T>(hook: Hook, name: string, check: (secret: string) => T | Promise<T>): Promise<T> {
  try {
    return await check(await readSecret(hook.backend, hook.opened.organization, name));
  } catch (error) {
    if (error instanceof StepError) await note(hook, { outcome: 'refused', code: error.code, reason: error.message });
    if (error instanceof Refusal) {
      const code = error.kind === 'too_large' ? error.kind : 'bad_signature';
      await note(hook, { outcome: 'refused', code, reason: error.message });
    }
    throw error;
  }
}

/** Both services resend whatever is not answered 200, so a body that cannot be read is taken as no message. */
async function acknowledge(hook: Hook, body: Uint8Array, receive: typeof receiveTelegram): Promise<Response> {
  let parsed: Json = null;
  try {
    parsed = parseBody('application/json', body);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
  }
  await receive(hook, parsed);
  return jsonResponse({});
}

async function serveTelegram(hook: Hook, request: HonoRequest, secretToken: string): Promise<Response> {
  const body = await authenticate(hook, secretToken, (secret) => {
    if (isSecret(request.header('x-telegram-bot-api-secret-token'), secret))
      return readBody(request.raw, MAX_VALUE_BYTES);
    throw new Refusal('unauthenticated', 'The secret token does not match. Give it to setWebhook as secret_token.');
  });
  return acknowledge(hook, body, receiveTelegram);
}

function shakeHands(hook: Hook, request: HonoRequest, verifyToken: string): Promise<Response> {
  return authenticate(hook, verifyToken, (secret) => {
    if (request.query('hub.mode') !== 'subscribe' || !isSecret(request.query('hub.verify_token'), secret))
      throw new Refusal('forbidden', "The verify token does not match. Enter the same one in Meta's App Dashboard.");
    const headers = { 'content-type': 'text/plain; charset=utf-8', ...NEVER_SNIFF_OR_STORE };
    return new Response(request.query('hub.challenge'), { headers });
  });
}

async function serveWhatsApp(hook: Hook, request: HonoRequest, appSecret: string): Promise<Response> {
  const signed = await authenticate(hook, appSecret, async (secret) => {
    const { publicUrl, clock } = hook.backend;
    const body = await readBody(request.raw, MAX_VALUE_BYTES);
    const delivery = { publicUrl, target: request.path, headers: request.header(), body };
    verifyDelivery({ ...META_SIGNATURE, secret: appSecret }, [secret.trim()], delivery, clock.now());
    return body;
  });
  return acknowledge(hook, signed, receiveWhatsApp);
}

export async function serveMessenger(backend: Backend, request: HonoRequest): Promise<Response> {
  const { organization = '', agent = '', via } = request.param() as Record<string, string>;
  if (via !== 'whatsapp' && (via !== 'telegram' || request.method !== 'POST')) return noSuchRoute();
  const opened = await openTrigger(backend, { organization, agent }, 'chat');
  const hook: Hook = { backend, opened, via };
  const settings = opened.trigger.channels?.[via];
  if (!settings)
    throw new Refusal('not_found', `${agent} has no ${via} channel. Add it to the trigger's \`channels\`.`);
  if ('secretToken' in settings) return serveTelegram(hook, request, settings.secretToken);
  return request.method === 'POST'
    ? serveWhatsApp(hook, request, settings.appSecret)
    : shakeHands(hook, request, settings.verifyToken);
}
