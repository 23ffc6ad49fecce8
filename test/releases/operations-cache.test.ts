import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { loadProject } from '../../shared/releases/project.ts';
import { operationsIn } from '../../shared/vendors/rest/resolve.ts';

vi.mock('../../shared/vendors/rest/resolve.ts', { spy: true });

let dir: string;
const save = (file, value) => writeFileSync(join(dir, file), JSON.stringify(value));
const describeAt = (path) =>
  save('api.json', { openapi: '3.0.3', paths: { [path]: { post: { operationId: 'find' } } } });

function connect(settings = {}) {
  const api = {
    type: 'openapi',
    document: 'api.json',
    baseUrl: 'http://127.0.0.1:1',
    operations: ['find'],
    ...settings,
  };
  save('stepwell.json', {
    organization: 'acme',
    members: [{ email: 'a@example.com', role: 'owner' }],
    connections: { api },
  });
}

const load = async () => (await loadProject(dir)).file.connections.api.resolved;

beforeEach(() => {
  dir = mkdtempSync(join(tmpdir(), 'stepwell-openapi-'));
  vi.clearAllMocks();
  describeAt('/one');
  connect();
});
afterEach(() => rmSync(dir, { recursive: true }));

test('the same description is parsed once', async () => {
  const first = await load();
  expect(await load()).toEqual(first);
  expect(operationsIn).toHaveBeenCalledTimes(1);
});

test('a change to the description or the connection shows at once', async () => {
  expect((await load()).find).toMatchObject({ path: '/one', access: 'write' });
  describeAt('/two');
  expect((await load()).find).toMatchObject({ path: '/two', access: 'write' });
  connect({ reads: ['find'] });
  expect((await load()).find).toMatchObject({ path: '/two', access: 'read' });
});

test('a fault is reported every time', async () => {
  connect({ operations: ['find', 'lose'] });
  await expect(load()).rejects.toThrow('no such operation');
  await expect(load()).rejects.toThrow('no such operation');
});

test('a damaged file, or a data folder that cannot be written, changes nothing', async () => {
  const first = await load();
  const folder = join(dir, '.stepwell', 'openapi');
  for (const file of readdirSync(folder)) writeFileSync(join(folder, file), '{"stamp":');
  expect(await load()).toEqual(first);
  rmSync(folder, { recursive: true });
  writeFileSync(folder, '');
  expect(await load()).toEqual(first);
});
