import type { AgentView, KeyView } from '../../shared/api/views.ts';
import type { Release } from '../../shared/definition/release.ts';
import { keyStatus } from '../../shared/values/key-status.ts';
import type { Target } from '../aws/stage.ts';
import type { Client } from '../clients/client.ts';
import { ok, type Verdict, warning } from './findings.ts';
import { judgeSecrets, namedSecrets, storedSecrets } from './secrets.ts';

export interface LiveAgent extends AgentView {
  /** Undefined if the project lacks the live release's file. */
  release: Release | undefined;
}

export async function liveAgents(client: Client, releases: Release[]): Promise<LiveAgent[]> {
  return (await client.listAll<AgentView>('/v1/agents')).items.map((agent) => ({
    ...agent,
    release: releases.find(({ version, bundle }) => bundle.agent.name === agent.name && version === agent.live),
  }));
}

export const webhookPath = ({ config }: Target, agent: string): string => `/hooks/${config.organization}/${agent}`;

/** The options that point a command at it. */
const optionsFor = ({ name, config, guest }: Target): string =>
  `--stage ${name}${guest ? ` --organization ${config.organization}` : ''}`;

export async function checkStageSecrets(target: Target, client: Client, releases: Release[]): Promise<Verdict[]> {
  const live = (await liveAgents(client, releases)).flatMap(({ release }) => release ?? []);
  const remedy = (secret: string): string => `Run \`stepwell secrets set ${secret} ${optionsFor(target)}\`.`;
  return judgeSecrets(namedSecrets(target.config, live, releases), await storedSecrets(client), remedy);
}

export async function checkKeys(target: Target, client: Client): Promise<Verdict> {
  const { items } = await client.listAll<KeyView>('/v1/keys');
  if (items.some((key) => keyStatus(key) === 'Active')) return ok('There is an API key.');
  const member = target.config.members.find(({ role }) => role === 'owner')?.email ?? 'EMAIL';
  const lack = items.length > 0 ? 'Every API key has expired or been revoked.' : 'There is no API key yet.';
  return warning(`${lack} Run \`stepwell keys create --member ${member} ${optionsFor(target)}\`.`);
}
