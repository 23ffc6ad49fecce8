import { createHmac, timingSafeEqual } from 'node:crypto';
import { Webhook } from 'standardwebhooks';
import type { Verify } from '../definition/triggers/webhook.ts';
import { Refusal } from '../values/errors.ts';
import { twilioSignatures } from './signatures-twilio.ts';

export interface Received {
  publicUrl: string;
  /** The path and the query. */
  target: string;
  /** With names in lower case. */
  headers: Record<string, string>;
  body: Uint8Array;
}

interface Scheme {
  signatureHeader: string;
  /** The signature, had it been made with `secret`; several where the sender may sign in several ways. */
  sign(secret: string, delivery: Received, nowMs: number): string | string[];
  /** The signatures in the header, of which one must match. */
  offered?(header: string): string[];
  /** What to do when none matches. */
  advice?: string;
}

const TOLERANCE_MS = 5 * 60_000;
/** An idempotency token is no credential: it names the delivery. */
const HIDDEN_HEADER =
  /signature|hmac|auth(?!or(?!iz))|cookie|secret|password|credential|(api|access|subscription)[-_]?key|(?<!idempotency-)token$/;
const BASE64 = /^(?:[A-Za-z\d+/]{4})*(?:[A-Za-z\d+/]{2}(?:==)?|[A-Za-z\d+/]{3}=?)?$/;

const refuse = (message: string) => new Refusal('unauthenticated', message);
const hmac = (secret: string, body: Uint8Array, before = '') =>
  createHmac('sha256', secret).update(before).update(body);

function required(headers: Received['headers'], name: string): string {
  const value = Object.hasOwn(headers, name) ? headers[name] : undefined;
  if (!value) throw refuse(`The ${name} header is missing. Set the sender to sign with the trigger's scheme.`);
  return value;
}

/** Gives back `seconds`, which came in the header `name`. */
function recent(seconds: string, name: string, nowMs: number): string {
  if (!/^\d+$/.test(seconds)) throw refuse(`The time in ${name} is not a number. Send seconds since 1970.`);
  const ms = Number(seconds) * 1000;
  if (Math.abs(nowMs - ms) > TOLERANCE_MS) {
    const side = ms < nowMs ? 'old' : 'ahead';
    throw refuse(
      `The time in ${name} is over 5 minutes ${side}. Check the sender's clock, and sign the delivery again.`,
    );
  }
  return seconds;
}

const recentHeader = (headers: Received['headers'], name: string, nowMs: number): string =>
  recent(required(headers, name), name, nowMs);

/** The values of one key in a header such as `t=1,v1=a,v1=b`. */
function valuesOf(header: string, key: string): string[] {
  const parts = header.split(',').map((part) => part.trim());
  return parts.filter((part) => part.startsWith(`${key}=`)).map((part) => part.slice(key.length + 1));
}

function standardKey(secret: string): Uint8Array {
  const encoded = secret.trim().replace(/^whsec_/, '');
  return encoded && BASE64.test(encoded) ? Buffer.from(encoded, 'base64') : Buffer.from(secret);
}

type Signed = Exclude<Verify, { scheme: 'none' }>;

const SCHEMES: { [Name in Signed['scheme']]: (settings: Signed & { scheme: Name }) => Scheme } = {
  standard: () => ({
    signatureHeader: 'webhook-signature',
    // The library's `verify` reads the system clock, so only its `sign` is used.
    sign: (secret, { headers, body }, nowMs) =>
      new Webhook(standardKey(secret), { format: 'raw' }).sign(
        required(headers, 'webhook-id'),
        new Date(Number(recentHeader(headers, 'webhook-timestamp', nowMs)) * 1000),
        body,
      ),
    offered: (header) => header.split(' '),
  }),
  github: () => ({
    signatureHeader: 'x-hub-signature-256',
    sign: (secret, { body }) => `sha256=${hmac(secret, body).digest('hex')}`,
  }),
  stripe: () => ({
    signatureHeader: 'stripe-signature',
    sign(secret, { headers, body }, nowMs) {
      const [seconds = ''] = valuesOf(required(headers, 'stripe-signature'), 't');
      return hmac(secret, body, `${recent(seconds, 'stripe-signature', nowMs)}.`).digest('hex');
    },
    offered: (header) => valuesOf(header, 'v1'),
  }),
  slack: () => ({
    signatureHeader: 'x-slack-signature',
    sign: (secret, { headers, body }, nowMs) =>
      `v0=${hmac(secret, body, `v0:${recentHeader(headers, 'x-slack-request-timestamp', nowMs)}:`).digest('hex')}`,
  }),
  shopify: () => ({
    signatureHeader: 'x-shopify-hmac-sha256',
    sign: (secret, { body }) => hmac(secret, body).digest('base64'),
  }),
  twilio: ({ baseUrl }) => ({
    signatureHeader: 'x-twilio-signature',
    sign: (secret, delivery) => twilioSignatures(secret, delivery, baseUrl),
    advice: 'Check the auth token, and set `baseUrl` if Twilio reaches Stepwell through a tunnel or proxy.',
  }),
  hmac: ({ header, encoding, prefix }) => ({
    signatureHeader: header.toLowerCase(),
    sign: (secret, { body }) => prefix + hmac(secret, body).digest(encoding),
    offered: (value) => [
      encoding === 'hex' ? value.slice(0, prefix.length) + value.slice(prefix.length).toLowerCase() : value,
    ],
  }),
};

function schemeOf<Name extends Signed['scheme']>(verify: Signed & { scheme: Name }): Scheme {
  return SCHEMES[verify.scheme as Name](verify);
}

const isSame = (one: Buffer, other: Buffer): boolean => one.length === other.length && timingSafeEqual(one, other);

/** Refuses a delivery that was signed with none of `secrets`. */
export function verifyDelivery(verify: Verify, secrets: readonly string[], delivery: Received, nowMs: number): void {
  if (verify.scheme === 'none') return;
  const scheme = schemeOf(verify);
  const header = required(delivery.headers, scheme.signatureHeader);
  const offered = (scheme.offered?.(header) ?? [header]).map((signature) => Buffer.from(signature));
  const expected = secrets
    .filter(Boolean)
    .flatMap((secret) => scheme.sign(secret, delivery, nowMs))
    .map((signature) => Buffer.from(signature));
  if (expected.some((ours) => offered.some((theirs) => isSame(ours, theirs)))) return;
  const { advice = 'Check the secret, and sign the body exactly as it is sent.' } = scheme;
  throw refuse(`The signature in ${scheme.signatureHeader} does not match. ${advice}`);
}

/** The headers that may be stored with a run: none that would let a reader replay it or pass for its sender. */
export function visibleHeaders(verify: Verify, headers: Record<string, string>): Record<string, string> {
  const own = verify.scheme === 'none' ? undefined : schemeOf(verify).signatureHeader;
  return Object.fromEntries(Object.entries(headers).filter(([name]) => name !== own && !HIDDEN_HEADER.test(name)));
}
