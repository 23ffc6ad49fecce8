import type { AgentDetailView, AgentView } from '../../shared/api/views.ts';
import type { Release } from '../../shared/definition/release.ts';
import { readReleases } from '../../shared/releases/release-files.ts';
import { Refusal } from '../../shared/values/errors.ts';
import { route } from '../clients/client.ts';
import { withClient } from '../clients/connect.ts';
import { organizationFolder } from '../organization-folder.ts';
import { type CommonOptions, note, type Result, table } from '../output.ts';
import { readAgents } from '../read-agents.ts';

interface Row {
  agent: string;
  version: number;
  hash: string;
  live: boolean;
  paused: boolean;
  /** Null for a release that is in the project and not on the stage. */
  registeredAt: string | null;
}

function registeredRows(agents: AgentDetailView[]): Row[] {
  return agents.flatMap(({ name, live, paused, releases }) =>
    releases.map((release) => ({
      agent: name,
      ...release,
      version: Number(release.version),
      live: release.version === live,
      paused,
    })),
  );
}

function undeployedRows(local: Release[], registered: Row[]): Row[] {
  const known = new Set(registered.map(({ version, hash }) => `${version}/${hash}`));
  return local
    .filter(({ version, hash }) => !known.has(`${version}/${hash}`))
    .map(({ version, hash, bundle }) => {
      return {
        agent: bundle.agent.name,
        version: Number(version),
        hash,
        live: false,
        paused: false,
        registeredAt: null,
      };
    });
}

function cells({ agent, version, hash, live, paused, registeredAt }: Row): string[] {
  const state = live ? `live${paused ? ', paused' : ''}` : '';
  return [agent, String(version), registeredAt ? state : 'not deployed', hash.slice(0, 12), registeredAt ?? ''];
}

export function list(options: CommonOptions, agent?: string): Promise<Result> {
  const isAsked = (name: string): boolean => agent === undefined || name === agent;
  return withClient(options, 'recordsOnly', async (client) => {
    const agents = await readAgents(client, agent);
    const registered = registeredRows(agents);
    const local = options.stage === undefined ? [] : await readReleases(await organizationFolder(options));
    const items = [...registered, ...undeployedRows(local, registered)]
      .filter((row) => isAsked(row.agent))
      .sort((one, other) => one.agent.localeCompare(other.agent) || one.version - other.version);
    if (agent !== undefined && agents.length + items.length === 0) {
      throw new Refusal('not_found', `There is no agent "${agent}". Leave the name out to list every release.`);
    }
    const heading = ['AGENT', 'VERSION', 'STATE', 'HASH', 'REGISTERED'];
    const none = 'No releases. Make one with `stepwell release AGENT`.';
    return { json: { items, cursor: null }, lines: table(heading, items.map(cells), none) };
  });
}

function move(options: CommonOptions, verb: string, agent: string, version: number): Promise<Result> {
  return withClient(options, 'recordsOnly', async (client) => {
    const moved = await client.call<AgentView>('POST', route`/v1/agents/${agent}/${verb}`, { body: { version } });
    if (moved.hasDraft) note('On the embedded host, triggers go on starting the draft.');
    if (moved.paused) note(`${agent} is paused, and takes no run until \`stepwell resume\`.`);
    return { json: moved, lines: [`Release ${version} of ${agent} is live. Open runs keep theirs.`] };
  });
}

function setState(options: CommonOptions, verb: string, agent: string, outcome: string): Promise<Result> {
  return withClient(options, 'recordsOnly', async (client) => ({
    json: await client.call<AgentView>('POST', route`/v1/agents/${agent}/${verb}`),
    lines: [`${agent} ${outcome}`],
  }));
}

export const promote = (options: CommonOptions, agent: string, version: number): Promise<Result> =>
  move(options, 'promote', agent, version);

export const rollback = (options: CommonOptions, agent: string, version: number): Promise<Result> =>
  move(options, 'rollback', agent, version);

export const pause = (options: CommonOptions, agent: string): Promise<Result> =>
  setState(options, 'pause', agent, 'is paused: new runs are refused, and open ones go on.');

export const resume = (options: CommonOptions, agent: string): Promise<Result> =>
  setState(options, 'resume', agent, 'takes new runs again.');
