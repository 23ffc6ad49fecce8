import { createHmac } from 'node:crypto';
import { Refusal } from '../values/errors.ts';
import { essenceOf, FORM_TYPE } from '../values/media-type.ts';
import { sha256 } from '../workspace/ids.ts';
import type { Received } from './signatures.ts';

/** Each name with each of its distinct values, both in order. */
function signedFields(body: Uint8Array): string {
  const fields = new Map<string, Set<string>>();
  for (const [name, value] of new URLSearchParams(new TextDecoder().decode(body))) {
    fields.set(name, (fields.get(name) ?? new Set<string>()).add(value));
  }
  const pairs = (name: string): string[] => [...(fields.get(name) ?? [])].sort().map((value) => name + value);
  return [...fields.keys()].sort().flatMap(pairs).join('');
}

/** What follows the address in the signed text. Any body but a form is covered by its hash in the address. */
function signedBody({ headers, body }: Received, url: URL): string {
  const hash = url.searchParams.get('bodySHA256');
  if (hash === sha256(body)) return '';
  if (hash === null && (body.length === 0 || essenceOf(headers['content-type']) === FORM_TYPE)) {
    return signedFields(body);
  }
  throw new Refusal('unauthenticated', 'The body does not match bodySHA256 in the address. Send it as it was signed.');
}

/** Twilio signs with the port or without, by product. And parsing an address escapes the apostrophes of its query. */
function spellings({ protocol, hostname, port, pathname, search }: URL): string[] {
  const hosts = [hostname, `${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`];
  const queries = new Set([search, search.replaceAll('%27', "'")]);
  return hosts.flatMap((host) => [...queries].map((query) => `${protocol}//${host}${pathname}${query}`));
}

export function twilioSignatures(secret: string, delivery: Received, baseUrl = delivery.publicUrl): string[] {
  const url = new URL(baseUrl.replace(/\/$/, '') + delivery.target);
  const fields = signedBody(delivery, url);
  return spellings(url).map((address) => createHmac('sha1', secret).update(address).update(fields).digest('base64'));
}
