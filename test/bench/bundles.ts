import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { lambda } from '../../infra/build/bundles.ts';
import { figure, median, printRow } from './measure.ts';

const ROUNDS = 7;
const NODE_24 = '.cache/node24/bin/node';

const BASELINE = `export { DynamoDBClient } from '@aws-sdk/client-dynamodb'; export { SFNClient } from '@aws-sdk/client-sfn';`;

/** A library's chunk takes the name of its entry's folder. */
const PRICE_LIST = 'dist';

/** The modules that a typical first invocation imports lazily, and whether it needs Node's own lazy `Request`. */
const FIRST_USE = {
  ingress: { job: 'a signed webhook', modules: ['kms-keys', 'step-functions-engine'] },
  flow: { job: "a run's last step", modules: ['event-bridge-events'] },
  ai: { job: 'an OpenAI turn', modules: ['converse', 'kms-keys', 'openai', PRICE_LIST], request: true },
  code: { job: 'a script', modules: ['call', 'code-execution', 'lambda-sandbox'] },
  connector: { job: 'an HTTP call with a secret', modules: ['call', 'api-call', 'kms-keys', 'exchange'] },
};

const ENVIRONMENT = {
  ...Object.fromEntries(['TABLE', 'BUCKET', 'KEY', 'BUS', 'SANDBOX'].map((name) => [`STEPWELL_${name}`, 'bench'])),
  STEPWELL_MACHINE_ARN_PREFIX: 'arn:aws:states:us-east-1:123456789012:stateMachine:bench-',
  STEPWELL_PUBLIC_URL: 'http://127.0.0.1',
  POWERTOOLS_SERVICE_NAME: 'bench',
};

const PROBE = `const [request, entry, ...chunks] = process.argv.slice(1);
  const began = performance.now();
  await import(entry);
  const load = performance.now() - began;
  if (request === 'true') new Request('http://127.0.0.1');
  for (const chunk of chunks) await import(chunk);
  console.log(JSON.stringify({ load, firstUse: performance.now() - began }));`;

function chunkOf(folder, module) {
  const found = readdirSync(folder).filter((file) => file.replace(/-\w+\.mjs$/, '') === module);
  assert.equal(found.length, 1, `${folder} should have one chunk named ${module}`);
  return found[0];
}

function probe(node, folder, { modules = [], request = false } = {}) {
  const files = ['index.mjs', ...modules.map((module) => chunkOf(folder, module))];
  const urls = files.map((file) => pathToFileURL(resolve(folder, file)).href);
  const args = ['--input-type=module', '--eval', PROBE, String(request), ...urls];
  return JSON.parse(execFileSync(node, args, { env: { ...process.env, ...ENVIRONMENT }, encoding: 'utf8' }));
}

async function buildBaseline(folder) {
  writeFileSync(join(folder, 'clients.ts'), BASELINE);
  for (const [path, contents] of await lambda(resolve(folder, 'clients.ts'))) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), contents);
  }
}

/** Each load is in a fresh process, and the bundles take turns, so that a busy moment slows them alike. */
export async function bundles() {
  const node = existsSync(NODE_24) ? NODE_24 : process.execPath;
  const version = execFileSync(node, ['--version'], { encoding: 'utf8' }).trim();
  // Inside the project, where the clients can be resolved.
  const baseline = mkdtempSync(join('.cache', 'baseline-'));
  try {
    await buildBaseline(baseline);
    const rounds = Array.from({ length: ROUNDS }, () => ({
      baseline: probe(node, baseline),
      ...Object.fromEntries(
        Object.entries(FIRST_USE).map(([name, use]) => [name, probe(node, join('dist', 'functions', name), use)]),
      ),
    }));
    const time = (name, part) => median(rounds.map((round) => round[name][part]));
    const base = time('baseline', 'load');
    const cell = (ms) => `${figure(ms)} ms, ${(ms / base).toFixed(2)} times`;
    printRow([`Loading only the DynamoDB and Step Functions clients, Node ${version}`, `${figure(base)} ms`]);
    for (const [name, { job }] of Object.entries(FIRST_USE)) {
      printRow([`Loading \`${name}\``, cell(time(name, 'load'))]);
      printRow([`Loading \`${name}\` and what ${job} needs`, cell(time(name, 'firstUse'))]);
    }
  } finally {
    rmSync(baseline, { recursive: true });
  }
}
