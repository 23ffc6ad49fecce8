import type { Backend } from '../../runs/backend.ts';
import { Refusal } from '../../values/errors.ts';
import { findMember } from '../../workspace/members.ts';
import { readCurrentConfig, refuseIfRemoved } from '../../workspace/settings.ts';
import { issueTicket, redeemTicket, type TicketScope } from '../../workspace/tickets.ts';
import { sessionCookie } from '../pages/session-cookie.ts';
import { consolePath } from './paths.ts';

// Whoever owns the embedded host's data folder can read its mail too, so they are spared the code.

export const TICKET_QUERY = 'ticket';

const scopeOf = (organization: string): TicketScope => ({ organization, purpose: 'console' });

/** An address that signs one browser in as that member, or as the first owner. No route of the API gives one. */
export async function consoleAddress(backend: Backend, organization: string, as?: string): Promise<string> {
  const config = await readCurrentConfig(backend, organization);
  refuseIfRemoved(config);
  const first = config.members.find(({ role }) => role === 'owner') ?? config.members[0];
  const member = as === undefined ? first : findMember(config, as);
  if (!member) throw new Refusal('invalid', `${as} is not a member. Add them under \`members\` in stepwell.yaml.`);
  const { text } = await issueTicket(backend, scopeOf(organization), member.email);
  return `${backend.publicUrl}${consolePath(organization)}?${TICKET_QUERY}=${text}`;
}

/** Undefined if the ticket was used or has expired, and on any host but the embedded one. */
export async function cookieForTicket(
  backend: Backend,
  organization: string,
  text: string,
): Promise<string | undefined> {
  const ticket = backend.soleProcess && (await redeemTicket<string>(backend, scopeOf(organization), text));
  return ticket ? sessionCookie(backend, { organization, email: ticket.value }) : undefined;
}
