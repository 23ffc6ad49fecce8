import { CloudFormationClient, DescribeStacksCommand } from '@aws-sdk/client-cloudformation';
import type { CloudFormationCustomResourceEvent } from 'aws-lambda';
import { machineName } from '../shared/compiler/compile.ts';
import type { Folders } from '../shared/knowledge/folder.ts';
import { unpack } from '../shared/knowledge/pack.ts';
import { syncKnowledge } from '../shared/knowledge/sync.ts';
import { timeouts } from '../shared/platform/aws/client.ts';
import { awsPlatform } from '../shared/platform/aws/platform.ts';
import { S3Blobs } from '../shared/platform/aws/s3-blobs.ts';
import { prepareReleases, registerRelease, withdrawRelease } from '../shared/releases/register.ts';
import { serveOnlyGuests } from '../shared/releases/serve-guests.ts';
import { messageOf } from '../shared/values/errors.ts';
import { parseJson } from '../shared/values/json.ts';
import { saveConfig } from '../shared/workspace/settings.ts';
import { answerCloudFormation } from './support/custom-resource.ts';
import { type Handler, lambda, log } from './support/lambda.ts';
import type { Registration, RegistrationAsset } from './support/registration.ts';

const platform = awsPlatform(log);

const missingAsset = ({ Bucket, Key }: RegistrationAsset): Error =>
  new Error(`The asset ${Key} is missing from ${Bucket}. Deploy again to upload it.`);

async function readAsset({ Bucket, Key }: RegistrationAsset): Promise<Registration | undefined> {
  const bytes = await new S3Blobs(Bucket).get(Key);
  return bytes && (parseJson(new TextDecoder().decode(bytes)) as unknown as Registration);
}

function foldersOf(bucket: string, bases: Registration['knowledge']): Folders {
  // Bases are synced one after another, so one asset is all that is held in memory.
  let held: { key: string; bytes: Uint8Array | undefined } | undefined;
  async function bytesOf(key: string): Promise<Uint8Array> {
    if (held?.key !== key) held = { key, bytes: await new S3Blobs(bucket).get(key) };
    if (!held.bytes) throw missingAsset({ Bucket: bucket, Key: key });
    return held.bytes;
  }
  return new Map(bases.map(({ base, key, files }) => [base, unpack(files, () => bytesOf(key))]));
}

async function register(bucket: string, { config, releases, knowledge }: Registration): Promise<void> {
  const unknown = await prepareReleases(platform, config.organization, releases);
  await saveConfig(platform, config);
  await syncKnowledge(platform, config, foldersOf(bucket, knowledge));
  for (const release of unknown) {
    await registerRelease(platform, config.organization, release);
    log.info('Registered a release', { agent: release.bundle.agent.name, version: release.version });
  }
}

/** The event cannot tell: a rollback looks just like a deploy of the earlier files. */
async function isRollingBack(StackName: string): Promise<boolean> {
  const { Stacks } = await new CloudFormationClient(timeouts(10_000)).send(new DescribeStacksCommand({ StackName }));
  return Stacks?.[0]?.StackStatus === 'UPDATE_ROLLBACK_IN_PROGRESS';
}

/** A machine that leaves the stack in a deploy is retained. One that leaves it in a rollback is deleted. */
async function withdrawRolledBack(
  stack: string,
  { config, releases }: Registration,
  next: Registration | undefined,
): Promise<void> {
  const staying = new Set(next?.releases.map(machineName));
  const leaving = releases.filter((release) => !staying.has(machineName(release)));
  if (leaving.length === 0 || !(await isRollingBack(stack))) return;
  for (const release of leaving.toReversed()) {
    await withdrawRelease(platform, config.organization, release);
    log.info('A release was rolled back', { agent: release.bundle.agent.name, version: release.version });
  }
}

const organizationsOf = (first: Registration): Registration[] => [first, ...(first.guests ?? [])];

async function apply(event: CloudFormationCustomResourceEvent<RegistrationAsset>): Promise<void> {
  const { Bucket, Key } = event.ResourceProperties;
  const next = await readAsset({ Bucket, Key });
  if (!next) throw missingAsset({ Bucket, Key });
  const last = event.RequestType === 'Update' && (await readAsset(event.OldResourceProperties));
  const all = organizationsOf(next);
  for (const before of last ? organizationsOf(last) : []) {
    const after = all.find(({ config }) => config.organization === before.config.organization);
    await withdrawRolledBack(event.StackId, before, after);
  }
  const { guests = [] } = next;
  // What one organization is refused must come before another's release goes live.
  for (const { config, releases } of guests) await prepareReleases(platform, config.organization, releases);
  await register(Bucket, next);
  const listed = guests.map(({ config }) => config.organization);
  await serveOnlyGuests(platform, next.config.organization, listed);
  for (const guest of guests) await register(Bucket, guest);
}

export const handler: Handler<CloudFormationCustomResourceEvent<RegistrationAsset>, void> = lambda(async (event) => {
  try {
    // What is registered outlives the stack, as the table and the machines do.
    if (event.RequestType !== 'Delete') await apply(event);
  } catch (error) {
    log.error('Registration failed', { error: String(error) });
    return answerCloudFormation(event, messageOf(error));
  }
  await answerCloudFormation(event);
});
