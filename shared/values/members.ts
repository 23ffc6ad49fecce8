export const ROLES = ['viewer', 'operator', 'builder', 'owner'] as const;
export type Role = (typeof ROLES)[number];

/** `role:owner` names all who hold that role. */
export const ROLE_PREFIX = 'role:';

/** Addresses are compared without regard to letter case or the spaces around them. */
export const normalAddress = (address: string): string => address.trim().toLowerCase();

export const mayActAs = (held: Role, needed: Role): boolean => ROLES.indexOf(held) >= ROLES.indexOf(needed);
