import { Refusal } from '../../shared/values/errors.ts';
import type { CommonOptions } from '../output.ts';
import { Client, type Transport } from './client.ts';

/** Only a command that carries a run on starts the engine, and with it every other stored run. */
export type Purpose = 'runSteps' | 'recordsOnly' | 'editDrafts';

async function stageTransport({ project, as, organization }: CommonOptions, stage: string): Promise<Transport> {
  if (as !== undefined) {
    throw new Refusal(
      'invalid',
      "With --stage you act as the account, not as a person. Drop --as, or use --url with that member's key.",
    );
  }
  const [{ enterStage }, { directTransport }] = await Promise.all([import('../aws/stage.ts'), import('./direct.ts')]);
  return directTransport(await enterStage(project, stage, organization));
}

async function connect(options: CommonOptions, purpose: Purpose): Promise<Transport> {
  const { url, stage, project, as, organization } = options;
  if (stage !== undefined) return stageTransport(options, stage);
  if (url !== undefined) return (await import('./remote.ts')).remoteTransport(url, as);
  const { claimDataFolder, dataFolder } = await import('../data-folder.ts');
  const claim = await claimDataFolder(project);
  if ('dev' in claim)
    return (await import('./running-dev.ts')).devTransport(dataFolder(project), claim.dev, organization);
  return (await import('./in-process.ts')).inProcessTransport(project, claim.lock, purpose, organization);
}

export async function withClient<T>(
  options: CommonOptions,
  purpose: Purpose,
  work: (client: Client) => Promise<T>,
): Promise<T> {
  const transport = await connect(options, purpose);
  try {
    return await work(new Client(transport));
  } finally {
    await transport.close?.();
  }
}
