import { basename } from 'node:path';
import type { RunView } from '../../shared/api/views.ts';
import type { Release } from '../../shared/definition/release.ts';
import type { Start } from '../../shared/definition/test-case.ts';
import { pathFrom } from '../../shared/releases/project-files.ts';
import type { TriggerData } from '../../shared/runs/run.ts';
import { startRun } from '../../shared/runs/start.ts';
import { storeUpload } from '../../shared/runs/uploads.ts';
import { authoredDedupe } from '../../shared/triggers/authored-dedupe.ts';
import { Refusal } from '../../shared/values/errors.ts';
import type { FileReference } from '../../shared/values/file.ts';
import { isJsonObject, type Json } from '../../shared/values/json.ts';
import { currentRelease, readAgent, readRelease } from '../../shared/workspace/agents.ts';
import { findMember } from '../../shared/workspace/members.ts';
import { route } from '../clients/client.ts';
import { readUpload } from '../upload.ts';
import type { Bench } from './bench.ts';

async function upload({ client }: Bench, folder: string, file: string): Promise<FileReference> {
  const body = await readUpload(pathFrom(folder, file));
  return client.call('POST', '/v1/files', { query: { name: basename(file) }, body });
}

/** They keep their ids, since the replies and results of an exported run hold those. */
async function restoreUploads(
  { host: { backend }, config }: Bench,
  folder: string,
  { uploads = [] }: Start,
): Promise<void> {
  for (const { base64 = '', path, id, name, type } of uploads) {
    const bytes = path ? await readUpload(pathFrom(folder, path)) : Buffer.from(base64, 'base64');
    await storeUpload(backend, config.organization, { name, type, bytes }, { id });
  }
}

async function inputOf(bench: Bench, folder: string, { input = {}, files }: Start): Promise<Json> {
  if (!files) return input;
  if (!isJsonObject(input)) throw new Refusal('invalid', '`files` sets fields, so `input` must be a map.');
  const fields = Object.entries(files).map(async ([field, given]) => {
    const uploaded = await Promise.all([given].flat().map((file) => upload(bench, folder, file)));
    return [field, Array.isArray(given) ? uploaded : uploaded[0]];
  });
  return { ...input, ...Object.fromEntries(await Promise.all(fields)) };
}

/** A member starts it by hand. Otherwise it starts as its trigger would, once that has verified and parsed. */
export async function startAgent(
  bench: Bench,
  { bundle: { agent }, version }: Release,
  folder: string,
  start: Start,
): Promise<string> {
  const {
    host: { backend },
    client,
    config,
  } = bench;
  const { as, headers = {} } = start;
  await restoreUploads(bench, folder, start);
  const input = await inputOf(bench, folder, start);
  if (agent.trigger.type === 'manual' || (as && findMember(config, as))) {
    const body = { input, version: version === 'draft' ? undefined : version };
    return (await client.call<RunView>('POST', route`/v1/agents/${agent.name}/runs`, { body, as })).id;
  }
  bench.meter?.httpRequest();
  const { organization } = config;
  const release =
    version === 'draft'
      ? currentRelease(await readAgent(backend, organization, agent.name))
      : await readRelease(backend, organization, agent.name, version);
  const actor = as ? { id: as, email: as, verified: false } : null;
  const trigger: TriggerData = { type: agent.trigger.type, input, actor, headers };
  const member = 'runAs' in agent.trigger ? agent.trigger.runAs : undefined;
  return (
    await startRun(backend, { organization, release, trigger, member, dedupe: await authoredDedupe(agent, trigger) })
  ).runId;
}
