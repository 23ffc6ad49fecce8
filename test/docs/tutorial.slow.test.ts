import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, mkdtemp, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { until } from '../support/cli.ts';

/** In what the page shows as output, `…` stands for anything. */
const patternOf = (line) => new RegExp(line.replace(/[.*+?^${}()|[\]\\]/g, '\\$&').replaceAll('…', '.*'));

/** A shell in an empty clone, with the built command where `npm link` would put it. */
async function openTerminal() {
  const home = await mkdtemp(join(tmpdir(), 'stepwell-tutorial-'));
  const [bin, clone, lastFolder] = ['bin', 'clone', 'last-folder'].map((name) => join(home, name));
  const shells = [];
  onTestFinished(async () => {
    for (const { child } of shells) child.kill();
    await Promise.all(shells.map(({ closed }) => closed));
    await rm(home, { recursive: true, force: true });
  });
  await Promise.all([mkdir(bin), mkdir(clone), writeFile(lastFolder, clone)]);
  await symlink(resolve(JSON.parse(await readFile('package.json', 'utf8')).bin.stepwell), join(bin, 'stepwell'));
  const env = { ...process.env, NO_COLOR: '1', PATH: bin + delimiter + process.env.PATH };
  const folder = () => readFile(lastFolder, 'utf8');
  const start = async (commands) => {
    const script = `trap 'printf %s "$PWD" > "$0"' EXIT\n${commands}`;
    const child = spawn('sh', ['-ec', script, lastFolder], { cwd: await folder(), env });
    const shell = { child, closed: once(child, 'close'), output: '' };
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding('utf8').on('data', (text) => (shell.output += text));
    }
    shells.push(shell);
    return shell;
  };
  return { folder, start };
}

test('the tutorial works as printed', async () => {
  const page = await readFile('docs/tutorial.md', 'utf8');
  const [install, ...blocks] = page.matchAll(/^```(\w+)\n([\s\S]*?)^```/gm);
  // `npm run test:slow` has just done the first, and the second would change the machine's own Node.
  expect(install[2]).toBe('npm run setup\nnpm link --ignore-scripts\n');
  const terminal = await openTerminal();
  let last;
  for (const [, language, text] of blocks) {
    if (language === 'yaml') {
      await writeFile(join(await terminal.folder(), /^# (.+)/.exec(text)[1]), text);
    } else if (language === 'text') {
      for (const line of text.trim().split('\n')) expect(last.output).toMatch(patternOf(line));
    } else if (text.startsWith('stepwell dev')) {
      last = await terminal.start(`exec ${text}`);
      const address = await until("the console's address", async () => /Console: (\S+)\n/.exec(last.output)?.[1]);
      expect((await fetch(address)).headers.get('content-type')).toMatch(/^text\/html/);
    } else {
      last = await terminal.start(text);
      const [code] = await last.closed;
      expect(code, text + last.output).toBe(Number(/# exits with (\d)\n$/.exec(text)?.[1] ?? 0));
    }
  }
  expect(last.output).toMatch(/^hello +1 .*template\.json$/m);
});
