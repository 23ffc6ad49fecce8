import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { launchBrowser } from '../support/browser.ts';
import { signedIn } from './console.ts';
import { writeProject } from './host.ts';
import { median, report, spread } from './measure.ts';
import { withServed } from './served.ts';

const NODES = 200;
const OPENINGS = 3;
const MOVES = 90;
const TYPED = 'the quick brown fox';
const ADDED = 5;

/** A decision, its two sides and their meeting, again and again. */
function largeAgent() {
  const nodes = {};
  for (let at = 0; at < NODES / 4; at++) {
    const rules = [{ exit: 'high', value: '{{ trigger.input.total }}', greaterThan: at }];
    const side = { type: 'transform', output: 'some text', next: `join${at}` };
    const next = at + 1 < NODES / 4 ? `check${at + 1}` : undefined;
    nodes[`check${at}`] = { type: 'decision', rules, next: { high: `high${at}`, otherwise: `low${at}` } };
    Object.assign(nodes, { [`high${at}`]: side, [`low${at}`]: { ...side } });
    nodes[`join${at}`] = { type: 'transform', output: { at, was: '{{ previous }}' }, next };
  }
  return stringify({ name: 'large', trigger: { type: 'manual', next: 'check0' }, nodes });
}

/** Notes the opening, every frame, and the time from each key to the paint after it. It is text, as it runs in the page. */
const WATCH_PAGE = `{
  const afterPaint = (then) => requestAnimationFrame(() => setTimeout(() => then(performance.now())));
  const seen = (globalThis.seen = { frames: [], keys: [] });
  seen.opened = new Promise((resolve) => {
    const look = () => (document.querySelector('.graph.ready') ? afterPaint(resolve) : requestAnimationFrame(look));
    look();
  });
  const frame = (now) => seen.frames.push(now) && requestAnimationFrame(frame);
  requestAnimationFrame(frame);
  addEventListener('keydown', ({ timeStamp }) => (seen.pressed = timeStamp), true);
  addEventListener('keyup', () => afterPaint((now) => seen.keys.push(now - seen.pressed)), true);
}`;

async function framesWhileDragging(page, { x, y }) {
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.evaluate(() => globalThis.seen.frames.splice(0));
  await page.mouse.move(x + MOVES, y + MOVES, { steps: MOVES });
  const frames = await page.evaluate(() => globalThis.seen.frames);
  await page.mouse.up();
  return spread(frames.slice(1).map((time, at) => time - frames[at]));
}

async function toPaint(page, key) {
  await page.evaluate(() => globalThis.seen.keys.splice(0));
  await page.keyboard.press(key);
  return (await page.waitForFunction(() => globalThis.seen.keys[0])).jsonValue();
}

async function measure({ dir }, browser) {
  const { page, base } = await signedIn(browser, dir, WATCH_PAGE);
  const cards = page.locator('.react-flow__node');
  const openings = [];
  // The first fills the browser's cache.
  for (let round = 0; round <= OPENINGS; round++) {
    await page.goto(`${base}/agents/large/edit`);
    openings.push(await page.evaluate(() => globalThis.seen.opened));
  }
  assert.equal(await cards.count(), NODES + 1);
  report(`The canvas opens an agent of ${NODES} nodes`, median(openings.slice(1)));
  await page.getByText('No faults').waitFor();

  const card = page.locator('[data-id="high0"]');
  await card.click();
  await page.locator('[data-setting="output"] [contenteditable]').click();
  const typing = [];
  for (const key of TYPED) typing.push(await toPaint(page, key));
  report('From a key in a setting to its paint', spread(typing));

  const adding = [];
  for (let round = 0; round < ADDED; round++) {
    await page.getByRole('searchbox').fill('transform');
    adding.push(await toPaint(page, 'Enter'));
  }
  assert.equal(await cards.count(), NODES + 1 + ADDED);
  report('From adding a step to its paint, laid out again', median(adding));

  await card.focus();
  await page.keyboard.press('Enter');
  const pane = await page.locator('.react-flow__pane').boundingBox();
  const before = await page.locator('[data-id="transform"]').boundingBox();
  report('A frame while dragging a step', await framesWhileDragging(page, { x: before.x + 20, y: before.y + 12 }));
  const dragged = await page.locator('[data-id="transform"]').boundingBox();
  assert.ok(dragged.x > before.x);
  report('A frame while panning', await framesWhileDragging(page, { x: pane.x + 4, y: pane.y + 4 }));
  assert.ok((await page.locator('[data-id="transform"]').boundingBox()).x > dragged.x);
}

/** In Chromium without a GPU, where a frame takes at least 16.7 ms. */
export async function canvas() {
  const browser = await launchBrowser();
  const project = writeProject({});
  writeFileSync(join(project.dir, 'agents/large.yaml'), largeAgent());
  await withServed(project, (served) => measure(served, browser)).finally(() => browser.close());
}
