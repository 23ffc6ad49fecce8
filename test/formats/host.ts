import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'libsql';
import { dataFolder } from '../../cli/data-folder.ts';
import { openHost } from '../../cli/embedded-host.ts';
import { until } from '../../examples/demo/stepwell.ts';
import { loadProject } from '../../shared/releases/project.ts';
import { readReleases } from '../../shared/releases/release-files.ts';
import { parseJson, stringifyJson } from '../../shared/values/json.ts';

export const OWNER = 'dana@example.com';
export const ERP_TOKEN = 'Bearer only-for-these-fixtures';

export const databaseOf = (dir) => join(dataFolder(dir), 'stepwell.db');
export const isEngines = ({ pk }) => pk.startsWith('~engine#');

/** No fixture holds this file, since the ERP has another port each time. */
export function writeSettings(dir, erpUrl) {
  const erp = { type: 'http', baseUrl: erpUrl, headers: { authorization: { secret: 'ERP_TOKEN' } } };
  const settings = { organization: 'acme', members: [{ email: OWNER, role: 'owner' }], connections: { erp } };
  writeFileSync(join(dir, 'stepwell.yaml'), JSON.stringify(settings));
}

export function inDatabase(dir, work) {
  const db = new Database(databaseOf(dir));
  try {
    return work(db);
  } finally {
    db.close();
  }
}

export const itemsIn = (dir) =>
  inDatabase(dir, (db) => db.prepare('SELECT * FROM items ORDER BY pk, sk').all()).map(
    ({ pk, sk, rev, body, expires_at }) => ({ pk, sk, rev, body, expiresAt: expires_at ?? undefined }),
  );

/** The embedded host of a folder. `load` takes up its settings and releases, and resumes its runs. */
export async function hostAt(dir, clock) {
  const logged = [];
  const log = { info() {}, count() {}, error: (message, fields) => logged.push({ message, ...fields }) };
  const host = await openHost({ dataDir: dataFolder(dir), publicUrl: 'http://127.0.0.1', clock, log });
  let key;

  async function send(method, path, body, headers, bindings) {
    const init = { method, headers: { 'content-type': 'application/json', ...headers } };
    const response = await host.app.request(path, { ...init, body: body && stringifyJson(body) }, bindings);
    const text = await response.text();
    if (!response.ok) throw new Error(`${response.status}: ${text}`);
    return parseJson(text);
  }
  const admin = (method, path, body) => send(method, path, body, {}, { caller: { organization: 'acme' } });

  async function api(method, path, body) {
    key ??= (await admin('POST', '/v1/keys', { member: OWNER })).key;
    return send(method, path, body, { authorization: `Bearer ${key}` });
  }

  return {
    ...host,
    ...{ logged, admin, api },
    load: async () => host.load({ ...(await loadProject(dir)), drafts: new Map() }, await readReleases(dir)),
    settled: (id, isWanted = (run) => run.status !== 'running') =>
      until(`the run ${id} to settle`, async () => {
        await host.engine.idle();
        const run = await admin('GET', `/v1/runs/${id}`);
        return isWanted(run) ? run : undefined;
      }),
  };
}
