import type { Version } from '../definition/release.ts';
import type { Key, Platform } from '../platform/ports.ts';
import { Refusal } from '../values/errors.ts';
import { read, readAll, sortable } from './records.ts';
import { removedNotice } from './settings.ts';

/** A release or draft that this stage can start. */
export interface Registered {
  agent: string;
  version: Version;
  hash: string;
  machine: string;
  registeredAt: number;
}

export interface AgentRecord {
  name: string;
  /** What triggers start on AWS. */
  live?: Registered;
  /** Only the embedded host has one, and its triggers start it. */
  draft?: Registered;
  paused: boolean;
  /** Its organization is no longer served. Apart from `paused`, so that each is undone by itself. */
  removed?: true | undefined;
}

export const agentKey = (organization: string, name: string): Key => ({ pk: `${organization}#agents`, sk: name });

export function releaseKey(organization: string, agent: string, version: number): Key {
  return { pk: `${organization}#releases#${agent}`, sk: sortable(version, 6) };
}

export function listAgents({ table }: Platform, organization: string): Promise<AgentRecord[]> {
  return readAll<AgentRecord>(table, { pk: agentKey(organization, '').pk });
}

export function listReleases({ table }: Platform, organization: string, agent: string): Promise<Registered[]> {
  return readAll<Registered>(table, { pk: releaseKey(organization, agent, 0).pk });
}

export const noSuchAgent = (name: string): Refusal => new Refusal('not_found', `There is no agent "${name}".`);

export async function readAgent({ table }: Platform, organization: string, name: string): Promise<AgentRecord> {
  const record = (await read<AgentRecord>(table, agentKey(organization, name)))?.value;
  if (!record) throw noSuchAgent(name);
  return record;
}

export function currentRelease({ name, draft, live }: AgentRecord): Registered {
  const release = draft ?? live;
  if (!release) throw noSuchAgent(name);
  return release;
}

export const takesRuns = ({ paused, removed }: AgentRecord): boolean => !paused && !removed;

export function refuseIfPaused({ name, paused, removed }: AgentRecord): void {
  if (removed) throw new Refusal('paused', removedNotice(`The organization of ${name}`));
  if (paused)
    throw new Refusal('paused', `${name} is paused, and starts no run. \`stepwell resume ${name}\` undoes that.`);
}

export async function readRelease(
  { table }: Platform,
  organization: string,
  agent: string,
  version: number,
): Promise<Registered> {
  const release = (await read<Registered>(table, releaseKey(organization, agent, version)))?.value;
  if (!release) {
    throw new Refusal('not_found', `${agent} has no release ${version} here. \`stepwell releases list\` shows them.`);
  }
  return release;
}
