import { chmod, readdir, readFile, stat, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { makeProject, OWNER, SETTINGS, scriptFile } from '../support/cli.ts';

const agent = (name, node = 'type: end\n    output: one') =>
  `# Ours\nname: ${name}\ntrigger: { type: manual, next: first }\nnodes:\n  first:\n    ${node}\n`;
const WINDOWS = `\uFEFF${agent('hello').replaceAll('\n', '\r\n')}`;
const MAIN = 'export const main = () => 1;\n';
const HELLO = '/drafts/hello';

async function serve(files) {
  const project = await makeProject({ 'stepwell.yaml': SETTINGS, ...files });
  const dev = await project.dev();
  async function clientOf(...options) {
    const key = (await project.run(['keys', 'create', '--member', OWNER, ...options])).stdout.trim();
    return async (method, path, body?) => {
      const headers = { authorization: `Bearer ${key}`, prefer: 'wait=25' };
      const response = await fetch(`${dev.url}/v1${path}`, { method, headers, body: body && JSON.stringify(body) });
      return { ...(await response.json()), http: response.status };
    };
  }
  return { ...project, clientOf, api: await clientOf(), read: (file) => readFile(join(project.dir, file), 'utf8') };
}

test('a draft is read, saved, run, released and rolled back', async () => {
  const { api, dir, read, write, json } = await serve({ 'agents/hello.yml': WINDOWS, 'agents/broken.yaml': 'a: [' });
  const file = 'agents/hello.yml';
  await chmod(join(dir, file), 0o660);
  expect((await api('GET', '/drafts')).items).toEqual([
    { agent: 'broken', file: 'agents/broken.yaml', faults: 1 },
    { agent: 'hello', file, faults: 0 },
  ]);
  const opened = await api('GET', HELLO);
  expect(opened).toMatchObject({ file, text: WINDOWS, layout: {}, faults: [], served: true });
  expect(await api('POST', `${HELLO}/release`, { revision: opened.revision })).toMatchObject({ version: 1 });

  const [text, layout] = [WINDOWS.replace('one', 'two'), { first: { x: 10, y: -20 } }];
  const saved = await api('PUT', HELLO, { text, revision: opened.revision, layout });
  expect(saved).toMatchObject({ file, text, layout, served: true });
  expect(await read(file)).toBe(text);
  expect((await stat(join(dir, file))).mode & 0o777).toBe(0o660);
  expect((await readdir(join(dir, 'agents'))).sort()).toEqual(['.layout', 'broken.yaml', 'hello.yml']);
  expect((await api('POST', '/agents/hello/runs', { input: {} })).output).toBe('two');
  expect(await api('PUT', HELLO, { text, revision: opened.revision })).toEqual(saved);

  expect((await api('POST', `${HELLO}/release`, { revision: opened.revision })).http).toBe(409);
  const { hash, version } = await api('POST', `${HELLO}/release`, { revision: saved.revision });
  expect((await api('POST', '/agents/hello/rollback', { version: 1 })).http).toBe(200);
  expect((await api('POST', '/agents/hello/promote', { version })).http).toBe(200);
  expect((await json(['release', 'hello'])).value).toMatchObject({ version: 2, hash, created: false });
  expect((await api('GET', '/audit?kind=draft')).items).toMatchObject([{ by: OWNER, details: { file } }]);
  const releases = (await api('GET', '/audit?kind=release')).items.filter(({ action }) => action.endsWith('created'));
  expect(releases.map(({ by, details }) => [by, details.version])).toEqual([
    [OWNER, 2],
    [OWNER, 1],
  ]);

  await write({ [file]: agent('hello') });
  expect((await api('PUT', HELLO, { text: WINDOWS, revision: saved.revision })).http).toBe(409);
  expect((await api('PUT', HELLO, { text: WINDOWS, revision: null })).http).toBe(409);
  expect(await read(file)).toBe(agent('hello'));
  const { revision, served } = await api('GET', HELLO);
  expect(served).toBe(true);
  const racing = await Promise.all([1, 2, 3].map((n) => api('PUT', HELLO, { text: `${text}# ${n}`, revision })));
  expect(racing.map(({ http }) => http).sort()).toEqual([200, 409, 409]);
  expect(await read(file)).toBe(racing.find(({ http }) => http === 200).text);
}, 120_000);

test('faults are found in the project, and a draft that is not served says so', async () => {
  const skill = { 'skills/tone/SKILL.md': 'Be brief.' };
  const { api, write, read } = await serve({ 'agents/hello.yaml': agent('hello'), ...scriptFile('kid', ''), ...skill });
  const check = async (node) => (await api('POST', `${HELLO}/check`, { text: agent('hello', node) })).faults;
  expect(await check('{ type: skill, skill: tone }')).toEqual([]);
  expect(await check('{ type: delegate, agent: kid }')).toEqual([]);
  expect(await check('{ type: delegate, agent: kit }')).toMatchObject([
    { file: 'agents/hello.yaml', line: 6, path: ['nodes', 'first', 'agent'] },
  ]);
  expect(await read('agents/hello.yaml')).toBe(agent('hello'));
  expect(await api('GET', '/drafts-context')).toMatchObject({ skills: ['tone'], agents: ['hello', 'kid'] });

  const { revision } = await api('GET', HELLO);
  const faulty = await api('PUT', HELLO, { text: agent('hello', '{ type: code, file: lib/one.js }'), revision });
  expect(faulty).toMatchObject({ http: 200, served: false, faults: [{ path: ['nodes', 'first', 'file'] }] });
  const refused = await api('POST', `${HELLO}/release`, { revision: faulty.revision });
  expect(refused).toMatchObject({ http: 400, detail: expect.stringContaining('agents/hello.yaml:6') });
  const script = `${HELLO}/script?file=lib/one.js`;
  expect((await api('GET', script)).http).toBe(404);
  const made = await api('PUT', script, { text: MAIN, revision: null });
  expect(made).toMatchObject({ file: 'agents/lib/one.js', text: MAIN });
  expect(await api('GET', script)).toEqual(made);
  expect((await api('POST', '/agents/hello/runs', { input: {} })).output).toBe(1);

  await write({ 'stepwell.yaml': 'organization: [' });
  const unserved = await api('PUT', '/drafts/fresh', { text: agent('fresh'), revision: null });
  expect(unserved).toMatchObject({ file: 'agents/fresh.yaml', faults: [], served: false });
  expect(unserved.notServed).toContain('stepwell.yaml');
}, 120_000);

test("only an organization's own agents and scripts can be reached", async () => {
  const outside = await makeProject({ 'far.js': MAIN, 'far.yaml': 'far: true' });
  const settings = `${SETTINGS}organizations: [globex]\n`;
  const { api, clientOf, dir, read } = await serve({
    'stepwell.yaml': settings,
    '.env': 'TOKEN=kept',
    'agents/hello.yaml': agent('hello'),
    'top.js': MAIN,
    'globex/stepwell.yaml': SETTINGS.replace('acme', 'globex'),
    'globex/agents/theirs.yaml': agent('theirs'),
    'globex/agents/theirs.js': MAIN,
  });
  const links = {
    away: outside.dir,
    'env.js': '../.env',
    'loose.js': join(outside.dir, 'new.js'),
    'settings.yaml': '../stepwell.yaml',
    'far.yaml': join(outside.dir, 'far.yaml'),
  };
  for (const [name, target] of Object.entries(links)) await symlink(target, join(dir, 'agents', name));
  const scripts = ['../../new.js', join(outside.dir, 'far.js'), 'away/far.js', 'away/new.js', 'env.js', 'loose.js']
    .concat('../.env', '../stepwell.yaml', '../.stepwell/a.js', '../node_modules/a.js', '../globex/agents/theirs.js')
    .map((file) => `${HELLO}/script?file=${encodeURIComponent(file)}`);
  for (const path of [...scripts, '/drafts/..%2Fstepwell', '/drafts/settings', '/drafts/far']) {
    expect((await api('GET', path)).http, path).toBe(400);
    expect((await api('PUT', path, { text: MAIN, revision: null })).http, path).toBe(400);
  }
  expect((await readdir(outside.dir)).sort()).toEqual(['far.js', 'far.yaml']);
  expect([await read('.env'), await read('stepwell.yaml')]).toEqual(['TOKEN=kept', settings]);
  const { faults } = await api('POST', `${HELLO}/check`, { text: agent('hello', '{ type: code, file: .env }') });
  expect(faults).toMatchObject([{ message: expect.stringContaining('settings, secrets or data') }]);
  expect((await api('GET', `${HELLO}/script?file=top.js`)).file).toBe('top.js');
  expect((await api('PUT', '/drafts/Hello', { text: '', revision: null })).http).toBe(409);
  expect((await api('PUT', '/drafts/big', { text: 'é'.repeat(2 ** 19 + 1), revision: null })).http).toBe(413);

  const guest = await clientOf('--organization', 'globex');
  expect((await guest('GET', '/drafts')).items).toMatchObject([{ agent: 'theirs' }]);
  expect((await guest('GET', HELLO)).http).toBe(404);
  expect((await guest('GET', `${HELLO}/script?file=../../top.js`)).http).toBe(400);
  expect((await guest('PUT', HELLO, { text: agent('hello'), revision: null })).served).toBe(true);
  expect(await read('globex/agents/hello.yaml')).toBe(agent('hello'));
}, 120_000);
