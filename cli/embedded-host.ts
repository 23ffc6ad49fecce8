import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { createApp } from '../shared/api/app.ts';
import { type Position, type TaskPayload, WORKER_TIMEOUT_SECONDS } from '../shared/compiler/position.ts';
import type { Release } from '../shared/definition/release.ts';
import { systemClock } from '../shared/platform/clock.ts';
import { FileBlobs } from '../shared/platform/local/blobs.ts';
import { EmbeddedEngine } from '../shared/platform/local/engine/engine.ts';
import { LocalEvents } from '../shared/platform/local/events.ts';
import { FileKeys } from '../shared/platform/local/keys.ts';
import { FileMail } from '../shared/platform/local/mail.ts';
import { LocalSchedules } from '../shared/platform/local/schedules.ts';
import { SqliteTable } from '../shared/platform/local/table.ts';
import { TableVectors } from '../shared/platform/local/vectors.ts';
import { packageRoot } from '../shared/platform/package-root.ts';
import type { Clock, Log, Platform, Tick } from '../shared/platform/ports.ts';
import { resumeTicks } from '../shared/releases/agent-record.ts';
import type { Guest } from '../shared/releases/guests.ts';
import type { Project } from '../shared/releases/project.ts';
import { serveOnlyGuests } from '../shared/releases/serve-guests.ts';
import type { Backend } from '../shared/runs/backend.ts';
import { Drafts } from '../shared/runs/drafts.ts';
import { LocalSandbox } from '../shared/sandbox/local-sandbox.ts';
import type { Sandbox } from '../shared/sandbox/sandbox.ts';
import { standInsOf } from '../shared/tools/stand-ins.ts';
import { fireTick } from '../shared/triggers/ticks.ts';
import { createBackend } from '../shared/worker/backend.ts';
import { executionEnded } from '../shared/worker/follow-ups.ts';
import { handleTask } from '../shared/worker/task.ts';
import { randomHex } from '../shared/workspace/ids.ts';
import { mailFolder } from './data-folder.ts';
import { ownEvents } from './own-events.ts';
import { type LoadProject, projectLoader } from './project-loader.ts';
import { startSweeping } from './sweeper.ts';
import { terminalLog } from './terminal-log.ts';

export interface HostOptions {
  /** The caller sees to it that no other host has this folder open. */
  dataDir: string;
  publicUrl: string;
  clock?: Clock;
  ambientSecret?(name: string, organization: string): string | undefined;
  log?: Log;
  projectFiles?: Backend['projectFiles'];
  /** Keeps the records in memory. Blobs, mail and the key still go to `dataDir`. */
  inMemory?: boolean;
  /** Serves the records, and resumes no stored run. */
  passive?: boolean;
  /** Fires schedules and polls. A short command leaves them alone. */
  ticking?: boolean;
  /** Stands between product logic and the adapters. */
  wrap?(platform: Platform): Platform;
  wrapSandbox?: ((sandbox: Sandbox) => Sandbox) | undefined;
}

export interface Host {
  backend: Backend;
  engine: EmbeddedEngine;
  app: ReturnType<typeof createApp>;
  /** Stored runs resume after the first load, so that none goes on with outdated settings. */
  load(project: Project, releases: readonly Release[], guests?: readonly Guest[]): Promise<void>;
  /** Lets the calls in flight finish. Scripts, which have no effects, are cut off and run again at the next opening. */
  close(): Promise<void>;
}

function fileAdapters(dataDir: string): Pick<Platform, 'blobs' | 'mail' | 'keys'> {
  return {
    blobs: new FileBlobs(join(dataDir, 'blobs')),
    mail: new FileMail(mailFolder(dataDir)),
    keys: new FileKeys(join(dataDir, 'secrets.key')),
  };
}

/** The engine does not wait for what it has called, so the host keeps count. */
class InFlight {
  readonly #calls = new Set<Promise<unknown>>();

  track<T>(call: Promise<T>): Promise<T> {
    this.#calls.add(call);
    return call.finally(() => this.#calls.delete(call));
  }

  async settled(): Promise<void> {
    await Promise.allSettled(this.#calls);
  }
}

export async function openHost(options: HostOptions): Promise<Host> {
  const { dataDir, publicUrl, ambientSecret, clock = systemClock, log: given = terminalLog, wrap } = options;
  let closing: Promise<void> | undefined;
  const log: Log = {
    info: (...entry) => given.info(...entry),
    count: (metric) => given.count(metric),
    // What closing cuts off is no fault: the next opening takes it up.
    error: (...entry) => void (closing ?? given.error(...entry)),
  };
  await mkdir(dataDir, { recursive: true, mode: 0o700 });
  const table = new SqliteTable(options.inMemory ? ':memory:' : join(dataDir, 'stepwell.db'));
  const local = new LocalSandbox({ assets: join(packageRoot(), 'dist', 'sandbox') });
  const sandbox = options.wrapSandbox?.(local) ?? local;
  const inFlight = new InFlight();
  const engine: EmbeddedEngine = new EmbeddedEngine({
    table,
    clock,
    log,
    invoke(_function, payload) {
      const deadline = clock.now() + WORKER_TIMEOUT_SECONDS * 1000;
      return inFlight.track(handleTask({ backend, sandbox, deadline }, payload as TaskPayload));
    },
    onEnded({ name }, input, status) {
      // A machine succeeds only after its worker has ended the run.
      if (status === 'succeeded') return;
      inFlight.track(executionEnded(backend, input as Position, status)).catch((error) => {
        log.error('An execution ended, and the sweep will close its run', { name, error: String(error) });
      });
    },
  });
  const schedules = options.ticking ? new LocalSchedules(clock) : undefined;
  const events = new LocalEvents();
  const platform: Platform = {
    table,
    engine,
    schedules,
    clock,
    log,
    vectors: new TableVectors(table),
    events,
    ...fileAdapters(dataDir),
  };
  const soleProcess = randomHex(8);
  const stopping = new AbortController();
  const backend = createBackend({
    ...(wrap?.(platform) ?? platform),
    publicUrl,
    ambientSecret,
    soleProcess,
    drafts: new Drafts(),
    projectFiles: options.projectFiles,
    stopping: stopping.signal,
  });
  const own = ownEvents(backend);
  // A test case runs its own agent alone.
  events.subscribe((event) => (standInsOf(backend) ? undefined : own.deliver(event)));
  const loaders = new Map<string, LoadProject>();
  let firstOrganization = '';
  let resumed: Promise<void> | undefined;
  let stopSweeping: (() => Promise<void>) | undefined;

  function fire(tick: Tick): void {
    inFlight.track(fireTick(backend, tick, 0)).catch((error) => {
      log.error('A tick failed, and the sweep will set it again', { agent: tick.agent, error: String(error) });
    });
  }

  async function store(project: Project, releases: readonly Release[]): Promise<void> {
    const { organization } = project.file;
    const load = loaders.get(organization) ?? projectLoader(backend, (name, machine) => engine.define(name, machine));
    loaders.set(organization, load);
    await load(project, releases).finally(() => own.reconsider(organization));
    if (schedules) await resumeTicks(backend, organization);
  }

  async function resume(): Promise<void> {
    // In this order, so that no worker is at work while the sweep takes every writer for dead.
    stopSweeping = await startSweeping(backend, () => table.dropExpired(clock.now()));
    await engine.recover();
    if (!closing) schedules?.start(fire);
  }

  async function close(): Promise<void> {
    schedules?.stop();
    await stopSweeping?.();
    await engine.close();
    stopping.abort();
    await Promise.all([sandbox.close(), inFlight.settled()]);
    table.close();
  }

  return {
    backend,
    engine,
    app: createApp(backend, join(packageRoot(), 'dist', 'browser'), () => firstOrganization),
    async load(project, releases, guests = []) {
      await store(project, releases);
      firstOrganization = project.file.organization;
      const listed = guests.map(({ file }) => file.organization);
      for (const removed of await serveOnlyGuests(backend, project.file.organization, listed)) loaders.delete(removed);
      for (const guest of guests) await store(guest, guest.releases);
      if (!options.passive) resumed ??= resume();
      await resumed;
    },
    close: () => (closing ??= close()),
  };
}
