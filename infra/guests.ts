import { Construct } from 'constructs';
import type { Registration } from '../functions/support/registration.ts';
import { machineName } from '../shared/compiler/compile.ts';
import type { Release } from '../shared/definition/release.ts';
import type { Organization } from './deployment.ts';
import type { Functions } from './functions.ts';
import { bedrockStatements } from './grants.ts';
import { createKnowledgeAssets } from './knowledge.ts';

/** A machine is named after its content and holds no data, so releases that are alike to the byte need only one. */
export function distinctReleases(organizations: Organization[]): Release[] {
  const all = organizations.flatMap(({ releases }) => releases);
  return [...new Map(all.map((release) => [machineName(release), release])).values()];
}

/** Adds what each further organization needs of its own, and gives their part of the registration. */
export function addGuests(
  parent: Construct,
  guests: Organization[],
  functions: Functions,
): Pick<Registration, 'guests'> {
  if (guests.length === 0) return {};
  return {
    guests: guests.map(({ config, releases, knowledge }) => {
      const scope = new Construct(parent, `Organization-${config.organization}`);
      for (const statement of bedrockStatements(scope, config)) functions.ai.addToRolePolicy(statement);
      return {
        config,
        releases,
        knowledge: createKnowledgeAssets(scope, functions.register, knowledge),
      };
    }),
  };
}
