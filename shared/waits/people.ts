import type { Config } from '../definition/config.ts';
import { findMember } from '../workspace/members.ts';
import type { Person } from './wait.ts';

export const MAX_PEOPLE = 50;

export const asPerson = (config: Config, email: string): Person => ({
  email,
  member: findMember(config, email) !== undefined,
});
