import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { BIN } from '../../examples/demo/stepwell.ts';
import { answerWith, greeter } from '../support/building.ts';
import { makeProject, SETTINGS, until } from '../support/cli.ts';
import { MODEL_KEY, startModelServer } from '../support/model-server.ts';

const FILE = 'agents/greeter.yaml';
const DENY = 'writePolicy: { api_call: deny }\n';
const commented = (file) => `# Ours\n${file.replace('nodes:', '\nnodes: # all of them')}`;

async function projectWith(connection, files = {}, more = '') {
  const model = `connections:\n  brain: ${JSON.stringify(connection)}\n${more}defaultModel: { credentialId: brain, model: small }\n`;
  const project = await makeProject({ 'stepwell.yaml': SETTINGS + model, ...files });
  const listing = () => readdirSync(project.dir, { recursive: true }).filter((name) => !/^\.(stepwell|env)/.test(name));
  return { ...project, listing, read: () => readFileSync(join(project.dir, FILE), 'utf8') };
}

const scripted = (replies, files) => projectWith({ type: 'scripted', replies }, files);

async function served(protocol, replies, files = {}, more = '') {
  const server = await startModelServer(protocol, replies);
  onTestFinished(() => server.close());
  const connection = { ...server.connection, price: { input: 1000, output: 2000 } };
  return { server, project: await projectWith(connection, { '.env': `MODEL_KEY=${MODEL_KEY}\n`, ...files }, more) };
}

/** util-linux's `script` lends the command a terminal. */
function onTerminal({ dir }, args) {
  const env = { ...process.env, SHELL: '/bin/sh', NODE: process.execPath, BIN, DIR: dir };
  const child = spawn('script', ['-qec', `"$NODE" "$BIN" --project "$DIR" build ${args}`, '/dev/null'], { env });
  onTestFinished(() => void child.kill('SIGKILL'));
  let screen = '';
  child.stdout.on('data', (chunk) => {
    screen += chunk;
  });
  return {
    shows: (text) => until(text, () => screen.includes(text)),
    type: (line) => child.stdin.write(`${line}\n`),
    ended: once(child, 'close').then(([code]) => ({ code, screen })),
  };
}

test('repairs a first attempt, saves only with --yes, and the agent runs', async () => {
  const project = await scripted([answerWith(greeter({ next: 'gret' })), answerWith(greeter())]);
  const shown = await project.run(['build', 'Greet people']);
  expect(shown).toMatchObject({ code: 0, stderr: 'Writing…\nRepairing 1 fault, attempt 2 of 4…\n' });
  expect(shown.stdout).toMatch(/Line 4: There is no node "gret".*It greets.*2 attempts.*\+name: greeter.*Add --yes/s);
  expect(project.listing()).toEqual(['stepwell.yaml']);

  const { value } = await project.json(['build', 'Greet people', '--yes']);
  expect(value).toMatchObject({ outcome: 'changed', saved: true, file: FILE });
  expect(project.listing().sort()).toEqual(['agents', FILE, 'stepwell.yaml']);
  expect(project.read()).toBe(greeter());
  expect((await project.json(['run', 'greeter'])).value.output).toBe('Hello, you');
});

test('changes a draft through a running dev, keeping its comments and its policy', async () => {
  const replies = [greeter({ greeting: 'Hi' }), greeter({ greeting: 'Hi', more: DENY })].map((file) =>
    answerWith(file),
  );
  const files = {
    [FILE]: commented(greeter({ more: DENY })),
    'skills/tone/SKILL.md': 'Be brief.',
    'knowledge/handbook/a.txt': 'Refunds take a week.',
  };
  const erp = '  erp: { type: http, baseUrl: "https://erp.example.com", headers: { x-key: inline-value } }\n';
  const { server, project } = await served('anthropic', replies, files, erp);
  await project.dev();
  const { value } = await project.json(['build', 'Say Hi', '--agent', 'greeter', '--yes', '--model', 'large']);
  expect(project.read()).toBe(commented(greeter({ greeting: 'Hi', more: DENY })));
  expect(value.usage).toEqual({ model: 'large', inputTokens: 20, outputTokens: 10, usd: 0.04 });

  const [first, second] = server.requests;
  expect(first.prompt).toMatch(/# Ours.*Say Hi/s);
  expect(second.prompt).toContain('The write policy of api_call would go from deny to none');
  for (const told of [
    'erp (http)',
    'finance@example.com (operator)',
    'Skills: tone',
    'bases: handbook',
    'agent.greeter',
  ])
    expect(first.system).toContain(told);
  expect(first.system).toMatch(/^erp.api_call \(varies, requireApproval\).* url: string/m);
  expect(JSON.stringify(second.body)).not.toMatch(new RegExp(`${MODEL_KEY}|MODEL_KEY|inline-value`));
});

test('gives up on a model that insists on loosening, even with --yes', async () => {
  const before = greeter({ more: DENY });
  const project = await scripted([answerWith(greeter())], { [FILE]: before });
  const { code, value } = await project.json(['build', 'Drop the policy', '--agent', 'greeter', '--yes']);
  expect([code, value.outcome, value.draft, value.attempts.length]).toEqual([1, 'faulty', null, 4]);
  expect(project.read()).toBe(before);
});

test('lists what must be noticed above the difference', async () => {
  const open = greeter().replace('type: manual', 'type: webhook\n  verify: { scheme: none }');
  const project = await scripted([answerWith(open)], { [FILE]: greeter() });
  const { stdout } = await project.run(['build', 'Start it by webhook', '--agent', 'greeter']);
  expect(stdout).toMatch(
    /The webhook is not verified.*--- agents\/greeter.yaml.*- {2}type: manual\n\+ {2}type: webhook/s,
  );
});

test('names a new agent anew rather than replace one', async () => {
  const before = greeter({ greeting: 'Mine' });
  const replies = ['greeter', 'Greeter', '../other', 'welcomer'].map((name) => answerWith(greeter({ name })));
  const project = await scripted(replies, { [FILE]: before });
  expect((await project.json(['build', 'Greet', '--yes'])).value.file).toBe('agents/welcomer.yaml');
  expect(project.read()).toBe(before);
});

test.each([
  ['a question', 'Whom should it greet?', 3, 'question', /Whom/],
  ['a cut-off answer', { text: answerWith(greeter({ greeting: 'Hi' })), cutOff: true }, 1, 'cut_off', /cut off/],
  ['a refusal', { refusal: 'Not that.' }, 1, 'refused', /refused/],
  ['a busy model', { status: 429, retryAfter: 0 }, 1, 'failed', /gave no answer/],
  ['the same draft', answerWith(greeter()), 0, 'unchanged', /It greets/],
])('reports %s, and saves nothing', async (_name, reply, exit, outcome, words) => {
  const { project } = await served('openai', [reply], { [FILE]: commented(greeter()) });
  const { code, value } = await project.json(['build', 'Change it', '--agent', 'greeter', '--yes']);
  expect([code, value]).toMatchObject([exit, { outcome, reply: expect.stringMatching(words), saved: false }]);
  expect(project.read()).toBe(commented(greeter()));
});

test('never saves over a file that changed while the model wrote', async () => {
  const edited = greeter({ greeting: 'Mine' });
  const slowly = () => project.write({ [FILE]: edited }).then(() => answerWith(greeter({ greeting: 'Hi' })));
  const { project } = await served('openai-compatible', [slowly], { [FILE]: greeter() });
  const { code, stderr } = await project.run(['build', 'Say Hi', '--agent', 'greeter', '--yes']);
  expect([code, project.read()]).toEqual([2, edited]);
  expect(stderr).toContain('agents/greeter.yaml has changed');
});

test('says what is missing before it asks any model', async () => {
  const bare = await makeProject({ 'stepwell.yaml': SETTINGS });
  const keyless = await projectWith({ type: 'openai', baseUrl: 'http://127.0.0.1:9', apiKey: { secret: 'UNSET_KEY' } });
  const broken = await scripted(['?'], { [FILE]: 'name: [' });
  for (const [project, args, message] of [
    [bare, ['Greet'], /No model is set.*defaultModel/],
    [keyless, ['Greet'], /secrets set UNSET_KEY/],
    [broken, ['Greet', '--credential-id', 'brian'], /no model connection "brian".*brain/],
    [broken, ['Greet', '--agent', 'greeter'], /cannot be read.*by hand/],
    [broken, [' '], /Say what the agent should do/],
  ]) {
    expect(await project.run(['build', ...args])).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
  }
});

test.each([
  ['y', ['agents', FILE, 'stepwell.yaml']],
  ['', ['stepwell.yaml']],
])('on a terminal, passes on an answer and asks before saving: "%s"', async (answer, files) => {
  const { server, project } = await served('openai', ['Whom should it greet?', answerWith(greeter())]);
  const terminal = onTerminal(project, 'Greet');
  await terminal.shows('> ');
  terminal.type('Everyone');
  await terminal.shows('[y/N]');
  terminal.type(answer);
  expect(await terminal.ended).toEqual({ code: 0, screen: expect.stringContaining('+name: greeter') });
  expect(server.requests[1].prompt).toMatch(/Greet\nYou: Whom should it greet\?.*Everyone/s);
  expect(project.listing().sort()).toEqual(files);
});
