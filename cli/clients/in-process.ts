import { chooseOrganization } from '../../shared/releases/guests.ts';
import type { Project } from '../../shared/releases/project.ts';
import type { DraftFolder } from '../../shared/runs/project-files.ts';
import { dataFolder, type Lock, mailFolder } from '../data-folder.ts';
import { likelyUrl } from '../dev/address.ts';
import { CommandError } from '../errors.ts';
import { openProjectHost } from '../project-host.ts';
import { stopRequested } from '../signals.ts';
import type { Transport } from './client.ts';
import type { Purpose } from './connect.ts';

const STOPPED = 'Stopped. The run is stored, and `stepwell dev` or the next `stepwell run` carries it on.';

/** This host ends with its command, so it has nothing to reload for. */
async function filesOf(project: Project): Promise<DraftFolder> {
  const { draftFolder } = await import('../dev/draft-folder.ts');
  return draftFolder({ projectOf: () => project, reloadOrExplain: async () => undefined }, project.file.organization);
}

export async function inProcessTransport(
  dir: string,
  lock: Lock,
  purpose: Purpose,
  named?: string,
): Promise<Transport> {
  const dataDir = dataFolder(dir);
  const publicUrl = likelyUrl(dataDir);
  const projectFiles = purpose === 'editDrafts' ? () => filesOf(project) : undefined;
  const host = await openProjectHost(dir, { publicUrl, passive: purpose !== 'runSteps', projectFiles });
  const close = (): Promise<void> => host.close().finally(() => lock.release());
  let stopped = false;
  // A model may write for minutes, and nothing is lost by leaving at once.
  if (purpose !== 'editDrafts')
    void stopRequested().then(() => {
      stopped = true;
    });
  const project: Project = await host
    .reload()
    .then((first) => chooseOrganization<Project>([first, ...first.guests], named))
    .catch(async (error) => {
      await close();
      throw error;
    });
  const { organization } = project.file;
  return {
    async send({ method, path, headers, body, as }) {
      if (stopped) throw new CommandError('stopped', purpose === 'runSteps' ? STOPPED : 'Stopped.');
      return host.app.fetch(new Request(publicUrl + path, { method, headers, body }), {
        caller: { organization, as, embedded: true },
      });
    },
    close,
    embedded: { faults: project.faults, mailFolder: mailFolder(dataDir), serving: false },
  };
}
