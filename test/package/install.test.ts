import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cp, mkdir, mkdtemp, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { until } from '../../examples/demo/stepwell.ts';

const checkout = resolve(import.meta.dirname, '../..');
const STALE = 'dist/cli/chunks/stale-AAAAAAAA.js';
// A user's shell has nothing of what `npm run` and vitest set, least of all the checkout's programs on its path.
const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(npm_(?!config)|NODE_ENV$|NODE_PATH$)/.test(name)),
  ),
  npm_config_local_prefix: undefined,
  PATH: process.env.PATH.split(':')
    .filter((folder) => !folder.endsWith('node_modules/.bin'))
    .join(':'),
};

async function execute(cwd: string, program: string, ...args: string[]): Promise<string> {
  const { stdout } = await promisify(execFile)(program, args, { cwd, env }).catch((error) => {
    throw new Error(`${error.message}${error.stdout}`);
  });
  return stdout;
}

const SOURCES = {
  async 'npm pack'(scratch: string) {
    await mkdir(dirname(join(checkout, STALE)), { recursive: true });
    await writeFile(join(checkout, STALE), '');
    const packed = await execute(checkout, 'npm', 'pack', '--silent', '--pack-destination', scratch);
    return join(scratch, packed.trim().split('\n').at(-1));
  },
  // This is the committed HEAD, without what has changed since.
  'a git URL': async () =>
    `git+${pathToFileURL(checkout)}#${(await execute(checkout, 'git', 'rev-parse', 'HEAD')).trim()}`,
};

describe.each(Object.keys(SOURCES))('an install from %s', (source) => {
  let scratch;
  let dir;
  const bin = () => join(dir, 'node_modules/.bin/stepwell');
  const stepwell = (...args) => execute(dir, bin(), ...args);
  const json = async (...args) => JSON.parse(await stepwell(...args, '--json'));
  const node = (...args) => execute(dir, process.execPath, ...args);

  beforeAll(async () => {
    scratch = await mkdtemp(join(tmpdir(), 'stepwell-package-'));
    dir = join(scratch, 'my agents');
    await mkdir(dir);
    await writeFile(join(dir, 'package.json'), '{ "private": true }');
    await execute(dir, 'npm', 'install', '--prefer-offline', '--no-audit', '--no-fund', await SOURCES[source](scratch));
    await stepwell('init');
    // It checks the package's own declarations too, so each library that they name must have been installed.
    await cp(join(import.meta.dirname, 'user'), dir, { recursive: true });
    await execute(dir, join(checkout, 'node_modules/.bin/tsc'), '--typeRoots', join(checkout, 'node_modules/@types'));
  });
  afterAll(() => rm(scratch, { recursive: true, force: true }));

  it('holds no stale chunk', async () => {
    await expect(readFile(join(dir, 'node_modules/stepwell', STALE))).rejects.toThrow('ENOENT');
  });

  it('runs the first project', async () => {
    expect(await json('run', 'hello', '--input', 'input.json')).toMatchObject({ output: { words: 6 } });
  });

  it('starts from a template, whose cases pass', async () => {
    await stepwell('init', '../invoices', '--template', 'pay-invoice');
    expect(await stepwell('test', '--project', '../invoices')).toContain('passed');
  });

  it('runs a Python step, in an agent that was written in TypeScript', async () => {
    await node('agents.mjs');
    expect(await json('run', 'doubles')).toMatchObject({ status: 'completed', output: { doubled: [42] } });
  });

  it('serves the console, and answers the typed client', async () => {
    const dev = spawn(bin(), ['dev', '--port', '0'], { cwd: dir, env, stdio: ['ignore', 'pipe', 'inherit'] });
    const closed = once(dev, 'close');
    onTestFinished(async () => {
      dev.kill();
      await closed;
    });
    let printed = '';
    dev.stdout.on('data', (chunk) => {
      printed += chunk;
    });
    const url = await until('dev to start', () => /(http:\/\/127\.0\.0\.1:\d+)\s/.exec(printed)?.[1]);
    const signIn = await until("the console's address", () => /(http:\S+\/console\/\S+)\s/.exec(printed)?.[1]);
    const { headers } = await fetch(signIn, { redirect: 'manual' });
    const cookie = headers.get('set-cookie').split(';')[0];
    const page = await (await fetch(new URL(headers.get('location'), url), { headers: { cookie } })).text();
    const script = await fetch(url + /<script[^>]* src="([^"]+)"/.exec(page)[1]);
    expect([script.status, script.headers.get('content-type')]).toEqual([200, expect.stringContaining('javascript')]);
    expect((await script.text()).length).toBeGreaterThan(1000);
    const key = (await stepwell('keys', 'create', '--member', 'you@example.com')).trim();
    expect(JSON.parse(await node('client.mjs', url, key))).toMatchObject({ words: 2 });
  });

  it("releases, and synthesizes by the command and in a user's own app", async () => {
    await stepwell('release', 'hello');
    expect((await json('synth')).machines).toMatchObject([
      { agent: 'hello', version: 1, template: expect.any(String) },
    ]);
    await node('app.mjs');
    const names = (await readdir(join(dir, 'own.out'))).filter((name) => name.endsWith('.template.json'));
    const templates = await Promise.all(names.map((name) => readFile(join(dir, 'own.out', name), 'utf8')));
    expect(templates.join()).toContain('AWS::StepFunctions::StateMachine');
  });

  it('says what to install where CDK is missing', async () => {
    await expect(stepwell('deploy', '--stage', 'prod')).rejects.toThrow('npm install --save-dev aws-cdk ');
    await rename(join(dir, 'node_modules/aws-cdk-lib'), join(scratch, 'removed'));
    await expect(stepwell('synth')).rejects.toThrow('npm install --save-dev aws-cdk-lib constructs');
  });
});
