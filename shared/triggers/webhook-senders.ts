import type { Verify } from '../definition/triggers/webhook.ts';
import { asText, isJsonObject, type Json, objectOf, stringifyJson } from '../values/json.ts';

/** A delivery that has been verified and parsed. */
export interface Opened {
  headers: Record<string, string>;
  input: Json;
}

export interface Answer {
  status: number;
  type: string;
  body: string;
}

/** What a sender does and expects, its signature apart. */
export interface Sender {
  /** It may post JSON as the `payload` field of a form. */
  wrapsPayload?: true;
  /** A second less than it waits for an answer. */
  patienceMs?: number;
  /** Its name for the delivery, by which a redelivery is told from a new one. */
  deliveryId(delivery: Opened): string | undefined;
  /** The answer to a delivery that only tests the address. */
  handshake?(delivery: Opened): Answer | undefined;
  /** `runId` is null for a delivery that was dropped. */
  acknowledge(runId: string | null, delivery: Opened): Answer;
  reply(output: Json, delivery: Opened): Answer;
}

const ID_HEADERS = ['webhook-id', 'x-github-delivery', 'idempotency-key'];

const json = (value: Json, status = 200): Answer => ({ status, type: 'application/json', body: stringifyJson(value) });
const plain = (body: string): Answer => ({ status: 200, type: 'text/plain; charset=utf-8', body });

function textField(value: Json, name: string): string | undefined {
  const field = objectOf(value)[name];
  return typeof field === 'string' && field !== '' ? field : undefined;
}

/** What a person is shown of an output. */
const wordsOf = (output: Json): string => textField(output, 'replyText') ?? (output === null ? '' : asText(output));

/** Slack and XML give these three a meaning, and take the same escapes. */
const escaped = (text: string): string => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

const twiml = (verbs: string): Answer => ({
  status: 200,
  type: 'text/xml; charset=utf-8',
  body: `<?xml version="1.0" encoding="UTF-8"?><Response>${verbs}</Response>`,
});

const NOT_IN_XML = /[^\t\n\r\x20-\uD7FF\uE000-\uFFFD\u{10000}-\u{10FFFF}]/gu;

const general: Sender = {
  deliveryId: ({ headers }) => ID_HEADERS.map((name) => headers[name]).find(Boolean),
  acknowledge: (runId) => json({ runId }, runId === null ? 200 : 202),
  reply: (output) => json(output),
};

const github: Sender = {
  ...general,
  wrapsPayload: true,
  patienceMs: 9000,
  deliveryId: (delivery) => delivery.headers['x-github-delivery'] || general.deliveryId(delivery),
  handshake: ({ headers }) => (headers['x-github-event'] === 'ping' ? json({ runId: null }) : undefined),
};

const stripe: Sender = { ...general, deliveryId: ({ input }) => textField(input, 'id') };

const shopify: Sender = {
  ...general,
  patienceMs: 4000,
  deliveryId: ({ headers }) => headers['x-shopify-webhook-id'] || undefined,
  acknowledge: (runId) => json({ runId }),
};

const slack: Sender = {
  wrapsPayload: true,
  patienceMs: 2000,
  deliveryId: ({ input }) => textField(input, 'event_id') ?? textField(input, 'trigger_id'),
  handshake({ input }) {
    if (textField(input, 'ssl_check')) return plain('');
    if (textField(input, 'type') !== 'url_verification') return undefined;
    return json({ challenge: textField(input, 'challenge') ?? '' });
  },
  // The answer to a command or a click is shown to the person, so it must be empty.
  acknowledge: (runId, { input }) => (textField(input, 'type') === 'event_callback' ? json({ runId }) : plain('')),
  reply(output) {
    if (isJsonObject(output) && !('replyText' in output)) return json(output);
    const text = escaped(wordsOf(output));
    return text === '' ? plain('') : json({ text });
  },
};

const twilio: Sender = {
  patienceMs: 14_000,
  deliveryId: ({ headers }) => headers['i-twilio-idempotency-token'] || undefined,
  acknowledge: () => twiml(''),
  reply(output, { input }) {
    const text = escaped(wordsOf(output).replace(NOT_IN_XML, ''));
    const verb = textField(input, 'CallSid') ? 'Say' : 'Message';
    return twiml(text && `<${verb}>${text}</${verb}>`);
  },
};

export const SENDERS: Record<Verify['scheme'], Sender> = {
  standard: general,
  hmac: general,
  none: general,
  github,
  stripe,
  shopify,
  slack,
  twilio,
};
