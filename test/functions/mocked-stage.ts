import { SFNClient } from '@aws-sdk/client-sfn';
import { mockClient } from 'aws-sdk-client-mock';
import { onTestFinished } from 'vitest';
import { configFor } from '../../shared/definition/config.ts';
import { loadProject } from '../../shared/releases/project.ts';
import { stringifyJson } from '../../shared/values/json.ts';
import { mockDynamo, mockKms, mockS3 } from '../platform/aws/doubles.ts';
import { startDestination } from '../support/destination.ts';
import { embeddedHost } from '../support/embedded.ts';
import { openStage } from '../support/stage.ts';
import { setEnvironment } from './environment.ts';
import { invoke, sample } from './lambda.ts';

setEnvironment({
  STEPWELL_BUCKET: 'bucket',
  STEPWELL_KEY: 'key',
});
mockDynamo();
mockKms();
export const objects = mockS3();
export const sfn = mockClient(SFNClient).resolves({});
export const call = async (name, event) => invoke((await import(`../../functions/${name}.ts`)).handler, event);

export async function register(agents, config = {}) {
  const [stage, cloudFormation] = [await openStage(embeddedHost(), { agents, config }), await startDestination()];
  onTestFinished(() => stage.close().then(() => void cloudFormation.close()));
  const { file, drafts } = await loadProject(stage.dir);
  const releases = [...drafts.values()].map((draft) => ({ ...draft, version: 1 }));
  const event = { ...sample('register'), ResponseURL: cloudFormation.url };
  const { Bucket, Key } = event.ResourceProperties;
  objects.set(`${Bucket}/${Key}`, Buffer.from(stringifyJson({ config: configFor(file), releases, knowledge: [] })));
  await call('register', event);
}
