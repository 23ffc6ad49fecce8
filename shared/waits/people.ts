import type { Config } from '../definition/config.ts';
import { ROLE_PREFIX } from '../steps/people.ts';
import { normalAddress } from '../values/members.ts';
import { findMember, membersWithRole } from '../workspace/members.ts';
import type { Person } from './wait.ts';

export const MAX_PEOPLE = 50;

/** Each address once, with every role replaced by its members. */
export function expand(config: Config, entries: readonly string[]): string[] {
  const addresses = entries
    .map(normalAddress)
    .flatMap((entry) =>
      entry.startsWith(ROLE_PREFIX) ? membersWithRole(config, entry.slice(ROLE_PREFIX.length)) : entry,
    );
  return [...new Set(addresses)];
}

export const asPerson = (config: Config, email: string): Person => ({
  email,
  member: findMember(config, email) !== undefined,
});
