import { readdirSync, rmSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { SIGNALS } from '../../shared/compiler/position.ts';
import { itemOf } from '../../shared/platform/aws/dynamo-items.ts';
import { handleTask } from '../../shared/worker/task.ts';
import { CURRENT, FIXTURES } from './fixtures.ts';
import { databaseOf, ERP_TOKEN } from './host.ts';
import { openFixture } from './open-fixture.ts';
import { INPUTS, LONG_ID, paymentsAt, SCAN } from './runs.ts';

const OUTPUTS = {
  approval: { id: LONG_ID, scan: SCAN },
  loop: ['loop-small', 'loop-large'],
  unknown: 'found-by-hand',
  timer: 'timer-before',
};
const PAYMENTS = [
  ...['approval-after', 'approval-before', 'loop-large', 'loop-small'],
  ...['timer-after', 'timer-before', 'unknown-after', 'unknown-lost'],
];

/** Gives each waiting run what it waits for. `sent` is what had reached the ERP before. */
async function expectToFinish(host, { runs, link, sent, clock, erp }) {
  const waitOf = async (agent, kind, path) => {
    const run = await host.settled(runs[agent]);
    expect(run).toMatchObject({ status: 'waiting', waits: [{ kind, path }] });
    return run.waits[0].id;
  };
  const expectOutput = async (agent) => {
    const { status, output, error } = await host.settled(runs[agent], (run) => run.endedAt);
    expect({ status, output, error }).toEqual({ status: 'completed', output: OUTPUTS[agent], error: null });
  };
  const review = await waitOf('approval', 'approval', 'review');
  const inLoop = await waitOf('loop', 'approval', 'bills[1].review');
  const inDoubt = await waitOf('unknown', 'unknown_write', 'pay');
  expect((await host.settled(runs.timer)).status).toBe('waiting');
  expect([...sent, ...paymentsAt(erp)]).toHaveLength(4);

  if (link) await host.app.request(link, { method: 'POST', body: new URLSearchParams({ decision: 'approve' }) });
  else await host.api('POST', `/v1/waits/${review}/approve`, {});
  await host.api('POST', `/v1/waits/${inLoop}/approve`, {});
  await host.api('POST', `/v1/waits/${inDoubt}/resolve`, { decision: 'happened', result: { id: OUTPUTS.unknown } });
  for (const agent of ['approval', 'loop', 'unknown']) await expectOutput(agent);
  await host.engine.idle();
  clock.advance(86_400_000);
  await expectOutput('timer');

  expect([...sent, ...paymentsAt(erp)].sort()).toEqual(PAYMENTS);
  for (const { headers } of erp.received('/payments')) expect(headers.authorization).toBe(ERP_TOKEN);
  expect(host.logged).toEqual([]);
}

async function openEmpty({ dir, open }) {
  rmSync(databaseOf(dir));
  return open();
}

/** As on AWS: the records, with nothing of the embedded engine's. */
async function openFromItems(fixture) {
  const host = await openEmpty(fixture);
  for (const item of fixture.items) await host.backend.table.write([{ put: itemOf(item) }]);
  return host;
}

/** A machine cannot be started in the middle, so each execution goes on in a copy that jumps to its Task. */
async function carryOnExecutions(host, { machines, parked }) {
  for (const { execution, payload } of parked) {
    const machine = machines[execution.machine];
    const jump = {
      Type: 'Choice',
      Choices: [{ Condition: '{% true %}', Next: payload.task }],
      Default: machine.StartAt,
    };
    await host.engine.define(execution.machine, { ...machine, StartAt: 'jump', States: { ...machine.States, jump } });
    await host.engine.start(execution, payload.position);
  }
  await host.engine.idle();
}

it('has a fixture of the current formats', () => {
  expect(readdirSync(FIXTURES), 'Run `npx tsx test/formats/make-fixture.ts`').toContain(CURRENT);
});

describe.each(readdirSync(FIXTURES).filter((name) => !name.startsWith('.')))('%s', (name) => {
  it('finishes the runs in its database', async () => {
    const fixture = await openFixture(name);
    const host = await fixture.open();
    await host.load();
    await expectToFinish(host, fixture);
  });

  it('finishes the runs in its table items, on its machines', async () => {
    const fixture = await openFixture(name);
    const host = await openFromItems(fixture);
    await carryOnExecutions(host, fixture);
    await host.load();
    await expectToFinish(host, fixture);
  });

  it('takes a copy of each of its Tasks, and sends nothing twice', async () => {
    const fixture = await openFixture(name);
    const host = await fixture.open();
    await host.load();
    const worker = { backend: host.backend, deadline: Infinity };
    for (const { payload } of fixture.parked) {
      await expect(handleTask(worker, payload)).rejects.toMatchObject({ name: SIGNALS.wait });
    }
    await expectToFinish(host, fixture);
    for (const { payload } of fixture.parked) expect(await handleTask(worker, payload)).toMatchObject({ next: '' });
    expect(paymentsAt(fixture.erp)).toHaveLength(4);
  });

  it('runs its release files from the start', async () => {
    const fixture = await openFixture(name);
    const host = await openEmpty(fixture);
    await host.load();
    await host.admin('PUT', '/v1/secrets/ERP_TOKEN', { value: ERP_TOKEN });
    const runs = {};
    for (const agent of Object.keys(OUTPUTS)) {
      runs[agent] = (await host.admin('POST', `/v1/agents/${agent}/runs`, { input: INPUTS[agent] ?? {} })).id;
    }
    await expectToFinish(host, { ...fixture, runs, link: undefined, sent: [] });
  });
});
