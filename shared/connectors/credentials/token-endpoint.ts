import { z } from 'zod';
import type { Backend } from '../../runs/backend.ts';
import { StepError } from '../../values/errors.ts';
import type { JsonObject } from '../../values/json.ts';
import { FORM_TYPE } from '../../values/media-type.ts';
import type { Auth, ReadSecret } from '../../vendors/connector.ts';
import { scrub } from '../../workspace/scrub.ts';
import { readSecret } from '../../workspace/secrets.ts';
import { prepareRequest } from '../http/request.ts';
import { sendRequest } from '../http/send.ts';

export const TOKEN_TIMEOUT_MS = 10_000;

export type TokenAuth = Exclude<Auth, { kind: 'key' }>;

export interface Tokens {
  access: string;
  refresh?: string | undefined;
  expiresAt?: number | undefined;
}

/** No token could be had just now, and one may be later. */
export class TokenOutage extends StepError {}

const granted = z.object({
  access_token: z.string().min(1),
  refresh_token: z.string().min(1).nullish().catch(null),
  expires_in: z.coerce.number().positive().nullish().catch(null),
});
const refused = z.object({ error: z.string(), error_description: z.string().nullish() });

async function formOf(auth: TokenAuth, read: ReadSecret, now: number, grant: JsonObject): Promise<JsonObject> {
  if (auth.kind === 'grant') return auth.form(read, now);
  const client = { client_id: auth.clientId, client_secret: auth.clientSecret ? await read(auth.clientSecret) : null };
  return { ...grant, ...client };
}

/** By the connection's own grant, or else for what a person granted: a code or a refresh token. */
export async function requestTokens(
  backend: Backend,
  { organization, connection }: { organization: string; connection: string },
  auth: TokenAuth,
  grant: JsonObject,
): Promise<Tokens> {
  const now = backend.clock.now();
  const form = await formOf(auth, ({ secret }) => readSecret(backend, organization, secret), now, grant);
  const headers = { 'content-type': FORM_TYPE, accept: 'application/json' };
  const request = prepareRequest({ method: 'POST', url: auth.tokenUrl, headers, body: form });
  const delivery = await sendRequest(
    { ...request, timeoutMs: TOKEN_TIMEOUT_MS },
    { allow: [], connection: { origin: new URL(auth.tokenUrl).origin, headers: {} } },
  );
  const outage = (cause: string) => new TokenOutage('token_unavailable', `"${connection}" got no token. ${cause}`);
  if (delivery.outcome !== 'answered') throw outage(delivery.message);
  const { status, body } = delivery.response;
  if (status === 429 || status >= 500) throw outage(`Its token endpoint answered ${status}.`);
  const tokens = granted.safeParse(body).data;
  if (tokens) {
    const expiresAt = tokens.expires_in ? now + tokens.expires_in * 1000 : undefined;
    return { access: tokens.access_token, refresh: tokens.refresh_token ?? undefined, expiresAt };
  }
  const { error = `status ${status}`, error_description: detail } = refused.safeParse(body).data ?? {};
  const sent = [
    form.refresh_token,
    form.code,
    form.code_verifier,
    form.client_secret,
    form.client_assertion,
    form.assertion,
  ];
  const cause = scrub(
    detail ? `${error}: ${detail}` : error,
    sent.filter((value) => typeof value === 'string'),
  );
  const fix = auth.kind === 'oauth' ? `Run \`stepwell connect ${connection}\`.` : 'Check its settings and secrets.';
  throw new StepError('token_refused', `"${connection}" was refused a token (${cause.slice(0, 300)}). ${fix}`);
}
