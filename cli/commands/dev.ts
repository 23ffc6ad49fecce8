import { resolve } from 'node:path';
import { consoleAddress } from '../../shared/api/console/ticket.ts';
import { messageOf, Refusal } from '../../shared/values/errors.ts';
import { randomHex } from '../../shared/workspace/ids.ts';
import { claimDataFolder, dataFolder, mailFolder } from '../data-folder.ts';
import { DEFAULT_PORT, DEFAULT_SMTP_PORT, publishAddress, withdrawAddress } from '../dev/address.ts';
import { Inbox, type InboxView, inboxLine } from '../dev/inbox.ts';
import { narrated } from '../dev/narration.ts';
import { Reloader } from '../dev/reloader.ts';
import { devHandler, listen } from '../dev/server.ts';
import { watchProject } from '../dev/watch.ts';
import { type CommonOptions, note, printResult, type Result } from '../output.ts';
import { openProjectHost } from '../project-host.ts';
import { stopRequested } from '../signals.ts';

type DevOptions = CommonOptions & { port?: number; smtpPort?: number };
type Defer = (undo: () => unknown) => void;

interface Ready {
  url: string;
  console: string;
  webhooks: Record<string, string>;
  mail: string;
  smtp: InboxView | undefined;
}

function readiness(json: Ready): Result {
  const { url, webhooks, mail, smtp } = json;
  const hooks = Object.entries(webhooks).map(([agent, hook]) => `  Webhook of ${agent}: ${hook}`);
  return {
    json,
    lines: [
      `Stepwell is ready at ${url}`,
      `  Console: ${json.console}`,
      '    It signs you in once, within ten minutes. `stepwell console` opens it again.',
      ...hooks,
      ...(smtp ? [`  ${inboxLine(smtp)}`] : []),
      `  Mail goes to ${mail}`,
    ],
  };
}

async function reloadOnSave(reloader: Reloader, inbox: Inbox): Promise<void> {
  // The reloader has already printed what went wrong.
  await reloader.reload().catch(() => undefined);
  await inbox.openIfNeeded().then(
    (opened) => opened && note(inboxLine(opened)),
    (error) => note(messageOf(error)),
  );
}

async function serve(options: DevOptions, defer: Defer): Promise<void> {
  const dir = resolve(options.project);
  const dataDir = dataFolder(dir);
  const mail = mailFolder(dataDir);
  const claim = await claimDataFolder(dir);
  if ('dev' in claim) {
    throw new Refusal('conflict', `\`stepwell dev\` already serves this project at ${claim.dev.url}. Stop it first.`);
  }
  defer(() => claim.lock.release());
  const stopped = stopRequested();

  const server = await listen(options.port ?? DEFAULT_PORT);
  const { url } = server;
  const host = await openProjectHost(dir, {
    publicUrl: url,
    ticking: true,
    projectFiles: async (organization) => (await import('../dev/draft-folder.ts')).draftFolder(reloader, organization),
    wrap: (platform) => narrated(platform, mail),
  });
  defer(() => host.close());
  const project = await host.reload();
  const reloader: Reloader = new Reloader(host, project);
  defer(() => reloader.settled());
  const smtpPort = options.smtpPort ?? (options.port === 0 ? 0 : DEFAULT_SMTP_PORT);
  const inbox = new Inbox(host.backend, () => reloader.mailRoutes, smtpPort);
  defer(() => inbox.close());
  const smtp = await inbox.openIfNeeded();
  for (const each of [project, ...project.guests])
    defer(await watchProject(each.dir, () => reloadOnSave(reloader, inbox)));

  const token = randomHex(32);
  server.serve(devHandler(host, reloader, token));
  defer(() => server.close());
  await publishAddress(dataDir, { url, token });
  defer(() => withdrawAddress(dataDir));
  const entry = await consoleAddress(host.backend, reloader.organization);
  printResult(readiness({ url, console: entry, webhooks: reloader.webhooks, mail, smtp }), options);
  await stopped;
}

export async function dev(options: DevOptions): Promise<undefined> {
  const deferred: (() => unknown)[] = [];
  try {
    await serve(options, (undo) => deferred.unshift(undo));
  } finally {
    for (const undo of deferred) await undo();
  }
}
