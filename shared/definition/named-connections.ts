import { stringifyJson } from '../values/json.ts';
import type { Config } from './config.ts';
import type { Bundle } from './release.ts';

/** The connections that these name, as a `credentialId` or before an action. It reads their text, so it may give too many. */
export function connectionsNamedIn({ connections = {} }: Config, bundles: readonly Bundle[]): string[] {
  const text = stringifyJson(bundles);
  return Object.keys(connections).filter(
    (name) => text.includes(`"credentialId":"${name}"`) || text.includes(`"${name}.`),
  );
}
