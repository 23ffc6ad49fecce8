import type { SecretView } from '../../shared/api/views.ts';
import type { Config } from '../../shared/definition/config.ts';
import { connectionsNamedIn } from '../../shared/definition/named-connections.ts';
import type { Release } from '../../shared/definition/release.ts';
import { secretNamesOf } from '../../shared/definition/triggers/webhook-secrets.ts';
import type { Client } from '../clients/client.ts';
import { ok, problem, type Verdict, warning } from './findings.ts';

interface Named {
  secret: string;
  by: string;
  inUse: boolean;
  /** Any one of these will do. */
  oneOf?: string[];
}

function secretsIn(value: unknown): string[] {
  if (typeof value !== 'object' || value === null) return [];
  return 'secret' in value && typeof value.secret === 'string'
    ? [value.secret]
    : Object.values(value).flatMap(secretsIn);
}

function triggerSecrets({ bundle: { agent } }: Release, inUse: boolean): Named[] {
  const by = `the trigger of ${agent.name}`;
  if (agent.trigger.type === 'chat') {
    const { telegram, whatsapp } = agent.trigger.channels ?? {};
    const names = [
      telegram?.botToken,
      telegram?.secretToken,
      whatsapp?.accessToken,
      whatsapp?.appSecret,
      whatsapp?.verifyToken,
    ];
    return names.flatMap((secret) => (secret ? { secret, by, inUse } : []));
  }
  if (agent.trigger.type !== 'webhook') return secretsIn(agent.trigger).map((secret) => ({ secret, by, inUse }));
  const oneOf = secretNamesOf(agent.trigger.verify);
  return oneOf.map((secret) => ({ secret, by, inUse, oneOf }));
}

function connectionSecrets(config: Config, current: Release[]): Named[] {
  const { connections = {}, defaultModel, approvals } = config;
  const bundles = current.map(({ bundle }) => bundle);
  const used = [defaultModel?.credentialId, approvals?.slack, ...connectionsNamedIn(config, bundles)];
  return Object.entries(connections).flatMap(([name, connection]) => {
    const inUse = used.includes(name);
    return secretsIn(connection).map((secret) => ({ secret, by: `the connection ${name}`, inUse }));
  });
}

/** `current` are those that triggers start. Each secret comes once, as in use if anything uses it. */
export function namedSecrets(config: Config, current: Release[], all: Release[]): Named[] {
  const named = [
    ...connectionSecrets(config, current),
    ...current.flatMap((release) => triggerSecrets(release, true)),
    ...all.flatMap((release) => triggerSecrets(release, false)),
  ].sort((one, other) => Number(one.inUse) - Number(other.inUse));
  return [...new Map(named.map((entry) => [entry.secret, entry])).values()];
}

export async function storedSecrets(client: Client): Promise<string[]> {
  return (await client.listAll<SecretView>('/v1/secrets')).items.map(({ name }) => name);
}

export function judgeSecrets(named: Named[], present: string[], remedy: (secret: string) => string): Verdict[] {
  const missing = named.filter(({ secret }) => !present.includes(secret));
  if (missing.length === 0) return [ok('None is missing.')];
  return missing.map(({ secret, by, inUse, oneOf }) =>
    inUse && !oneOf?.some((other) => present.includes(other))
      ? problem(`${secret} is not set, and ${by} needs it. ${remedy(secret)}`)
      : warning(`${secret} is not set. Nothing needs it now, but ${by} names it. ${remedy(secret)}`),
  );
}
