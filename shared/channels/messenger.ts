import { type Delivery, sendRequest } from '../connectors/http/send.ts';
import type { ChatTrigger } from '../definition/triggers/chat.ts';
import type { Backend } from '../runs/backend.ts';
import { runPartition } from '../runs/run.ts';
import { messageOf, StepError } from '../values/errors.ts';
import { type Json, type JsonObject, stringifyJson } from '../values/json.ts';
import { overwrite, read } from '../workspace/records.ts';
import { scrub } from '../workspace/scrub.ts';
import { readSecret } from '../workspace/secrets.ts';
import { readConfig } from '../workspace/settings.ts';
import type { Messenger } from './chat.ts';

/** A lookup, a download and a notice together fit the 29 seconds that a request may take on AWS. */
const CALL_TIMEOUT_MS = 7000;
const DOWNLOAD_TIMEOUT_MS = 14_000;

/** A messenger's API, with its token at hand. Each method throws a `StepError` that holds no token. */
export interface Client {
  maxLength: number;
  /** `again` if it provably has not gone and may later. */
  send(to: JsonObject, text: string): Promise<'sent' | 'again'>;
  fetchFile(id: string): Promise<Uint8Array>;
}

export type OpenClient = (backend: Backend, organization: string, trigger: ChatTrigger) => Promise<Client>;

export interface Access {
  token: string;
  /** From the project's settings: an agent's file names a secret, and so must not say where it goes. */
  baseUrl: string;
  allow: readonly string[];
  headers?: Record<string, string>;
}

const BASE_URLS = { telegram: 'https://api.telegram.org', whatsapp: 'https://graph.facebook.com' };

export async function readAccess(
  backend: Backend,
  organization: string,
  service: keyof typeof BASE_URLS,
  secret: string | undefined,
): Promise<Access> {
  if (!secret) throw new StepError('no_channel', 'The release no longer has this channel. Add it to `channels`.');
  const token = (await readSecret(backend, organization, secret)).trim();
  const { messengers, network } = await readConfig(backend, organization);
  const baseUrl = (messengers?.[service]?.baseUrl ?? BASE_URLS[service]).replace(/\/$/, '');
  return { token, baseUrl, allow: network?.allow ?? [] };
}

/** A POST if there is a body. */
export async function call({ token, allow, headers }: Access, url: string, body?: Json): Promise<Delivery> {
  const content = body
    ? { method: 'POST', headers: { ...headers, 'content-type': 'application/json' }, body: stringifyJson(body) }
    : { method: 'GET', headers: { ...headers }, body: null };
  return scrub(await sendRequest({ url, timeoutMs: CALL_TIMEOUT_MS, ...content }, { allow }), [token]);
}

/** What happened, in the service's own words where it gave any. */
export function faultOf(delivery: Delivery): string {
  if (delivery.outcome !== 'answered') return delivery.message;
  return `The service answered ${delivery.response.status}: ${stringifyJson(delivery.response.body).slice(0, 300)}`;
}

export function judgeSending(delivery: Delivery): 'sent' | 'again' {
  if (delivery.outcome === 'unsent') {
    if (delivery.transient) return 'again';
    throw new StepError(delivery.code, delivery.message);
  }
  const status =
    delivery.outcome === 'answered' ? delivery.response.status : 'status' in delivery ? delivery.status : 0;
  if (status === 429) return 'again';
  if (status >= 200 && status < 300) return 'sent';
  if (status >= 400 && status < 500) throw new StepError('reply_refused', faultOf(delivery));
  throw new StepError('reply_unknown', `The reply may or may not have been sent. ${faultOf(delivery)}`);
}

export const fileTooLarge = (maxBytes: number): StepError =>
  new StepError('file_too_large', `A file may have ${maxBytes / 1024 / 1024} MB. Send a smaller one.`);

export const fileNotFetched = (cause: string): StepError =>
  new StepError('file_not_fetched', `A file could not be fetched. ${cause}`);

/** It follows no redirect, so the token goes to this origin alone. */
export async function download({ token, allow, headers }: Access, url: URL, maxBytes: number): Promise<Uint8Array> {
  const { freshDispatcher } = await import('../connectors/http/dispatchers.ts');
  const dispatcher = freshDispatcher({ allow });
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    const { statusCode, body } = await dispatcher.request({
      ...{ origin: url.origin, path: url.pathname + url.search, method: 'GET' },
      headers: { 'user-agent': 'stepwell', ...headers },
      signal: AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS),
    });
    for await (const chunk of body) {
      size += chunk.length;
      if (size > maxBytes) break;
      chunks.push(chunk);
    }
    if (statusCode !== 200) throw new Error(`${url.host} answered ${statusCode}.`);
  } catch (error) {
    throw fileNotFetched(scrub(messageOf(error), [token]));
  } finally {
    await dispatcher.destroy();
  }
  if (size > maxBytes) throw fileTooLarge(maxBytes);
  return Buffer.concat(chunks);
}

/** At a line or a word where one ends in the second half, and never inside a character. No part is blank. */
export function splitText(text: string, maxLength: number): string[] {
  const parts: string[] = [];
  for (let start = 0; start < text.length; ) {
    let part = text.slice(start, start + maxLength);
    if (start + maxLength < text.length) {
      const gap = [part.lastIndexOf('\n'), part.lastIndexOf(' ')].find((at) => at > maxLength / 2);
      part = gap ? part.slice(0, gap + 1) : part.replace(/[\ud800-\udbff]$/, '');
    }
    start += part.length;
    if (part.trim() !== '') parts.push(part);
  }
  return parts;
}

/** A reply that is put off part of the way goes on from the first part that has not gone. */
export const messengerOf =
  (open: OpenClient): Messenger =>
  async (backend, run, trigger, to, { id, text }) => {
    const client = await open(backend, run.organization, trigger);
    const parts = splitText(text, client.maxLength);
    const key = { pk: runPartition(run), sk: `parts-sent#${id}` };
    const first = parts.length > 1 ? ((await read<number>(backend.table, key))?.value ?? 0) : 0;
    return async () => {
      for (const [index, part] of parts.entries()) {
        if (index < first || (await client.send(to, part)) === 'sent') continue;
        if (index > first) await backend.table.write([overwrite(key, index)]);
        return 'again';
      }
      return 'sent';
    };
  };
