import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { measureCase } from '../../cli/cost/measure.ts';
import { priceOf } from '../../cli/cost/prices.ts';
import { chooseCases } from '../../cli/testing/choose-cases.ts';
import { packageRoot } from '../../shared/platform/package-root.ts';
import { loadProject } from '../../shared/releases/project.ts';
import { writeProject } from './host.ts';
import { durableFunction, jobOf, plainMachine } from './rivals.ts';

const ITEMS = 1000;
const TURNS = 25;
const RECORD = { id: 'inv_20417', vendor: 'Paper Ltd', cents: 135_000, currency: 'EUR', status: 'open' };

const CONFIG = {
  connections: { erp: { type: 'http', baseUrl: 'http://127.0.0.1:1' }, model: { type: 'scripted', replies: ['-'] } },
  defaultModel: { credentialId: 'model' },
};

function forEachOf(method) {
  const call = { type: 'http', credentialId: 'erp', method, url: '/bills/{{ item }}' };
  const all = { type: 'forEach', items: '{{ trigger.input }}', start: 'call', nodes: { call } };
  return { agent: { nodes: { all } }, input: [...Array(ITEMS).keys()], tools: [{ node: 'call', result: RECORD }] };
}

function agentOfTurns() {
  const settings = { goal: 'Check the open bills.', userPromptTemplate: 'Go.', allowedTools: ['erp.api_call'] };
  const next = { completed: 'end', stopped: 'end' };
  const work = { type: 'agent', ...settings, includeWorkspaceTools: false, maxSteps: TURNS, next };
  const ask = (_, at) => ({ calls: [{ tool: 'erp.api_call', args: { url: `/bills/${at}` } }] });
  return {
    agent: { nodes: { work, end: { type: 'end' } } },
    replies: [...Array.from({ length: TURNS - 1 }, ask), 'All are in order.'],
    tools: [{ tool: 'erp.api_call', result: RECORD }],
    expect: { path: ['work:completed', 'end'] },
  };
}

async function measure(chosen) {
  const jobs = [];
  const { differences, quantities } = await measureCase(chosen, async ({ host }, runs) => {
    for (const run of runs) jobs.push(await jobOf(host.backend, run));
  });
  assert.deepEqual(differences, []);
  const job = Object.fromEntries(Object.keys(jobs[0]).map((key) => [key, jobs.reduce((n, one) => n + one[key], 0)]));
  const waiting = priceOf({ waitingGbSeconds: quantities.waitingGbSeconds });
  return { job, quantities, waiting, own: priceOf(quantities) - waiting };
}

async function measureJob({ agent, ...testCase }) {
  const { dir, remove } = writeProject({ job: agent }, CONFIG);
  try {
    mkdirSync(join(dir, 'tests'));
    writeFileSync(
      join(dir, 'tests', 'job.yaml'),
      JSON.stringify({ agent: 'job', expect: { status: 'completed' }, ...testCase }),
    );
    const [chosen] = await chooseCases(await loadProject(dir), {});
    return await measure(chosen);
  } finally {
    remove();
  }
}

const aThousand = (usd) => `$${(1000 * usd).toFixed(3)}`;

function compare(name, { job, quantities, own, waiting }, rivals) {
  const { transitions, readUnits, writeUnits } = quantities;
  const counts = `${transitions} transitions, ${readUnits} read and ${writeUnits} write units`;
  console.log(`| ${name}: 1,000 runs | ${aThousand(own)}, and ${aThousand(waiting)} of waiting; a run has ${counts} |`);
  for (const [rival, model, options, target] of rivals) {
    const theirs = model(job, quantities, options);
    const [ratio, withWaiting] = [own / theirs, (own + waiting) / (theirs + waiting)];
    const verdict = target ? `, target ${target} ${ratio <= target ? 'met' : 'MISSED'}` : '';
    const figures = `${ratio.toFixed(2)} of ${aThousand(theirs)}${verdict}; ${withWaiting.toFixed(2)} with waiting`;
    console.log(`| … against ${rival} | ${figures} |`);
  }
}

export async function bill() {
  const durable = ['a durable function', durableFunction, {}, 0.5];
  const plain = ['a plain machine', plainMachine, {}, 0.2];
  const flat = ['a durable function with a flat map', durableFunction, { flat: true }];
  const bare = ['a machine with one state a turn', plainMachine, { bare: true }];
  compare('For-each of 1,000 reads', await measureJob(forEachOf('GET')), [durable, flat, plain]);
  compare('For-each of 1,000 writes', await measureJob(forEachOf('POST')), [durable, flat, plain]);
  compare('Agent of 25 turns', await measureJob(agentOfTurns()), [durable, plain, bare]);
  const examples = join(packageRoot(), 'examples');
  for (const name of readdirSync(examples).filter((each) => existsSync(join(examples, each, 'stepwell.yaml')))) {
    for (const chosen of await chooseCases(await loadProject(join(examples, name)), {})) {
      compare(`${name}, "${chosen.testCase.name}"`, await measure(chosen), [['a plain machine', plainMachine, {}, 1]]);
    }
  }
}
