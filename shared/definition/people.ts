import { normalAddress, ROLE_PREFIX } from '../values/members.ts';
import type { Config } from './config.ts';

/** Those who hold exactly this role, and not one above it. */
export function membersWithRole({ members }: Config, role: string): string[] {
  return members.filter((member) => member.role === role).map((member) => member.email);
}

/** Each address once, with every role replaced by its members. The checker and a run both count people by it. */
export function expand(config: Config, entries: readonly string[]): string[] {
  const addresses = entries
    .map(normalAddress)
    .flatMap((entry) =>
      entry.startsWith(ROLE_PREFIX) ? membersWithRole(config, entry.slice(ROLE_PREFIX.length)) : entry,
    );
  return [...new Set(addresses)];
}
