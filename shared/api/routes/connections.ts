import { z } from 'zod';
import {
  inviteToConnect,
  type OAuthVendor,
  oauthVendorOf,
  redirectUriOf,
} from '../../connectors/credentials/authorization.ts';
import { connectedSince, dropTokens } from '../../connectors/credentials/tokens.ts';
import { Refusal } from '../../values/errors.ts';
import { normalAddress } from '../../values/members.ts';
import type { Holder } from '../../workspace/token-keys.ts';
import { authorize, authorOf } from '../auth.ts';
import { type Call, pageOf, type Route, route } from '../route.ts';
import { isoTime } from '../views.ts';

const connectionView = z.object({
  name: z.string(),
  type: z.string(),
  member: z.string().nullable().describe('Null for a shared connection.'),
  status: z.enum(['configured', 'connected', 'not_connected']).describe('`configured` needs nobody to connect it.'),
  connectedAt: z.string().nullable(),
});
export type ConnectionView = z.output<typeof connectionView>;

const authorizationView = z.object({
  url: z.string().describe('For a browser, in which you must sign in as yourself. It works once.'),
  redirectUri: z.string().describe("To be registered with the vendor's OAuth client."),
  member: z.string().nullable(),
  expiresAt: z.string(),
});
export type AuthorizationView = z.output<typeof authorizationView>;

type AnyCall = Call<unknown, unknown>;

async function viewsOf(call: AnyCall, name: string, type: string): Promise<ConnectionView[]> {
  const { backend, organization, config, role, email } = call;
  const vendor = await oauthVendorOf(config, name);
  const personal = vendor?.auth.per === 'member';
  if (!personal && role !== 'owner') return [];
  if (!vendor) return [{ name, type, member: null, status: 'configured', connectedAt: null }];
  const visible = config.members.map((member) => member.email).filter((each) => role === 'owner' || each === email);
  return Promise.all(
    (personal ? visible : [undefined]).map(async (member): Promise<ConnectionView> => {
      const since = await connectedSince(backend, { organization, connection: name, member }, vendor);
      const row = { name, type, member: member ?? null };
      return since === undefined
        ? { ...row, status: 'not_connected', connectedAt: null }
        : { ...row, status: 'connected', connectedAt: isoTime(since) };
    }),
  );
}

/** A shared connection is for owners to manage, and so is another member's. */
async function holderFor(call: AnyCall, member = call.email): Promise<{ holder: Holder; vendor: OAuthVendor }> {
  const { organization, config } = call;
  const connection = call.param('name');
  const vendor = await oauthVendorOf(config, connection);
  if (!vendor) throw new Refusal('not_found', `stepwell.yaml has no connection "${connection}" that uses OAuth.`);
  const personal = vendor.auth.per === 'member';
  if (!personal || member !== call.email) authorize(call, 'owner');
  if (personal && member === undefined) {
    const fix = "Use --url with that member's key, or --as EMAIL under `stepwell dev`.";
    throw new Refusal('invalid', `"${connection}" is per member, and you act as nobody in particular. ${fix}`);
  }
  return { vendor, holder: { organization, connection, member: personal ? member : undefined } };
}

export const connectionRoutes: Route[] = [
  route({
    method: 'get',
    path: '/v1/connections',
    summary: 'List connections and whether each is connected. An owner sees all, and a member their own.',
    access: 'viewer',
    answer: pageOf(connectionView),
    async handle(call) {
      const views = Object.entries(call.config.connections ?? {}).map(([name, { type }]) => viewsOf(call, name, type));
      return { items: (await Promise.all(views)).flat(), cursor: null };
    },
  }),
  route({
    method: 'post',
    path: '/v1/connections/{name}/authorizations',
    summary: 'Begin connecting by OAuth: a shared connection as an owner, or your own of one that is per member.',
    access: 'viewer',
    answer: authorizationView,
    status: () => 201,
    async handle(call) {
      const { holder, vendor } = await holderFor(call);
      const asker = { author: authorOf(call), signIn: call.byHost ? undefined : call.email };
      const { url, expiresAt } = await inviteToConnect(call.backend, holder, vendor, asker);
      const redirectUri = redirectUriOf(call.backend, holder.organization, holder.connection);
      return { url, redirectUri, member: holder.member ?? null, expiresAt: isoTime(expiresAt) };
    },
  }),
  route({
    method: 'delete',
    path: '/v1/connections/{name}/tokens',
    summary: "Disconnect: delete your own tokens or, as an owner, the shared ones or a member's.",
    access: 'viewer',
    query: z.object({ member: z.string().max(254).optional().describe('Yourself if left out.') }),
    answer: connectionView.pick({ name: true, member: true }),
    async handle(call) {
      const { holder } = await holderFor(call, call.query.member && normalAddress(call.query.member));
      await dropTokens(call.backend, holder, authorOf(call));
      return { name: holder.connection, member: holder.member ?? null };
    },
  }),
];
