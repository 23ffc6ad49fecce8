// Writes the fixture of today's formats: npx tsx test/formats/make-fixture.ts
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import PostalMime from 'postal-mime';
import { dataFolder, mailFolder } from '../../cli/data-folder.ts';
import { until } from '../../examples/demo/stepwell.ts';
import { compile, machineName, plainFunctionNames } from '../../shared/compiler/compile.ts';
import { actionOf } from '../../shared/platform/aws/dynamo-items.ts';
import { load } from '../../shared/platform/local/engine/executions.ts';
import { VirtualClock } from '../../shared/platform/local/virtual-clock.ts';
import { loadProject } from '../../shared/releases/project.ts';
import { releaseAgent } from '../../shared/releases/release-files.ts';
import { executionOf, findRun } from '../../shared/runs/run.ts';
import { startDestination } from '../support/destination.ts';
import { CURRENT, FIXTURES } from './fixtures.ts';
import { ERP_TOKEN, hostAt, inDatabase, isEngines, itemsIn, writeSettings } from './host.ts';
import { AGENTS, answerPayment, INPUTS, paymentsAt } from './runs.ts';

const AT = Date.parse('2027-01-01T09:00:00Z');

/** Gives the machine of each release, by name. */
async function releaseAgents(dir) {
  mkdirSync(join(dir, 'agents'));
  const machines = {};
  for (const [name, nodes] of Object.entries(AGENTS)) {
    const agent = { name, trigger: { type: 'manual', next: Object.keys(nodes)[0] }, nodes };
    writeFileSync(join(dir, 'agents', `${name}.json`), JSON.stringify(agent));
    const { release } = await releaseAgent(await loadProject(dir), name);
    machines[machineName(release)] = compile(release.bundle.agent, plainFunctionNames);
  }
  return machines;
}

async function mailedLink(dir, runId) {
  const folder = mailFolder(dataFolder(dir));
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith('.eml')) : [];
  const mails = await Promise.all(names.map((name) => PostalMime.parse(readFileSync(join(folder, name)))));
  return mails.find(({ text }) => text.includes(runId))?.text.match(/\/approve\/[\w-]+/)[0];
}

/** Leaves a run of each agent waiting. A parked execution's Task is the one that it sends when it wakes. */
async function leaveWaiting(dir) {
  const host = await hostAt(dir, new VirtualClock(AT));
  await host.load();
  await host.admin('PUT', '/v1/secrets/ERP_TOKEN', { value: ERP_TOKEN });
  const runs = {};
  const parked = [];
  for (const agent of Object.keys(AGENTS)) {
    const { id } = await host.admin('POST', `/v1/agents/${agent}/runs`, { input: INPUTS[agent] ?? {} });
    const run = await host.settled(id);
    if (run.status !== 'waiting') throw new Error(`${agent} did not wait: ${run.error?.message}`);
    await host.engine.idle();
    const execution = executionOf((await findRun(host.backend, { organization: 'acme', id })).value);
    const { state, stateInput } = (await load(host.backend.table, execution)).progress;
    runs[agent] = id;
    parked.push({ execution, payload: { task: state.replace(/ waits$/, ''), position: stateInput } });
  }
  const link = await until('the mail', () => mailedLink(dir, runs.approval));
  await host.close();
  return { runs, link, parked };
}

async function makeFixture(target, dir, erp) {
  writeSettings(dir, erp.url);
  const machines = await releaseAgents(dir);
  const { runs, link, parked } = await leaveWaiting(dir);
  inDatabase(dir, (db) => db.exec('PRAGMA wal_checkpoint(TRUNCATE)'));
  const records = itemsIn(dir).filter((item) => !isEngines(item));
  const save = (name, value) => writeFileSync(join(target, name), `${JSON.stringify(value, null, 1)}\n`);
  for (const name of ['stepwell.db', 'secrets.key', 'blobs']) {
    cpSync(join(dataFolder(dir), name), join(target, 'data', name), { recursive: true });
  }
  cpSync(join(dir, 'releases'), join(target, 'releases'), { recursive: true });
  save(
    'items.json',
    records.map((item) => actionOf('', { put: item }).Put.Item),
  );
  save('tasks.json', { machines, parked });
  save('runs.json', { at: AT, runs, link, sent: paymentsAt(erp) });
}

const target = join(FIXTURES, CURRENT);
if (existsSync(target)) {
  console.error(`${target} exists, and a fixture never changes. Raise a format's version first: see docs/formats.md.`);
  process.exit(1);
}
const dir = mkdtempSync(join(tmpdir(), 'stepwell-fixture-'));
const erp = await startDestination();
erp.answer('/payments', answerPayment);
try {
  await makeFixture(target, dir, erp);
  console.log(`Wrote ${target}. Commit it.`);
} finally {
  erp.close();
  rmSync(dir, { recursive: true, force: true });
}
