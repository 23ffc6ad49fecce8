import type { AgentDetailView } from '../../shared/api/views.ts';
import type { Release } from '../../shared/definition/release.ts';
import { Client } from '../clients/client.ts';
import { directTransport } from '../clients/direct.ts';
import { CommandError } from '../errors.ts';
import { EXIT, note } from '../output.ts';
import { readAgents } from '../read-agents.ts';
import type { Target } from './stage.ts';

async function deployedAgents(target: Target): Promise<AgentDetailView[]> {
  try {
    return await readAgents(new Client(directTransport(target)));
  } catch (error) {
    if (!(error instanceof CommandError)) throw error;
    if (error.code === 'not_deployed') return [];
    const repair =
      'To repair a stage that cannot answer, run `npx cdk deploy --app cdk.out` in an up-to-date checkout.';
    error.message = `Nothing was deployed, since the stage's releases could not be read. ${error.message} ${repair}`;
    throw error;
  }
}

function differences({ name, live, releases }: AgentDetailView, files: Release[]): string[] {
  const hashes = new Map(files.map(({ version, hash }) => [version, hash]));
  const highest = Math.max(...releases.map(({ version }) => Number(version)));
  return releases.flatMap(({ version, hash }) => {
    const file = `releases/${name}/${version}.json`;
    if (hashes.has(version)) {
      return hashes.get(version) === hash
        ? []
        : [`${file} differs from the stage's. Take the deployed file, and release your change again.`];
    }
    if (version === highest) return [`${file} is missing, and is the stage's latest. Pull or restore it.`];
    if (version !== live) return [];
    return [`${file} is missing, and is live. Pull it or, if an earlier deploy left it out, promote another release.`];
  });
}

/** A machine that a deploy drops keeps its name and cannot come back, and its number would be released again. */
export async function refuseStaleCheckout(target: Target, releases: Release[]): Promise<void> {
  const found = (await deployedAgents(target)).flatMap((agent) => {
    const files = releases.filter(({ bundle }) => bundle.agent.name === agent.name);
    if (files.length > 0) return differences(agent, files);
    note(`${agent.name} has no release file here. It goes on running, with its machines outside the stack.`);
    return [];
  });
  if (found.length === 0) return;
  const whose = target.guest ? `The checkout of ${target.config.organization}` : 'This checkout';
  const message = [`${whose} does not match stage ${target.name}, so nothing was deployed.`, ...found].join('\n');
  throw new CommandError('stale_checkout', message, EXIT.usage);
}
