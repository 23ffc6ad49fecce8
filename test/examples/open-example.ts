import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { embeddedHost } from '../support/embedded.ts';
import { startModelServer } from '../support/model-server.ts';
import { DANA, openStage, VIC } from '../support/stage.ts';
import { startNetSuite } from '../vendors/netsuite/server.ts';

export function filesOfExample(name) {
  const dir = join('examples', name);
  const paths = readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(dir, join(entry.parentPath, entry.name)))
    .filter((path) => !path.startsWith('.'));
  return Object.fromEntries(paths.map((path) => [path, readFileSync(join(dir, path), 'utf8')]));
}

/** The example's own files, released on the embedded host, with each connection pointed at a server on loopback. */
export async function openExample(name, { model: reply, connections, secrets, files }) {
  const { 'stepwell.yaml': settings, ...own } = filesOfExample(name);
  const config = parse(settings);
  const model = await startModelServer('openai', [reply]);
  onTestFinished(model.close);
  const stage = await openStage(embeddedHost(), {
    config: {
      ...config,
      members: [...config.members, { email: DANA, role: 'owner' }, { email: VIC, role: 'viewer' }],
      connections: { openai: model.connection, ...connections },
    },
    secrets: { MODEL_KEY: model.apiKey, ...secrets },
    files: { ...own, ...files },
  });
  onTestFinished(stage.close);
  return stage;
}

/** NetSuite, where `rowsOf(query)` answers SuiteQL. `asErp` goes to `openExample`. */
export async function startBooks(rowsOf) {
  const server = await startNetSuite();
  onTestFinished(server.close);
  server.state.rowsOf = rowsOf;
  return { server, asErp: { connections: { erp: server.setup.connection }, secrets: server.setup.secrets } };
}
