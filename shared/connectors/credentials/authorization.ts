import type { Config } from '../../definition/config.ts';
import type { Backend } from '../../runs/backend.ts';
import { Refusal } from '../../values/errors.ts';
import type { Auth } from '../../vendors/connector.ts';
import { connectorOf } from '../../vendors/index.ts';
import type { Author } from '../../workspace/audit.ts';
import { derivedId, sha256 } from '../../workspace/ids.ts';
import { findMember } from '../../workspace/members.ts';
import { readCurrentConfig } from '../../workspace/settings.ts';
import { issueTicket, peekTicket, redeemTicket, type TicketScope } from '../../workspace/tickets.ts';
import type { Holder } from '../../workspace/token-keys.ts';
import { requestTokens } from './token-endpoint.ts';
import { saveTokens } from './tokens.ts';

export interface OAuthVendor {
  auth: Extract<Auth, { kind: 'oauth' }>;
  origins: string[];
}

export type Named = Omit<Holder, 'member'>;

export interface Asker {
  author: Author;
  /** Whose session the browser must have. Left out for a caller whom the host itself has authenticated. */
  signIn?: string | undefined;
}

interface Begun extends Asker {
  member?: string | undefined;
  settings: string;
}

/** Undefined unless there is such a connection, and a person grants its token. */
export async function oauthVendorOf({ connections = {} }: Config, name: string): Promise<OAuthVendor | undefined> {
  const settings = Object.hasOwn(connections, name) ? connections[name] : undefined;
  const vendor = settings && (await connectorOf(settings)?.load(settings));
  return vendor?.auth.kind === 'oauth' ? { auth: vendor.auth, origins: vendor.origins } : undefined;
}

/** Each connection has its own, so that one vendor cannot pass off another's code as its own (RFC 9700, 4.4.2). */
export const redirectUriOf = ({ publicUrl }: Backend, organization: string, connection: string): string =>
  `${publicUrl}/oauth/callback/${organization}/${connection}`;

const invitationScope = ({ organization, connection }: Named): TicketScope => ({
  organization,
  purpose: `invite ${connection}`,
});

/** In another browser, the state is not found. */
const stateScope = ({ organization, connection }: Named, browser: string): TicketScope => ({
  organization,
  purpose: `connect ${connection} ${sha256(browser)}`,
});

const digestOf = (vendor: OAuthVendor): string => derivedId(JSON.stringify(vendor));

const refusal = ({ connection }: Named, cause: string): Refusal =>
  new Refusal('forbidden', `${cause} Run \`stepwell connect ${connection}\` again.`);

const stale = (named: Named): Refusal =>
  refusal(named, 'This address has been used, has expired, or was meant for another browser.');

function mayStillConnect(config: Config, { member, author }: Begun): boolean {
  if (member !== undefined) return findMember(config, member) !== undefined;
  return author.via === 'host' || findMember(config, author.by)?.role === 'owner';
}

async function redeem(backend: Backend, named: Named, scope: TicketScope, text: string) {
  const ticket = await redeemTicket<Begun>(backend, scope, text);
  if (!ticket) throw stale(named);
  const config = await readCurrentConfig(backend, named.organization);
  const vendor = await oauthVendorOf(config, named.connection);
  if (!vendor || digestOf(vendor) !== ticket.value.settings)
    throw refusal(named, "The connection's settings have changed.");
  if (!mayStillConnect(config, ticket.value)) throw refusal(named, 'Whoever began this may no longer connect it.');
  return { ticket, vendor };
}

/** An address here. The vendor's is given only to a browser, so that it is of no use to pass either on. */
export async function inviteToConnect(
  backend: Backend,
  holder: Holder,
  vendor: OAuthVendor,
  asker: Asker,
): Promise<{ url: string; expiresAt: number }> {
  const begun: Begun = { ...asker, member: holder.member, settings: digestOf(vendor) };
  const { text, expiresAt } = await issueTicket(backend, invitationScope(holder), begun);
  return { url: `${backend.publicUrl}/connect/${holder.organization}/${holder.connection}/${text}`, expiresAt };
}

export async function readInvitation(backend: Backend, named: Named, text: string): Promise<Omit<Begun, 'settings'>> {
  const begun = await peekTicket<Begun>(backend, invitationScope(named), text);
  if (!begun) throw stale(named);
  return begun;
}

/** Uses up the invitation, and gives the address at which the person at that browser grants the token. */
export async function beginAuthorization(
  backend: Backend,
  named: Named,
  invitation: string,
  browser: string,
): Promise<string> {
  const { calculatePKCECodeChallenge } = await import('oauth4webapi');
  const { ticket, vendor } = await redeem(backend, named, invitationScope(named), invitation);
  const { text, proof } = await issueTicket(backend, stateScope(named, browser), ticket.value, ticket.expiresAt);
  const { authorizeUrl, clientId, scopes, parameters } = vendor.auth;
  const url = new URL(authorizeUrl);
  const query = {
    ...parameters,
    response_type: 'code',
    client_id: clientId,
    redirect_uri: redirectUriOf(backend, named.organization, named.connection),
    ...(scopes.length > 0 && { scope: scopes.join(' ') }),
    state: text,
    code_challenge: await calculatePKCECodeChallenge(proof),
    code_challenge_method: 'S256',
  };
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
  return url.href;
}

/** Trades the code that the browser brought back for tokens, and stores them. */
export async function finishAuthorization(
  backend: Backend,
  named: Named,
  answer: URLSearchParams,
  browser: string,
): Promise<Holder & { author: Author }> {
  const { organization, connection } = named;
  const { ticket, vendor } = await redeem(backend, named, stateScope(named, browser), answer.get('state') ?? '');
  const code = answer.get('code');
  if (!code) throw refusal(named, `Access was not granted (${(answer.get('error') ?? 'no code').slice(0, 100)}).`);
  const holder = { organization, connection, member: ticket.value.member };
  const tokens = await requestTokens(backend, holder, vendor.auth, {
    grant_type: 'authorization_code',
    code,
    code_verifier: ticket.proof,
    redirect_uri: redirectUriOf(backend, organization, connection),
  });
  await saveTokens(backend, holder, vendor, tokens, ticket.value.author);
  return { ...holder, author: ticket.value.author };
}
