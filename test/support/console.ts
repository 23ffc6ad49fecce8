import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { dataFolder } from '../../cli/data-folder.ts';
import { AS_HEADER, CONSOLE_PATH, RELOAD_PATH, readAddress, TOKEN_HEADER } from '../../cli/dev/address.ts';
import { startDev } from '../../examples/demo/stepwell.ts';
import { consoleAddress } from '../../shared/api/console/ticket.ts';
import { launchBrowser, PHONE, serveStage } from './browser.ts';
import { openStage } from './stage.ts';

const DESKTOP = { viewport: { width: 1280, height: 800 } };

/** Fails the test, when it ends, on any error in a page or breach of its policy. */
async function watch(context) {
  const faults = [];
  context.on('weberror', (event) => faults.push(event.error().stack ?? event.error().message));
  await context.exposeFunction('reportViolation', (text) => faults.push(text));
  await context.addInitScript(() =>
    addEventListener('securitypolicyviolation', ({ violatedDirective, blockedURI, sourceFile, lineNumber }) =>
      globalThis.reportViolation(`${violatedDirective} refused ${blockedURI} at ${sourceFile}:${lineNumber}`),
    ),
  );
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
}

/** Adds a browser. `addressFor(member)` signs one in, or the first owner. */
async function withBrowser(served, addressFor) {
  const browser = await launchBrowser();
  return {
    ...served,
    browser,
    /** Call it inside a test: the page closes with that test. With `as: null`, nobody is signed in. */
    async visit(path, { as, phone = false, dark = false } = {}) {
      const context = await browser.newContext({ ...(phone ? PHONE : DESKTOP), colorScheme: dark ? 'dark' : 'light' });
      await watch(context);
      const address = new URL(await addressFor(as ?? undefined));
      if (as !== null) await context.request.get(address.href, { maxRedirects: 0 });
      const page = await context.newPage();
      await page.goto(address.origin + address.pathname + path);
      return page;
    },
    async close() {
      await browser.close();
      await served.close();
    },
  };
}

/** A stage as from `serveStage`, which serves releases and no drafts, as AWS does. */
export async function openConsole(project, hostOptions) {
  const stage = await serveStage(project, hostOptions);
  return withBrowser(stage, (as) => consoleAddress(stage.host.backend, project.config?.organization ?? 'acme', as));
}

async function devHost(dir) {
  const dev = await startDev(dir);
  const { url, token } = readAddress(dataFolder(dir));
  const send = (path, init) => fetch(url + path, { redirect: 'manual', ...init });
  const admin = (path, init) => send(path, { ...init, headers: { ...init?.headers, [TOKEN_HEADER]: token } });
  return {
    dev,
    url,
    fetch: send,
    admin,
    deploy: () => admin(RELOAD_PATH, { method: 'POST' }),
    close: () => dev.stop(),
  };
}

/**
 * The built `stepwell dev`, whose files are editable. Given a project, it is a stage with drafts and no releases.
 * Given a folder, which stays the caller's to remove, it has `dir`, `url` and `host` alone.
 */
export async function openDevConsole(project) {
  const unreleased = (dir) => {
    rmSync(join(dir, 'releases'), { recursive: true, force: true });
    return devHost(dir);
  };
  const inFolder = async (dir) => {
    const host = await devHost(dir);
    return { dir, host, close: host.close };
  };
  const served = await (typeof project === 'string' ? inFolder(project) : openStage(unreleased, project));
  return withBrowser({ ...served, url: served.host.url }, async (as) => {
    const answer = await served.host.admin(CONSOLE_PATH, { method: 'POST', headers: as ? { [AS_HEADER]: as } : {} });
    return (await answer.json()).url;
  });
}

export async function expectAccessible(page) {
  await page.evaluate(readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8'));
  const { violations } = await page.evaluate(() => globalThis.axe.run({ resultTypes: ['violations'], preload: false }));
  const grave = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
  expect(
    grave.flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`)),
  ).toEqual([]);
}

/** Writes a picture, if STEPWELL_SCREENSHOTS names a folder. */
export async function capture(page, name) {
  const folder = process.env.STEPWELL_SCREENSHOTS;
  if (!folder) return;
  mkdirSync(folder, { recursive: true });
  await page.screenshot({ path: join(folder, `${name}.png`), animations: 'disabled', caret: 'initial' });
}
