import type { Config } from '../definition/config.ts';
import type { Backend } from '../runs/backend.ts';
import { Refusal } from '../values/errors.ts';
import { mayActAs, normalAddress, type Role } from '../values/members.ts';
import type { Session } from '../waits/sessions.ts';
import { type ApiKey, findApiKey } from '../workspace/api-keys.ts';
import type { Author } from '../workspace/audit.ts';
import { findMember } from '../workspace/members.ts';
import { readCurrentConfig, refuseIfRemoved } from '../workspace/settings.ts';

/** Someone whom the host has authenticated itself: the owner of the data folder, or an AWS principal. */
export interface Caller {
  organization: string;
  /** The person they act as. Only the embedded host sets it. */
  as?: string | undefined;
  /** They own the embedded host's data folder. */
  embedded?: true;
}

export interface Principal {
  organization: string;
  config: Config;
  /** Undefined for a caller who acts as nobody in particular. */
  email: string | undefined;
  /** Undefined for someone who is not a member. */
  role: Role | undefined;
  embedded?: true | undefined;
  /** The host has authenticated them, so they could act as any member. */
  byHost?: true;
  key?: ApiKey;
  /** Set for a member who has signed in with a browser. */
  session?: Session;
  /** Set for a key that is limited to this agent. */
  onlyAgent?: string | undefined;
}

/** `named` leaves the check to the record: approving depends on being named, not on rank. */
export type Access = Role | 'named';

export async function principalOf(backend: Backend, { organization, as, embedded }: Caller): Promise<Principal> {
  const config = await readCurrentConfig(backend, organization);
  if (as === undefined) return { organization, config, email: undefined, role: 'owner', embedded };
  refuseIfRemoved(config);
  return { organization, config, email: normalAddress(as), role: findMember(config, as)?.role };
}

export async function authenticate(backend: Backend, request: Request, caller: Caller | undefined): Promise<Principal> {
  if (caller) return { ...(await principalOf(backend, caller)), byHost: true };
  const [, token] = /^Bearer +(\S+)$/i.exec(request.headers.get('authorization') ?? '') ?? [];
  if (!token) {
    throw new Refusal('unauthenticated', 'Send `Authorization: Bearer <key>`. `stepwell keys create` makes a key.');
  }
  const key = await findApiKey(backend, token);
  const principal = key && (await principalOf(backend, { organization: key.organization, as: key.member }));
  if (!key || !principal?.role)
    throw new Refusal(
      'unauthenticated',
      'This key is unknown or has been revoked. `stepwell keys create` makes a new one.',
    );
  if (key.expiresAt !== undefined && backend.clock.now() >= key.expiresAt) {
    throw new Refusal('unauthenticated', 'This key has expired. `stepwell keys create` makes a new one.');
  }
  return { ...principal, key, onlyAgent: key.agent };
}

export function authorOf({ email, embedded, key, session }: Principal): Author & { via: 'api' | 'console' | 'host' } {
  return email === undefined
    ? { by: embedded ? 'local' : 'aws', via: 'host' }
    : { by: email, via: session ? 'console' : 'api', keyId: key?.id };
}

export function authorize({ email, role }: Principal, access: Access): void {
  if (access === 'named' || (role && mayActAs(role, access))) return;
  const standing = role ? `has the role ${role}` : 'is not a member';
  throw new Refusal(
    'forbidden',
    `This needs the role ${access}, and ${email} ${standing}. Ask an owner for that role.`,
  );
}
