import { CloudFormationClient, DescribeStacksCommand } from '@aws-sdk/client-cloudformation';
import { mockClient } from 'aws-sdk-client-mock';
import { beforeEach, expect, test, vi } from 'vitest';
import { configFor } from '../../shared/definition/config.ts';
import { awsPlatform } from '../../shared/platform/aws/platform.ts';
import { hashBundle } from '../../shared/releases/freeze.ts';
import { rollBack } from '../../shared/releases/live.ts';
import { loadProject } from '../../shared/releases/project.ts';
import { stringifyJson } from '../../shared/values/json.ts';
import { listAgents, listReleases } from '../../shared/workspace/agents.ts';
import { sha256 } from '../../shared/workspace/ids.ts';
import { readCurrentConfig } from '../../shared/workspace/settings.ts';
import { mockDynamo, mockS3 } from '../platform/aws/doubles.ts';
import { invoke, sample } from './lambda.ts';

Object.assign(process.env, {
  STEPWELL_TABLE: 'table',
  STEPWELL_BUCKET: 'bucket',
  STEPWELL_KEY: 'key',
  STEPWELL_BUS: 'bus',
  STEPWELL_MACHINE_ARN_PREFIX: 'arn:aws:states:us-east-1:123456789012:stateMachine:sw-',
  POWERTOOLS_LOG_LEVEL: 'SILENT',
  POWERTOOLS_METRICS_DISABLED: 'true',
});
const { handler } = await import('../../functions/register.ts');
const platform = awsPlatform((await import('../../functions/support/lambda.ts')).log);
const objects = mockS3();
const cloudFormation = mockClient(CloudFormationClient);
const answered = vi.spyOn(globalThis, 'fetch').mockImplementation(async () => new Response());
const project = await loadProject('examples/pay-invoice');
const { agent } = project.drafts.get('pay-invoice').bundle;
const ROLLBACK = 'UPDATE_ROLLBACK_IN_PROGRESS';

function release(name, version, description = `Version ${version}`) {
  const bundle = { agent: { ...agent, name, description } };
  return { format: 1, version, hash: hashBundle(bundle), bundle };
}
const [pay1, pay2, pay3, pay4] = [1, 2, 3, 4].map((version) => release('pay', version));

let last: object | undefined;
beforeEach(() => {
  mockDynamo();
  last = undefined;
});

/** As CloudFormation does, a rollback names the failed deploy's properties as the old ones. */
async function deploy(releases, { status = 'UPDATE_IN_PROGRESS', retention = '90d', guests } = {}) {
  const event = sample('register');
  const asset = stringifyJson({ config: { ...configFor(project.file), retention }, releases, knowledge: [], guests });
  const properties = { Bucket: 'assets', Key: `${sha256(asset)}.json` };
  objects.set(`assets/${properties.Key}`, Buffer.from(asset));
  cloudFormation
    .on(DescribeStacksCommand, { StackName: event.StackId })
    .resolves({ Stacks: [{ StackStatus: status }] });
  const update = last && { RequestType: 'Update', PhysicalResourceId: 'id', OldResourceProperties: last };
  last = properties;
  await invoke(handler, { ...event, ResponseURL: 'http://127.0.0.1:1', ResourceProperties: properties, ...update });
  return JSON.parse(answered.mock.lastCall[1].body.toString()).Status;
}

const live = async () =>
  Object.fromEntries((await listAgents(platform, 'acme')).map(({ name, live }) => [name, live?.version]));
const versions = async (name) => (await listReleases(platform, 'acme', name)).map(({ version }) => version);

test('a conflict in a later release changes nothing, and nor does its rollback', async () => {
  await deploy([pay1, pay2]);
  await deploy([pay1]);
  expect(await deploy([release('new', 1), pay1, release('pay', 2, 'Other')], { retention: '1d' })).toBe('FAILED');
  expect(await live()).toEqual({ pay: 2 });
  expect((await readCurrentConfig(platform, 'acme')).retention).toBe('90d');
  expect(await deploy([pay1], { status: ROLLBACK })).toBe('SUCCESS');
  expect([await live(), await versions('pay')]).toEqual([{ pay: 2 }, [1, 2]]);
});

test('a rollback withdraws what its deploy registered, and gives back what was live', async () => {
  await deploy([pay1, pay2]);
  await rollBack(platform, 'acme', 'pay', 1, { by: 'aws', via: 'host' });
  const next = [release('new', 1), pay1, pay2, pay3, pay4];
  await deploy(next);
  expect(await deploy([pay1, pay2], { status: ROLLBACK })).toBe('SUCCESS');
  expect([await live(), await versions('pay'), await versions('new')]).toEqual([{ pay: 1 }, [1, 2], []]);
  await deploy(next);
  expect(await live()).toEqual({ new: 1, pay: 4 });
});

test('a deploy that lacks files withdraws nothing, and nor does its rollback', async () => {
  await deploy([pay1]);
  await deploy([pay1, pay2]);
  expect(await deploy([pay1])).toBe('SUCCESS');
  expect([await live(), await versions('pay')]).toEqual([{ pay: 2 }, [1, 2]]);
  expect(await deploy([pay1, pay2], { status: ROLLBACK })).toBe('SUCCESS');
  expect([await live(), await versions('pay')]).toEqual([{ pay: 2 }, [1, 2]]);
});

test('a guest that a deploy leaves out is stopped, until a rollback brings it back', async () => {
  const guests = [{ config: { ...configFor(project.file), organization: 'globex' }, releases: [pay1], knowledge: [] }];
  const stopped = async () => [
    (await readCurrentConfig(platform, 'globex')).removed,
    (await listAgents(platform, 'globex'))[0].removed,
  ];
  await deploy([pay1], { guests });
  await deploy([pay1]);
  expect(await stopped()).toEqual([true, true]);
  await deploy([pay1], { guests, status: ROLLBACK });
  expect(await stopped()).toEqual([undefined, undefined]);
});
