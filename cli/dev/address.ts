import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { hasCode, writeDurably } from '../../shared/platform/local/files.ts';

/** How other commands reach a running `dev`. Whoever can read the token can read the whole data folder too. */
export interface DevAddress {
  url: string;
  token: string;
}

export const DEFAULT_PORT = 4700;
export const DEFAULT_SMTP_PORT = 2525;
export const TOKEN_HEADER = 'stepwell-dev-token';
export const AS_HEADER = 'stepwell-dev-as';
export const ORGANIZATION_HEADER = 'stepwell-dev-organization';
export const RELOAD_PATH = '/dev/reload';
export const CONSOLE_PATH = '/dev/console';

const addressFile = (dataDir: string): string => join(dataDir, 'dev.json');
const lastUrlFile = (dataDir: string): string => join(dataDir, 'last-url');

export const localUrl = (port: number): string => `http://127.0.0.1:${port}`;

function readIfThere(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8');
  } catch (error) {
    if (!hasCode(error, 'ENOENT')) throw error;
  }
}

export async function publishAddress(dataDir: string, address: DevAddress): Promise<void> {
  await writeDurably(lastUrlFile(dataDir), Buffer.from(address.url));
  await writeDurably(addressFile(dataDir), Buffer.from(JSON.stringify(address)));
}

export function withdrawAddress(dataDir: string): void {
  rmSync(addressFile(dataDir), { force: true });
}

export function readAddress(dataDir: string): DevAddress | undefined {
  const text = readIfThere(addressFile(dataDir));
  return text ? JSON.parse(text) : undefined;
}

/** Where `dev` is most likely to serve a link that is mailed while it is not running. */
export const likelyUrl = (dataDir: string): string => readIfThere(lastUrlFile(dataDir)) ?? localUrl(DEFAULT_PORT);
