import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { dataFolder, mailFolder } from '../../cli/data-folder.ts';
import { openHost } from '../../cli/embedded-host.ts';
import { loadGuests } from '../../shared/releases/guests.ts';
import { loadProject } from '../../shared/releases/project.ts';
import { readReleases } from '../../shared/releases/release-files.ts';
import { expectValidMachine } from './machines.ts';

const publicUrl = 'http://127.0.0.1';

const textOfFiles = (folder, recursive) =>
  readdirSync(folder, { recursive, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'latin1'))
    .join('\n');

/** For `openStage`. It serves releases and no drafts, as AWS does. `options` go to `openHost`. */
export const embeddedHost =
  (options = {}) =>
  async (dir, { ticking } = {}) => {
    const dataDir = dataFolder(dir);
    const logged = [];
    const noted = [];
    const log = {
      info: (...line) => noted.push(line),
      count: () => {},
      error: (message, fields) => logged.push({ message, ...fields }),
    };
    let host;

    async function deploy() {
      const project = await loadProject(dir);
      const released = (each) => ({ ...each, drafts: new Map() });
      await host.load(released(project), await readReleases(dir), (await loadGuests(project)).map(released));
    }

    async function open() {
      host = await openHost({ dataDir, publicUrl, log, ticking, ...options });
      const define = host.engine.define.bind(host.engine);
      host.engine.define = (name, machine) => {
        expectValidMachine(machine);
        return define(name, machine);
      };
      await deploy();
    }

    await open();
    return {
      logged,
      deploy,
      get backend() {
        return host.backend;
      },
      get engine() {
        return host.engine;
      },
      get app() {
        return host.app;
      },
      fetch: async (path, init) => host.app.request(path, init),
      admin: async (path, init) => host.app.request(path, init, { caller: { organization: 'acme' } }),
      /** Sends a message to the SMTP listener that `dev` runs. */
      async receiveMail(raw, to) {
        const { listenForMail } = await import('../../cli/dev/smtp.ts');
        const { createTransport } = await import('nodemailer');
        const smtp = await listenForMail(host.backend, () => ({ first: 'acme', guests: new Map() }), 0);
        const transport = createTransport({ host: '127.0.0.1', port: smtp.port });
        await transport.sendMail({ envelope: { from: 'sender@example.com', to }, raw }).finally(() => smtp.close());
      },
      /** Fires the agent's next schedule or poll now. The host must be `ticking`. */
      async tick(agent) {
        const { readNextTick } = await import('../../shared/runs/next-tick.ts');
        const { fireTick } = await import('../../shared/triggers/ticks.ts');
        const owner = { organization: 'acme', agent };
        await fireTick(host.backend, { ...owner, at: (await readNextTick(host.backend, owner)).value.at }, 0);
      },
      rawMails() {
        const folder = mailFolder(dataDir);
        const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith('.eml')) : [];
        return names.sort().map((name) => readFileSync(join(folder, name)));
      },
      /** All that it keeps, as text by its place. The engine's executions are in the database, beside the records. */
      traces() {
        const records = textOfFiles(dataDir, false);
        const blobs = existsSync(join(dataDir, 'blobs')) ? textOfFiles(join(dataDir, 'blobs'), true) : '';
        return { records, blobs, history: records, logs: JSON.stringify([noted, logged]) };
      },
      async restart() {
        await host.close();
        await open();
      },
      close: () => host.close(),
    };
  };

/** A copy of a port in which some methods stand before the real ones, each given the real call first. */
export function intercept(port, methods) {
  return new Proxy(port, {
    get(target, name) {
      const real = target[name];
      if (typeof real !== 'function') return real;
      return (...args) =>
        methods[name] ? methods[name](() => real.apply(target, args), ...args) : real.apply(target, args);
    },
  });
}
