import { messageOf, Refusal } from '../../shared/values/errors.ts';
import { CommandError } from '../errors.ts';
import { afterLostAnswer, type Outgoing, type Transport } from './client.ts';

const TIMEOUT_MS = 60_000;

/** It timed out or was cut off, so it may have arrived. */
function wasInterrupted(cause: unknown): boolean {
  const { name, code = '' } = cause as NodeJS.ErrnoException;
  return name === 'TimeoutError' || ['UND_ERR_SOCKET', 'ECONNRESET', 'EPIPE'].includes(code);
}

export async function sendOverHttp(base: string, request: Outgoing, added: Record<string, string>): Promise<Response> {
  const { method, path, headers, body } = request;
  const signal = request.streams ? null : AbortSignal.timeout(TIMEOUT_MS);
  try {
    return await fetch(base + path, { method, headers: { ...headers, ...added }, body, redirect: 'manual', signal });
  } catch (error) {
    const cause = (error as Error).cause ?? error;
    const next = wasInterrupted(cause) ? afterLostAnswer(method) : 'Check that Stepwell is served there.';
    throw new CommandError('unreachable', `${base} did not answer (${messageOf(cause)}). ${next}`);
  }
}

export const isHttpUrl = (url: string): boolean => /^https?:\/\//i.test(url) && URL.canParse(url);
export const isApiKey = (key: string): boolean => /^[\w-]+$/.test(key);

export function keyedTransport(url: string, key: string): Transport {
  const base = url.replace(/\/+$/, '');
  return { send: (request) => sendOverHttp(base, request, { authorization: `Bearer ${key}` }) };
}

export function remoteTransport(url: string, as: string | undefined): Transport {
  if (!isHttpUrl(url)) {
    throw new Refusal('invalid', '--url takes an address such as https://stepwell.example.com.');
  }
  if (as !== undefined) throw new Refusal('invalid', 'With --url you act as the member whose key it is. Drop --as.');
  const key = process.env.STEPWELL_API_KEY?.trim() ?? '';
  if (!isApiKey(key)) {
    throw new Refusal('invalid', '--url needs a key in STEPWELL_API_KEY. `stepwell keys create` makes one.');
  }
  return keyedTransport(url, key);
}
