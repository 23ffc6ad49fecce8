import assert from 'node:assert/strict';
import { dataFolder } from '../../cli/data-folder.ts';
import { CONSOLE_PATH, readAddress, TOKEN_HEADER } from '../../cli/dev/address.ts';
import { launchBrowser } from '../support/browser.ts';
import { writeProject } from './host.ts';
import { AGENTS, STEPS_AN_ITEM } from './long-runs.ts';
import { median, report } from './measure.ts';
import { count, withServed } from './served.ts';

const LENGTHS = [30, 30_000];
const ROUNDS = 7;

/** Notes when both the timeline and the graph show that the run's last step has failed. */
function noteOpening() {
  globalThis.opened = new Promise((resolve) => {
    const parts = ['.timeline .line.bad', '.graph.ready [data-id="last"] .bad'];
    const watcher = new MutationObserver(() => {
      if (!parts.every((part) => document.querySelector(part))) return;
      watcher.disconnect();
      requestAnimationFrame(() => resolve(performance.now()));
    });
    watcher.observe(document, { subtree: true, childList: true, attributes: true });
  });
}

export async function signedIn(browser, dir, onEachPage) {
  const { url, token } = readAddress(dataFolder(dir));
  const answer = await fetch(url + CONSOLE_PATH, { method: 'POST', headers: { [TOKEN_HEADER]: token } });
  const address = new URL((await answer.json()).url);
  const page = await browser.newPage();
  await page.addInitScript(onEachPage);
  await page.goto(address.href);
  return { page, base: address.origin + address.pathname };
}

async function openings({ dir, run }, browser) {
  const ids = [];
  for (const steps of LENGTHS) ids.push((await run('long', [...Array(steps / STEPS_AN_ITEM).keys()], 'failed')).id);
  const { page, base } = await signedIn(browser, dir, noteOpening);
  const times = LENGTHS.map(() => []);
  // In turn, so that a busy moment falls on both. The first round fills the browser's cache.
  for (let round = 0; round <= ROUNDS; round++) {
    for (const [at, id] of ids.entries()) {
      await page.goto(`${base}/runs/${id}`);
      const ms = await page.evaluate(() => globalThis.opened);
      assert.ok((await page.locator('.timeline').innerText()).includes(`${count(LENGTHS[at] / STEPS_AN_ITEM)} items`));
      if (round > 0) times[at].push(ms);
    }
  }
  return times.map(median);
}

/** From the address to graph and timeline, in Chromium. */
export async function openRuns() {
  const browser = await launchBrowser();
  const project = writeProject({ long: AGENTS.long });
  const times = await withServed(project, (served) => openings(served, browser)).finally(() => browser.close());
  for (const [at, ms] of times.entries()) report(`The console opens a run of ${count(LENGTHS[at])} steps`, ms);
  report('The long run against the short one', times[1] / times[0], 'times');
}
