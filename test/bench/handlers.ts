import '../support/offline.ts';
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import { configFor } from '../../shared/definition/config.ts';
import { loadProject } from '../../shared/releases/project.ts';
import { stringifyJson } from '../../shared/values/json.ts';
import { setEnvironment } from '../functions/environment.ts';
import { startDestination } from '../support/destination.ts';
import { writeProject } from './host.ts';
import { report, sample } from './measure.ts';
import { FORM, formWith } from './people.ts';
import { rowsOf } from './values.ts';

const ROUNDS = { count: 5, warmUp: 2 };
const limits = { perMinute: 100 };
const AGENTS = {
  claim: { ...FORM, trigger: { ...FORM.trigger, access: 'public', limits } },
  hook: { trigger: { type: 'webhook', verify: { scheme: 'none' } }, nodes: { end: { type: 'end' } } },
};

/** The handlers, over the tests' doubles of DynamoDB, S3, KMS and Step Functions. */
async function deploy() {
  setEnvironment({ STEPWELL_BUCKET: 'bucket', STEPWELL_KEY: 'key' });
  const { SFNClient } = await import('@aws-sdk/client-sfn');
  const { mockClient } = await import('aws-sdk-client-mock');
  const { mockDynamo, mockKms, mockS3 } = await import('../platform/aws/doubles.ts');
  const { invoke, sample: eventOf } = await import('../functions/lambda.ts');
  mockDynamo();
  mockKms();
  const [objects, sfn] = [mockS3(), mockClient(SFNClient).resolves({})];
  const call = async (name, event) => invoke((await import(`../../functions/${name}.ts`)).handler, event);

  const [{ dir, remove }, cloudFormation] = [writeProject(AGENTS), await startDestination()];
  const { file, drafts } = await loadProject(dir);
  const releases = [...drafts.values()].map((draft) => ({ ...draft, version: 1 }));
  const event = { ...eventOf('register'), ResponseURL: cloudFormation.url };
  const { Bucket, Key } = event.ResourceProperties;
  objects.set(`${Bucket}/${Key}`, Buffer.from(stringifyJson({ config: configFor(file), releases, knowledge: [] })));
  await call('register', event);
  await cloudFormation.close();
  remove();

  /** Posts as API Gateway does, and checks that an execution was started. */
  return async (name, rawPath, content) => {
    const encoded = new Response(content);
    const body = Buffer.from(await encoded.arrayBuffer()).toString('base64');
    const headers = { 'content-type': encoded.headers.get('content-type') };
    const started = sfn.calls().length;
    const answer = await call(name, { ...eventOf('form'), rawPath, headers, body, isBase64Encoded: true });
    assert.ok(answer.statusCode < 300, Buffer.from(answer.body, 'base64').toString());
    assert.equal(sfn.calls().length, started + 1);
  };
}

async function measure() {
  const post = await deploy();
  for (const megabytes of [0.1, 1]) {
    const body = new Blob([JSON.stringify(rowsOf(megabytes))], { type: 'application/json' });
    const deliver = () => post('ingress', '/hooks/bench/hook', body);
    report(`A webhook of ${megabytes} MB, in the ingress handler`, await sample(deliver, ROUNDS));
  }
  for (const megabytes of [0.4, 4]) {
    const bytes = randomBytes(megabytes * 1e6);
    const submit = () => post('api', '/forms/bench/claim', formWith(bytes));
    report(`A form with a file of ${megabytes} MB, in the API handler`, await sample(submit, ROUNDS));
  }
}

const self = fileURLToPath(import.meta.url);

/** In a process of its own, since the doubles stand in for every AWS client there. */
export const handlers = () => execFileSync(process.execPath, [...process.execArgv, self], { stdio: 'inherit' });

if (process.argv[1] === self) await measure();
