import type { Verify } from '../definition/triggers/webhook.ts';
import { secretNamesOf } from '../definition/triggers/webhook-secrets.ts';
import type { Backend } from '../runs/backend.ts';
import { isOpen } from '../runs/run.ts';
import type { Dedupe } from '../runs/start.ts';
import { watchRun } from '../runs/watch-run.ts';
import { durationMs } from '../values/duration.ts';
import { StepError } from '../values/errors.ts';
import { type Json, MAX_VALUE_BYTES } from '../values/json.ts';
import type { Rule } from '../values/rules.ts';
import { sha256 } from '../workspace/ids.ts';
import { unpack } from '../workspace/packed.ts';
import { scrub } from '../workspace/scrub.ts';
import { readSecret } from '../workspace/secrets.ts';
import { type OpenTrigger, openTrigger, startDelivery } from './open.ts';
import { type Received, verifyDelivery, visibleHeaders } from './signatures.ts';
import { parseBody, unwrapPayload } from './webhook-body.ts';
import { DeliveryNotes } from './webhook-notes.ts';
import { type Answer, type Opened, SENDERS } from './webhook-senders.ts';

export interface WebhookRequest extends Pick<Received, 'headers' | 'target'> {
  organization: string;
  agent: string;
  readBody(): Promise<Uint8Array>;
}

export type WebhookAnswer = Answer & { runId?: string };

type Webhook = OpenTrigger<'webhook'>;

/** How long a signed body with no delivery id counts as a redelivery of itself. */
const SAME_BODY_WINDOW_MS = 24 * 3_600_000;

/** Those that are set. With none it throws a `StepError`: the fault is ours, and the sender should retry. */
async function readSecrets(backend: Backend, organization: string, verify: Verify): Promise<string[]> {
  const read = await Promise.allSettled(secretNamesOf(verify).map((name) => readSecret(backend, organization, name)));
  const secrets = read.flatMap((result) => (result.status === 'fulfilled' ? [result.value] : []));
  for (const result of read) {
    if (result.status === 'fulfilled') continue;
    const unset = result.reason instanceof StepError && result.reason.code === 'missing_secret';
    if (!unset || secrets.length === 0) throw result.reason;
  }
  return secrets;
}

const passes = async (filter: Rule, delivery: Opened): Promise<boolean> =>
  (await import('./webhook-filter.ts')).passes(filter, delivery);

function dedupeOf({ trigger }: Webhook, deliveryId: string | undefined, { body, target }: Received): Dedupe[] {
  if (deliveryId !== undefined) return [{ key: `delivery:${deliveryId}` }];
  if (trigger.dedupeKey !== undefined || trigger.verify.scheme === 'none') return [];
  // Only Twilio signs the address. For any other, a changed query would let a replay through.
  const address = trigger.verify.scheme === 'twilio' ? target : '';
  return [{ key: `body:${sha256(body)}${address}`, forMs: SAME_BODY_WINDOW_MS }];
}

/** The run's output, if the trigger replies and the run completes in time. */
async function awaitOutput(backend: Backend, hook: Webhook, id: string, began: number): Promise<Json | undefined> {
  const { organization, trigger } = hook;
  if (!trigger.reply) return undefined;
  const limit = Math.min(durationMs(trigger.reply.within), SENDERS[trigger.verify.scheme].patienceMs ?? Infinity);
  try {
    const { output } = await watchRun(backend, { organization, id }, began + limit - performance.now(), isOpen);
    if (!output || ('blob' in output && output.bytes > MAX_VALUE_BYTES)) return undefined;
    return await unpack(backend.blobs, output);
  } catch (error) {
    // The run is stored, so the sender must still be told that it is.
    backend.log.error("A webhook's reply could not be read", { run: id, error: String(error) });
    return undefined;
  }
}

/** Nothing is parsed before it is verified. */
async function openDelivery(
  backend: Backend,
  hook: Webhook,
  received: Received,
  notes: DeliveryNotes,
): Promise<Opened> {
  const { verify } = hook.trigger;
  const { headers, body } = received;
  const secrets = await notes.ifRefused('missing_secret', () => readSecrets(backend, hook.organization, verify));
  await notes.ifRefused('bad_signature', () => verifyDelivery(verify, secrets, received, backend.clock.now()));
  const input = await notes.ifRefused('bad_body', () => {
    const parsed = parseBody(headers['content-type'], body);
    return SENDERS[verify.scheme].wrapsPayload ? unwrapPayload(headers['content-type'], parsed) : parsed;
  });
  return scrub({ input, headers: visibleHeaders(verify, headers) }, secrets);
}

export async function receiveWebhook(backend: Backend, request: WebhookRequest): Promise<WebhookAnswer> {
  const began = performance.now();
  const notes = new DeliveryNotes(backend, request);
  const hook = await notes.ifRefused('no_webhook', () => openTrigger(backend, request, 'webhook'));
  const body = await notes.ifRefused('too_large', request.readBody);
  const received = { headers: request.headers, target: request.target, publicUrl: backend.publicUrl, body };
  const delivery = await openDelivery(backend, hook, received, notes);
  const { verify, filter } = hook.trigger;
  const sender = SENDERS[verify.scheme];
  notes.deliveryId = sender.deliveryId(delivery);
  const handshake = sender.handshake?.(delivery);
  if (handshake) {
    await notes.dropped('handshake', 'The sender was testing the address.');
    return handshake;
  }
  if (filter && !(await notes.ifRefused('bad_filter', () => passes(filter, delivery)))) {
    await notes.dropped('filtered', "It did not pass the trigger's filter.");
    return sender.acknowledge(null, delivery);
  }
  const start = { ...delivery, actor: null, dedupe: dedupeOf(hook, notes.deliveryId, received) };
  const { runId } = await notes.ifRefused('bad_input', () => startDelivery(backend, hook, start));
  const output = await awaitOutput(backend, hook, runId, began);
  return { ...(output === undefined ? sender.acknowledge(runId, delivery) : sender.reply(output, delivery)), runId };
}
