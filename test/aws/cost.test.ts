import { paginateGetExecutionHistory, paginateListStateMachines, SFNClient } from '@aws-sdk/client-sfn';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { Meter } from '../../cli/cost/meter.ts';
import { embeddedHost, intercept } from '../support/embedded.ts';
import { eventually, LEE, openStage } from '../support/stage.ts';
import { motoHost } from './host/index.ts';

const script = (next) => ({ type: 'code', script: 'export const main = (given) => given;', next });
const end = { type: 'end' };
const choose = {
  type: 'decision',
  rules: [{ exit: 'high', value: '{{ trigger.input.amount }}', greaterThan: 5 }],
  next: { high: 'left', otherwise: 'right' },
};
const review = {
  type: 'approval',
  approvers: [LEE],
  description: 'Go on?',
  next: { approved: 'a', rejected: 'end', expired: 'end' },
};
const all = { type: 'forEach', items: '{{ trigger.input.items }}', concurrency: 1, start: 'a', nodes: { a: script() } };
const agents = {
  chain: { nodes: { a: script('b'), b: script('c'), c: script() } },
  branch: { nodes: { a: script('choose'), choose, left: script(), right: script() } },
  approval: { nodes: { review, a: script(), end } },
  loop: { nodes: { all } },
};
const INPUT = { amount: 9, items: [1, 2, 3], large: 'x'.repeat(10_000) };

const meter = new Meter();
let itemsWritten = 0;
let local;
let aws;

beforeAll(async () => {
  const write = (real, writes) => {
    itemsWritten += writes.length;
    return real();
  };
  const wrap = (platform) => meter.wrap({ ...platform, table: intercept(platform.table, { write }) });
  // Passive, since nothing sweeps on moto either.
  local = await openStage(embeddedHost({ wrap, passive: true }), { agents });
  aws = await openStage(motoHost(), { agents });
  await Promise.all([local, aws].map((stage) => stage.api('GET', '/v1/runs').then(() => stage.keyOf(LEE))));
});

afterAll(() => Promise.all([local?.close(), aws?.close()]));

async function finish(stage, agent) {
  const { id, waits } = await stage.run(agent, INPUT);
  if (waits.length > 0) await stage.decide(waits[0], 'approve', LEE);
  expect((await stage.ended(id)).status).toBe('completed');
  return id;
}

async function historyOf(agent, id) {
  const client = new SFNClient(aws.host.account.client);
  const machines = [];
  for await (const page of paginateListStateMachines({ client }, {})) machines.push(...page.stateMachines);
  const { stateMachineArn } = machines.find(({ name }) => name.includes(`-${agent}-`));
  const executionArn = `${stateMachineArn.replace(':stateMachine:', ':execution:')}:${id}-1`;
  return eventually(async () => {
    const types = [];
    for await (const { events } of paginateGetExecutionHistory({ client }, { executionArn }))
      types.push(...events.map(({ type }) => type));
    expect(types.at(-1)).toBe('ExecutionSucceeded');
    return types;
  });
}

const matching = (names, pattern) => names.filter((name) => pattern.test(name)).length;

it.each(Object.keys(agents))('the counts of a %s are what moto saw', async (agent) => {
  const before = await meter.read(local.host.engine);
  itemsWritten = 0;
  await finish(local, agent);
  await local.host.engine.idle();
  const after = await meter.read(local.host.engine);

  const earlier = aws.host.account.calls.length;
  const history = await historyOf(agent, await finish(aws, agent));
  const actions = aws.host.account.calls.slice(earlier).map(({ action }) => action);
  expect({
    transitions: after.transitions - before.transitions,
    invocations: after.invocations - before.invocations,
    uploads: after.s3Writes - before.s3Writes,
    itemsWritten,
  }).toEqual({
    transitions: matching(history, /StateEntered$|^Execution(Started|Succeeded)$/),
    invocations: matching(history, /^(Task|LambdaFunction)Scheduled$/),
    uploads: matching(actions, /^s3:PutObject$/),
    itemsWritten: matching(actions, /^dynamodb:(Put|Delete|ConditionCheck)Item$/),
  });
});
