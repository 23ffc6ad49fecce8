import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { capture, expectAccessible, openConsole } from '../support/console.ts';
import { startDestination } from '../support/destination.ts';
import { eventually, LEE, VIC } from '../support/stage.ts';
import { MARKUP, runsProject } from './runs-project.ts';

let site;
let erp;

beforeAll(async () => {
  erp = await startDestination();
  site = await openConsole(runsProject(erp.url));
});

afterAll(async () => {
  erp.close();
  await site.close();
});

const invoice = (cents, vendor = 'Northwind Supplies') => ({ vendor, lines: [{ cents }] });
const button = (page, name) => page.getByRole('button', { name, exact: true });
const line = (page, name) => page.getByRole('region', { name: 'Timeline' }).getByRole('button', { name });
const card = (page, name) => page.locator(`.run-graph [data-id="${name}"]`);
const lit = (page, name, status) => card(page, name).locator(`[data-status=${status}]`).waitFor();
const shows = (page, words) => page.getByText(words).first().waitFor();
const stepOf = (page) => new URL(page.url()).searchParams.get('step');

async function look(page, name) {
  await page.locator('.loading').first().waitFor({ state: 'detached' });
  await capture(page, name);
  await expectAccessible(page);
}

async function confirm(page, action, verb = action) {
  await button(page, action).click();
  await button(page.getByRole('dialog'), verb).click();
}

it('starts one run from the schema, though the first answer is lost', async () => {
  const page = await site.visit('/runs', { as: LEE });
  await shows(page, 'No runs yet');
  await look(page, 'list-empty');
  await button(page, 'Start a run').click();
  await page.getByRole('dialog').getByLabel('Agent').selectOption('pay-invoice');
  const input = page.getByLabel('Input');
  await eventually(async () => expect(JSON.parse(await input.inputValue())).toEqual(invoice(0, '')));
  await input.fill('{ "lines": ');
  await button(page, 'Start').click();
  await shows(page, 'not valid JSON');
  await look(page, 'start');
  await input.fill(JSON.stringify(invoice(900, MARKUP)));
  await page.route('**/pay-invoice/runs', (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await button(page, 'Start').click();
  await shows(page, 'cannot be reached');
  await button(page, 'Start').dblclick();
  await lit(page, 'paid', 'completed');
  expect((await site.api('GET', '/v1/runs')).body.items).toHaveLength(1);

  await line(page, /^total/).press('Enter');
  expect(stepOf(page)).toBe('total');
  await shows(page, '<b>Acme</b>');
  expect(await page.locator('main img, main b').count()).toBe(0);
  await look(page, 'run-completed');
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('total.csv').first().click()]);
  expect(await text(await download.createReadStream())).toBe('cents\n900');
  await button(page, 'Logs').click();
  await shows(page, 'Added 1 lines');
  await button(page, 'Script').click();
  await shows(page, 'export function main');
});

it("uploads a form's file", async () => {
  const page = await site.visit('/runs?agent=expenses', { phone: true });
  await button(page, 'Start a run').click();
  await page
    .getByLabel('receipt')
    .setInputFiles({ name: 'taxi.txt', mimeType: 'text/plain', buffer: Buffer.from('9') });
  await look(page, 'start-phone');
  await button(page, 'Start').click();
  await line(page, /^Trigger/).click();
  await line(page, /^Result/).waitFor();
  await page
    .getByRole('region', { name: 'Timeline' })
    .getByRole('link', { name: /taxi.txt/ })
    .waitFor();
});

it('lights the path as an approval is given, a write fails, and the run is retried', async () => {
  erp.answer('/payments', { status: 422, body: { reason: 'The period is closed' } }, { body: { id: 'pay_1' } });
  const { id } = await site.run('pay-invoice', invoice(1_200_000));
  const page = await site.visit(`/runs/${id}`);
  await lit(page, 'review', 'waiting');
  await button(page, 'Approve').waitFor();
  await look(page, 'run-waiting');
  await button(page, 'Approve').click();
  await lit(page, 'pay', 'failed');
  await shows(page, 'The period is closed');
  await look(page, 'run-failed');

  const viewer = await site.visit(`/runs/${id}`, { as: VIC, phone: true, dark: true });
  await shows(viewer, 'The period is closed');
  expect(await viewer.getByRole('button', { name: /Retry|Cancel/ }).count()).toBe(0);
  const top = async (name) => (await viewer.getByRole('region', { name }).boundingBox()).y;
  expect(await top('Timeline')).toBeLessThan(await top('Graph'));
  await look(viewer, 'run-failed-phone');

  await confirm(page, 'Retry from here', 'Retry');
  await lit(page, 'paid', 'completed');
  expect((await site.read(id)).retries).toMatchObject([{ from: 'pay' }]);
  await card(page, 'summary').press('Enter');
  await shows(page, 'Twelve laptops');
  expect(stepOf(page)).toBe('summary');
  await look(page, 'run-retried');
});

it('shows a transcript while its step is at work', async () => {
  let answer;
  erp.answer('/orders/7', { body: { order: 7, vendor: MARKUP } });
  erp.answer('/slow', () => new Promise((resolve) => (answer = resolve)));
  const page = await site.visit(`/runs/${await site.start('audit')}?step=check`, { dark: true });
  await lit(page, 'check', 'running');
  await page.locator('summary', { hasText: '/orders/7' }).press('Enter');
  await shows(page, '<b>Acme</b>');
  await look(page, 'run-running');
  await eventually(() => answer({}));
  await shows(page, 'The invoice agrees with its order.');
  await lit(page, 'end', 'completed');
  await button(page, 'Data').click();
  await page.locator('.plan li', { hasText: 'done' }).first().waitFor();
  await look(page, 'run-plan');
});

it("pages a loop's items, and finds those that failed or wait", async () => {
  const kinds = { 12: 'large', 40: 'large', 870: 'bad' };
  const bills = Array.from({ length: 900 }, (_, at) => ({ bill: `INV-${1000 + at}`, kind: kinds[at] ?? 'usual' }));
  const page = await site.visit(`/runs/${(await site.run('batch', bills)).id}`);
  await shows(page, '2 waits are open');
  await button(page, 'Approve').waitFor();
  await look(page, 'loop-waiting');
  await button(page, 'Approve').click();
  await button(page, 'Go to bills[40].review').waitFor();
  await button(page, 'Approve').waitFor({ state: 'detached' });
  await button(page, 'Failed').click();
  await line(page, /^\[870\]/).click();
  await lit(page, 'refuse', 'failed');
  await shows(page, 'This bill has no order.');
  await look(page, 'loop-failed');
  await page.getByLabel('Index').fill('455');
  await page.getByLabel('Index').press('Enter');
  await line(page, /^\[455\].*INV-1455/).waitFor();
  await lit(page, 'bills.booked', 'completed');
  expect(await card(page, 'booked').locator('[data-status]').count()).toBe(0);
  await button(page, 'Later items').click();
  await line(page, /^\[460\]/).waitFor();
  await page.setViewportSize({ width: 375, height: 740 });
  await line(page, /^\[461\]/).click();
  await look(page, 'loop-phone');
});

it("follows a child to its parent, whose cancelling leaves the child's write uncertain", async () => {
  erp.answer('/payments', 'drop');
  const parent = await site.run('month', invoice(900));
  const page = await site.visit(`/runs/${parent.id}`, { as: LEE });
  await page.locator('.wait').waitFor();
  await look(page, 'run-unknown-write');
  await confirm(page, 'Cancel', 'Cancel the run');
  await lit(page, 'child', 'cancelled');
  await page.getByRole('region', { name: 'Child runs' }).getByRole('link').click();
  await shows(page, 'These writes may have taken effect');
  expect(await button(page, 'Retry').count()).toBe(0);
  await look(page, 'run-cancelled-child');
  await page.getByRole('link', { name: parent.id }).click();
  await button(page, 'Retry').waitFor();
});

it('finds the wait of any item, however many are open', async () => {
  const { id } = await site.run('batch', Array(230).fill({ kind: 'large' }));
  const page = await site.visit(`/runs/${id}?step=bills[229].review`);
  await button(page, 'Approve').click();
  await lit(page, 'bills.booked', 'completed');
  await button(page, 'List them').click();
  await page.getByRole('dialog').getByRole('link', { name: 'review' }).first().waitFor();
  await look(page, 'waits');
});

it('fetches a large output only when asked', async () => {
  const { id } = await site.run('echo', { text: `Begins ${'x'.repeat(100_000)}` });
  const page = await site.visit(`/runs/${id}?step=copy`);
  await button(page, 'Show all 98 KB').waitFor();
  expect(await page.getByText('Begins').count()).toBe(0);
  await button(page, 'Show all 98 KB').click();
  await shows(page, 'Begins');
});

it('keeps its filters in the address, and shows new runs by itself', async () => {
  const page = await site.visit('/runs', { as: VIC });
  await page.getByLabel('Status').selectOption('failed');
  await page.getByLabel('Since').fill('2020-01-01');
  expect(new URL(page.url()).search).toBe('?status=failed&since=2020-01-01');
  await shows(page, 'No run matches');
  expect(await button(page, 'Start a run').count()).toBe(0);
  await site.run('batch', 'no list');
  await shows(page, 'type_mismatch');
  await page.getByLabel('Error code').fill('other');
  await button(page, 'Clear the filters').click();
  await page.getByRole('link', { name: /batch/ }).first().waitFor();
  await look(page, 'list');
  await page.setViewportSize({ width: 375, height: 740 });
  await look(page, 'list-phone');
  await page.goto(`${page.url()}/run_absent`);
  await shows(page, 'There is no run');
  await look(page, 'run-absent');
});
