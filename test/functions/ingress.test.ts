import { SFNClient, StartExecutionCommand } from '@aws-sdk/client-sfn';
import { mockClient } from 'aws-sdk-client-mock';
import { expect, onTestFinished, test, vi } from 'vitest';
import { configFor } from '../../shared/definition/config.ts';
import { loadProject } from '../../shared/releases/project.ts';
import { stringifyJson } from '../../shared/values/json.ts';
import { mockDynamo, mockKms, mockS3 } from '../platform/aws/doubles.ts';
import { makeProject, SETTINGS } from '../support/cli.ts';
import { startDestination } from '../support/destination.ts';
import { setEnvironment } from './environment.ts';
import { invoke, sample } from './lambda.ts';

setEnvironment({
  STEPWELL_BUCKET: 'bucket',
  STEPWELL_KEY: 'key',
  STEPWELL_BUS: 'bus',
});
mockKms();
mockDynamo();
const objects = mockS3();
const sfn = mockClient(SFNClient);
const call = async (name, event) => invoke((await import(`../../functions/${name}.ts`)).handler, event);

/** Registers an agent that is named after its scheme. */
async function deploy(name) {
  const trigger = { type: 'webhook', verify: { scheme: name, secret: 'HOOK_SECRET' }, next: 'end' };
  const agent = JSON.stringify({ name, trigger, nodes: { end: { type: 'end' } } });
  const project = await loadProject(
    (await makeProject({ 'stepwell.yaml': SETTINGS, [`agents/${name}.yaml`]: agent })).dir,
  );
  const cloudFormation = await startDestination();
  onTestFinished(() => cloudFormation.close());
  const event = { ...sample('register'), ResponseURL: cloudFormation.url };
  const releases = [{ ...project.drafts.get(name), version: 1 }];
  const { Bucket, Key } = event.ResourceProperties;
  objects.set(
    `${Bucket}/${Key}`,
    Buffer.from(stringifyJson({ config: configFor(project.file), releases, knowledge: [] })),
  );
  await call('register', event);
  const body = btoa(JSON.stringify({ value: 'sample-signing-secret' }));
  await call('api', { ...sample('api-direct'), method: 'PUT', path: '/v1/secrets/HOOK_SECRET', body });
}

test.each([
  ['github', 202, '"runId":"run_'],
  ['stripe', 202, '"runId":"run_'],
  ['slack', 200, '"runId":"run_'],
  ['shopify', 200, '"runId":"run_'],
  ['twilio', 200, '<Response></Response>'],
])('the %s sample starts one run, and none once it is changed', async (scheme, status, answer) => {
  const event = sample(`ingress-${scheme}`);
  vi.setSystemTime(event.requestContext.timeEpoch);
  sfn.reset().resolves({});
  await deploy(scheme);
  const first = await call('ingress', event);
  expect([first.statusCode, atob(first.body)]).toEqual([status, expect.stringContaining(answer)]);
  expect(await call('ingress', event)).toEqual(first);
  expect((await call('ingress', { ...event, body: 'a=1', isBase64Encoded: false })).statusCode).toBe(401);
  expect(sfn.commandCalls(StartExecutionCommand)).toHaveLength(1);
});

test('a webhook is answered just as the app would answer it', async () => {
  const { app } = await import('../../functions/support/ingress-app.ts');
  const { gatewayRequest, resultOf } = await import('../../functions/support/http.ts');
  const event = sample('ingress-github');
  await deploy('github');
  const padded = Object.entries(event.headers).map(([name, value]) => [name.toUpperCase(), ` ${value}\t`]);
  for (const [change, status] of [
    [{}, 202],
    [{ headers: Object.fromEntries(padded), rawQueryString: 'a=1' }, 202],
    [{ headers: {} }, 401],
    [{ body: 'a'.repeat(4 * 2 ** 20 + 1), isBase64Encoded: false }, 413],
    [{ rawPath: '/hooks/acme/nobody' }, 404],
    [{ rawPath: `${event.rawPath}%23` }, 404],
  ]) {
    const request = gatewayRequest({ ...event, ...change });
    const answer = await call('ingress', { ...event, ...change });
    expect(answer.statusCode).toBe(status);
    expect(answer).toEqual(await resultOf(request, await app.fetch(request, {})));
  }
});
