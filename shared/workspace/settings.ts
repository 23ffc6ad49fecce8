import type { Config } from '../definition/config.ts';
import type { Key, Platform } from '../platform/ports.ts';
import { Refusal } from '../values/errors.ts';
import { revokeKeysOfFormerMembers } from './api-keys.ts';
import { forget, readRecent } from './recent.ts';
import { overwrite, read, update } from './records.ts';
import { writeWithMembers } from './roster.ts';
import { dropTokensOfFormerMembers } from './token-keys.ts';

const configKey = (organization: string): Key => ({ pk: `${organization}#settings`, sk: 'config' });

export async function saveConfig(platform: Platform, config: Config): Promise<void> {
  const key = configKey(config.organization);
  await writeWithMembers(platform, config, overwrite(key, config));
  forget(platform.table, key);
  await revokeKeysOfFormerMembers(platform, config);
  await dropTokensOfFormerMembers(platform, config);
}

/** Of an organization that is no longer served. The next `saveConfig` replaces it. */
type Removed = Config & { removed?: true };

export async function markRemoved({ table }: Platform, organization: string): Promise<void> {
  const key = configKey(organization);
  await update<Removed>(table, key, (config) => (!config || config.removed ? undefined : { ...config, removed: true }));
  forget(table, key);
}

export const removedNotice = (subject: string): string =>
  `${subject} is no longer served here. Listing its folder under \`organizations\` again undoes that.`;

export function refuseIfRemoved({ organization, removed }: Removed): void {
  if (removed) throw new Refusal('forbidden', removedNotice(organization));
}

function found(config: Config | undefined, organization: string): Config {
  if (!config) throw new Refusal('not_found', `There is no organization "${organization}".`);
  return config;
}

/** May be a few seconds old. */
export async function readConfig(platform: Platform, organization: string): Promise<Config> {
  return found(await readRecent<Config>(platform, configKey(organization)), organization);
}

/** For deciding who may do what. */
export async function readCurrentConfig({ table }: Platform, organization: string): Promise<Config> {
  return found((await read<Config>(table, configKey(organization)))?.value, organization);
}

export const retentionOf = ({ retention = '90d' }: Config): string => retention;
