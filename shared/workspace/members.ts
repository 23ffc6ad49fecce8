import type { Config, Member } from '../definition/config.ts';
import { membersWithRole } from '../definition/people.ts';
import { normalAddress } from '../values/members.ts';

export function findMember(config: Config, email: string): Member | undefined {
  const wanted = normalAddress(email);
  return config.members.find((member) => member.email === wanted);
}

export const alertRecipients = (config: Config): string[] => config.alerts?.to ?? membersWithRole(config, 'owner');
