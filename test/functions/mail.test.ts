import { SFNClient, StartExecutionCommand } from '@aws-sdk/client-sfn';
import { mockClient } from 'aws-sdk-client-mock';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { setPaused } from '../../shared/releases/live.ts';
import { loadProject } from '../../shared/releases/project.ts';
import { listFiles, readFile } from '../../shared/runs/files.ts';
import { listRuns } from '../../shared/runs/run.ts';
import { agentKey } from '../../shared/workspace/agents.ts';
import { saveBundle } from '../../shared/workspace/bundles.ts';
import { listDeliveries } from '../../shared/workspace/deliveries.ts';
import { overwrite } from '../../shared/workspace/records.ts';
import { saveConfig } from '../../shared/workspace/settings.ts';
import { mockDynamo, mockS3 } from '../platform/aws/doubles.ts';
import { makeProject, SETTINGS } from '../support/cli.ts';
import { ADA, compose, MAIL, mailAgent, sesEvent } from '../support/mail.ts';
import { setEnvironment } from './environment.ts';
import { invoke, sample } from './lambda.ts';

setEnvironment({
  STEPWELL_ORGANIZATION: 'acme',
  STEPWELL_BUCKET: 'bucket',
  STEPWELL_KEY: 'key',
  STEPWELL_BUS: 'bus',
});
mockClient(SFNClient).on(StartExecutionCommand).resolves({});
const objects = mockS3();
const { handler } = await import('../../functions/mail.ts');
const recovery = await import('../../functions/recovery.ts');
const { backend } = await import('../../functions/support/backend.ts');
const raw = await compose({ to: 'accounts@acme.example' });

beforeEach(async () => {
  mockDynamo();
  const agent = JSON.stringify({ name: 'inbox', ...mailAgent({ allowFrom: [ADA] }) });
  const { dir } = await makeProject({ 'stepwell.yaml': SETTINGS, 'agents/inbox.yaml': agent });
  const { file, drafts } = await loadProject(dir);
  const { hash, bundle } = drafts.get('inbox');
  await saveConfig(backend, { ...file, mail: MAIL });
  await saveBundle(backend, 'acme', { hash, bundle });
  const live = { agent: 'inbox', version: 1, hash, machine: 'inbox-1' };
  await backend.table.write([overwrite(agentKey('acme', 'inbox'), { name: 'inbox', paused: false, live })]);
});

function receive(id, receipt, message = raw) {
  objects.set(`bucket/.mail/${id}`, message);
  return invoke(handler, sesEvent(id, receipt));
}

const runs = async () => (await listRuns(backend, 'acme', { limit: 9 })).items;

test('the sample starts one run for its envelope recipient, under any number of SES ids', async () => {
  for (const id of ['a', 'a', 'b']) expect(await receive(id)).toBeNull();
  expect(await runs()).toMatchObject([{ agent: 'inbox', actor: { email: ADA, verified: true } }]);
});

test.each([
  ['virus', { virusVerdict: { status: 'FAIL' } }],
  ['spam', { spamVerdict: { status: 'FAIL' } }],
  ['dmarc', { dmarcVerdict: { status: 'GRAY' } }],
  ['unknown_recipient', { recipients: ['nobody@agents.example.com'] }],
])('%s is dropped and noted', async (code, receipt) => {
  expect(await receive('a', receipt)).toBeNull();
  expect(await runs()).toEqual([]);
  expect((await listDeliveries(backend, 'acme', { limit: 9 })).items).toMatchObject([{ code, outcome: 'dropped' }]);
});

test('a message that cannot be read fails the invocation, so that it is retried and then kept', async () => {
  expect(await invoke(handler, sesEvent('absent'))).toMatchObject({ errorMessage: expect.stringContaining('absent') });
});

const pause = (paused) => setPaused(backend, 'acme', 'inbox', paused, { by: 'aws', via: 'host' });
const outcomes = async () => (await listDeliveries(backend, 'acme', { limit: 9 })).items.map(({ outcome }) => outcome);
const heldBlobs = () => [...objects.keys()].filter((key) => key.includes('held-mail'));

async function sweepAfter(minutes) {
  const now = vi.spyOn(backend.clock, 'now');
  onTestFinished(() => now.mockRestore());
  now.mockReturnValue(backend.clock.now() + minutes * 60_000);
  expect(await invoke(recovery.handler, sample('recovery-sweep'))).toBeNull();
}

test('mail for a paused agent is held, and runs once with its files when the agent is resumed', async () => {
  await pause(true);
  const message = await compose({ attachments: [{ filename: 'bill.txt', content: 'Pay 12' }] });
  for (const id of ['a', 'a']) await receive(id, {}, message);
  objects.delete('bucket/.mail/a');
  await sweepAfter(2);
  expect([await runs(), await outcomes()]).toEqual([[], ['held', 'held']]);
  await pause(false);
  await sweepAfter(2);
  const started = await runs();
  expect(started).toMatchObject([{ agent: 'inbox', actor: { email: ADA, verified: true } }]);
  const [file] = (await listFiles(backend, started[0], { limit: 9 })).items;
  expect(Buffer.from((await readFile(backend, started[0], file)).bytes).toString()).toBe('Pay 12');
  expect(heldBlobs()).toEqual([]);
});

test("a stranger's mail is not held, and what is held ends with the retention", async () => {
  await pause(true);
  await receive('a', { dmarcVerdict: { status: 'GRAY' } });
  expect(heldBlobs()).toEqual([]);
  await receive('b');
  await sweepAfter(91 * 24 * 60);
  expect([await runs(), heldBlobs(), (await outcomes()).sort()]).toEqual([[], [], ['dropped', 'dropped', 'held']]);
});
