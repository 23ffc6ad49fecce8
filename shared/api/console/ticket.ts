import type { Backend } from '../../runs/backend.ts';
import { Refusal } from '../../values/errors.ts';
import { findMember } from '../../workspace/members.ts';
import { readCurrentConfig, refuseIfRemoved } from '../../workspace/settings.ts';
import { issueTicket, redeemTicket, type TicketScope } from '../../workspace/tickets.ts';
import { sessionCookie } from '../pages/session-cookie.ts';

// Whoever owns the embedded host's data folder can read its mail too, so they are spared the code.

export const TICKET_QUERY = 'ticket';

/** A working day, so that it does not end in the middle of an edit. */
const SESSION_SECONDS = 12 * 3600;

const scopeOf = (organization: string): TicketScope => ({ organization, purpose: 'console' });

/** An address that signs one browser in as that member, or as the first owner. No route of the API gives one. */
export async function consoleAddress(backend: Backend, organization: string, as?: string): Promise<string> {
  const config = await readCurrentConfig(backend, organization);
  refuseIfRemoved(config);
  const member = as === undefined ? config.members.find(({ role }) => role === 'owner') : findMember(config, as);
  if (!member) {
    const missing = as === undefined ? 'has no owner' : `has no member ${as}`;
    throw new Refusal('invalid', `${organization} ${missing}. Add one under \`members\` in stepwell.yaml.`);
  }
  const { text } = await issueTicket(backend, scopeOf(organization), member.email);
  return `${backend.publicUrl}/console/${organization}?${TICKET_QUERY}=${text}`;
}

/** Undefined if the ticket was used or has expired, and on any host but the embedded one. */
export async function cookieForTicket(
  backend: Backend,
  organization: string,
  text: string,
): Promise<string | undefined> {
  const ticket = backend.soleProcess && (await redeemTicket<string>(backend, scopeOf(organization), text));
  return ticket ? sessionCookie(backend, { organization, email: ticket.value }, SESSION_SECONDS) : undefined;
}
