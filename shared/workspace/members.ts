import type { Config, Member } from '../definition/config.ts';
import { normalAddress } from '../values/members.ts';

export function findMember(config: Config, email: string): Member | undefined {
  const wanted = normalAddress(email);
  return config.members.find((member) => member.email === wanted);
}

/** Each role may do what the roles below it may. */
export function membersWithRole(config: Config, role: string): string[] {
  return config.members.filter((member) => member.role === role).map((member) => member.email);
}

export const alertRecipients = (config: Config): string[] => config.alerts?.to ?? membersWithRole(config, 'owner');
