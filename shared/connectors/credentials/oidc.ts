import * as oauth from 'oauth4webapi';
import type { Config } from '../../definition/config.ts';
import type { Backend } from '../../runs/backend.ts';
import { messageOf, Refusal } from '../../values/errors.ts';
import { stringifyJson } from '../../values/json.ts';
import { normalAddress } from '../../values/members.ts';
import { sha256 } from '../../workspace/ids.ts';
import { readSecret } from '../../workspace/secrets.ts';
import { exchange } from '../http/exchange.ts';
import { TOKEN_TIMEOUT_MS } from './token-endpoint.ts';

/** One sign-in: the same values go out with the browser and are expected back. */
export interface OidcAttempt {
  config: Config;
  redirectUri: string;
  state: string;
  verifier: string;
}

type Fetch = (
  url: string,
  init: { method: string; headers: Record<string, string>; body?: unknown },
) => Promise<Response>;

const nonceOf = ({ verifier }: OidcAttempt): string => sha256(`nonce ${verifier}`);

/** No redirect is followed, and an endpoint away from the issuer's own origin must pass the address guard. */
const fetchFor =
  (issuer: URL, allow: readonly string[]): Fetch =>
  async (url, { method, headers, body }) => {
    const request = { method, url, headers, body: body ? String(body) : null, timeoutMs: TOKEN_TIMEOUT_MS };
    const guard = { allow: new URL(url).origin === issuer.origin ? ('unchecked' as const) : allow };
    const hop = await exchange(request, guard, AbortSignal.timeout(TOKEN_TIMEOUT_MS));
    if (hop.outcome !== 'answered') throw new Error('message' in hop ? hop.message : `${url} redirects`);
    const { status, body: answer } = hop.response;
    return new Response(stringifyJson(answer), { status, headers: hop.response.headers });
  };

export function oidcOf({ signIn }: Config): NonNullable<Config['signIn']>['oidc'] {
  if (!signIn) throw new Refusal('not_found', 'Single sign-on is not set up here. Sign in by email.');
  return signIn.oidc;
}

async function discover(config: Config) {
  const settings = oidcOf(config);
  const issuer = new URL(settings.issuer);
  const options = {
    [oauth.customFetch]: fetchFor(issuer, config.network?.allow ?? []),
    [oauth.allowInsecureRequests]: issuer.protocol === 'http:',
  };
  const server = await oauth.processDiscoveryResponse(issuer, await oauth.discoveryRequest(issuer, options));
  return { server, options, client: { client_id: settings.clientId } };
}

/** The cause is for the organization's owners, and a visitor may be anyone. */
function failure({ log }: Backend, error: unknown): never {
  if (error instanceof Refusal) throw error;
  if (error instanceof oauth.AuthorizationResponseError)
    throw new Refusal('forbidden', 'The identity provider did not sign you in. Try again, or sign in by email.');
  const code = error instanceof oauth.ResponseBodyError ? error.error : undefined;
  log.error('Single sign-on failed', { error: messageOf(error), code });
  throw new Refusal('forbidden', "Single sign-on failed. Sign in by email; the cause is in Stepwell's log.");
}

async function addressFor(attempt: OidcAttempt): Promise<string> {
  const { server, client } = await discover(attempt.config);
  const url = new URL(server.authorization_endpoint ?? '');
  const query = {
    ...client,
    response_type: 'code',
    scope: 'openid email',
    redirect_uri: attempt.redirectUri,
    state: attempt.state,
    nonce: nonceOf(attempt),
    code_challenge: await oauth.calculatePKCECodeChallenge(attempt.verifier),
    code_challenge_method: 'S256',
  };
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
  return url.href;
}

async function claimsFor(backend: Backend, attempt: OidcAttempt, answer: URLSearchParams) {
  const { config, state, redirectUri, verifier } = attempt;
  const { server, client, options } = await discover(config);
  const granted = oauth.validateAuthResponse(server, client, answer, state);
  const secret = await readSecret(backend, config.organization, oidcOf(config).clientSecret.secret);
  const inBody = server.token_endpoint_auth_methods_supported?.includes('client_secret_post');
  const auth = (inBody ? oauth.ClientSecretPost : oauth.ClientSecretBasic)(secret);
  const sent = await oauth.authorizationCodeGrantRequest(server, client, auth, granted, redirectUri, verifier, options);
  const tokens = await oauth.processAuthorizationCodeResponse(server, client, sent, {
    expectedNonce: nonceOf(attempt),
  });
  await oauth.validateApplicationLevelSignature(server, sent, options);
  const claims = oauth.getValidatedIdTokenClaims(tokens) as oauth.IDToken;
  if (claims.email_verified !== undefined || !server.userinfo_endpoint) return claims;
  // A provider may keep these claims out of the ID token (OpenID Connect Core, 5.4).
  const info = await oauth.userInfoRequest(server, client, tokens.access_token, options);
  return oauth.processUserInfoResponse(server, client, claims.sub, info);
}

export const signInAddress = (backend: Backend, attempt: OidcAttempt): Promise<string> =>
  addressFor(attempt).catch((error) => failure(backend, error));

/** The address that the provider vouches for, given what the browser brought back. */
export async function verifiedEmail(backend: Backend, attempt: OidcAttempt, answer: URLSearchParams): Promise<string> {
  const claims = await claimsFor(backend, attempt, answer).catch((error) => failure(backend, error));
  const { email, email_verified: verified } = claims;
  // In lower case, the Kelvin sign becomes the `k` of someone else's address.
  if (typeof email === 'string' && verified === true && !email.includes('\u212a')) return normalAddress(email);
  throw new Refusal('forbidden', 'The identity provider has not verified your email address. Sign in by email.');
}
