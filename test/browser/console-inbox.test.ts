import { afterAll, beforeAll, expect, it } from 'vitest';
import { parseJson } from '../../shared/values/json.ts';
import { historyOf, reviewOf } from '../support/approvals.ts';
import { capture, expectAccessible, openConsole } from '../support/console.ts';
import { startDestination } from '../support/destination.ts';
import { DANA, KIM, LEE, VIC } from '../support/stage.ts';

const MARKUP = '<img src=x onerror=alert(1)>';
const BILL = parseJson(`{"vendor": "${MARKUP}", "account": 9007199254740993123, "amount": 1200.5,
  "payee": "Acme\\u202e Ltd", "lines": [{ "item": "Paper", "count": 40 }]}`);
const fields = {
  order: { type: 'number', label: 'Order number', required: true },
  due: 'date',
  urgent: 'boolean',
  team: { type: 'choice', options: ['Sales', 'Support'] },
};
const asking = (settings) => ({
  nodes: {
    ask: {
      type: 'ask',
      to: VIC,
      question: 'Which order is this?',
      ...settings,
      next: { answered: 'end', expired: 'end' },
    },
    end: { type: 'end' },
  },
});

let site;
let destination;
const button = (page, name) => page.getByRole('button', { name, exact: true });
const waitOf = async (agent, input) => (await site.run(agent, input)).waits[0];
const outputOf = async (wait) => (await site.ended(wait.runId)).output;

async function look(page, name) {
  expect(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth)).toBe(true);
  await expectAccessible(page);
  await capture(page, name);
}

beforeAll(async () => {
  destination = await startDestination();
  destination.answer('/pay', 'drop');
  site = await openConsole({
    config: { network: { allow: ['127.0.0.1'] } },
    agents: {
      bill: reviewOf({ approvers: [VIC], editable: ['amount', 'account'] }),
      pair: reviewOf({ approvers: [LEE, KIM], quorum: 2, editable: ['amount'], description: `Pay ${MARKUP}?` }),
      order: asking({ fields }),
      why: asking({}),
      pays: { nodes: { pay: { type: 'http', method: 'POST', url: `${destination.url}/pay`, body: { amount: 5 } } } },
    },
  });
});

afterAll(async () => {
  await site?.close();
  destination.close();
});

it('says when nothing waits, and when a wait does not exist', async () => {
  const page = await site.visit('/inbox', { as: VIC, phone: true });
  await page.getByText('Nothing is waiting for you').waitFor();
  await look(page, 'inbox-empty-phone');
  await page.goto(`${page.url()}/nothing`);
  await page.getByText('There is no wait "nothing"').waitFor();
  await capture(page, 'wait-failing-phone');
});

it('approves on a phone with an edit, and keeps every digit', async () => {
  const [wait] = [await waitOf('bill', BILL), await waitOf('pair', BILL)];
  const page = await site.visit('/inbox', { as: VIC, phone: true });
  await page.getByRole('link', { name: /Inbox\s*1\s*waiting for you/ }).waitFor();
  await page.getByRole('link', { name: 'All', exact: true }).click();
  await page.getByText(`Pay ${MARKUP}?`).waitFor();
  await look(page, 'inbox-all-phone');
  await page.getByRole('link', { name: /Pay the bill/ }).click();
  const data = await page.getByRole('region', { name: 'Data' }).innerText();
  for (const text of [MARKUP, '9007199254740993123', 'Acme\\u202e Ltd']) expect(data).toContain(text);
  await look(page, 'approval-phone');
  await page.getByText('Change before approving').click();
  await page.getByLabel('account').fill('many');
  expect(await button(page, 'Approve').isDisabled()).toBe(true);
  await page.getByLabel('account').fill('9007199254740993124');
  await page.getByLabel('account').press('Enter');
  await page.getByLabel('Comment').fill('Their new account.');
  await look(page, 'approval-edit-phone');
  const sent = page.waitForRequest('**/approve');
  await button(page, 'Approve with changes').click();
  expect((await sent).postDataJSON().dataHash).toBe(wait.dataHash);
  await page.getByText(`Approved, as decided by ${VIC}`).waitFor();
  const edited = { ...BILL, account: 9007199254740993124n };
  expect(await outputOf(wait)).toMatchObject({ decision: 'approved', comment: 'Their new account.', data: edited });
  expect(await page.getByText('no longer counts').count()).toBe(0);
});

it("keeps the data in view when another's edit arrives, until the reader asks for the new", async () => {
  const wait = await waitOf('pair', BILL);
  const page = await site.visit(`/inbox/${wait.id}`, { as: KIM });
  await page.getByText('Change before approving').click();
  await page.getByLabel('amount').fill('1');
  await page.getByLabel('Comment').fill('Fine by me.');
  await site.decide(wait, 'approve', LEE, { edits: { amount: 9999.25 }, comment: 'With tax.' });
  await button(page, 'Show the new data').waitFor();
  expect(await page.locator('main').textContent()).not.toContain('9999.25');
  expect(await button(page, 'Approve with changes').isDisabled()).toBe(true);
  expect(await historyOf(site, wait, 'viewed')).toMatchObject([{ by: KIM, dataHash: wait.dataHash }]);
  await look(page, 'approval-changed');
  await button(page, 'Show the new data').click();
  await page.getByRole('region', { name: 'Data' }).getByText('9999.25').waitFor();
  await button(page, 'Approve').press('Enter');
  expect(await outputOf(wait)).toMatchObject({ by: [LEE, KIM], data: { amount: 9999.25 } });
  await page.getByText('History').click();
  await page.getByText('changed amount from 1200.5 to 9999.25').waitFor();
  await page.getByText(`${KIM} approved: “Fine by me.”`).waitFor();
  await look(page, 'approval-closed');
});

it('does not count a vote on data that changed a moment before', async () => {
  const wait = await waitOf('pair', BILL);
  const page = await site.visit('/inbox', { as: KIM });
  await page.route('**/progress', (route) => route.abort());
  await page.goto(`${page.url()}/${wait.id}`);
  await button(page, 'Approve').waitFor();
  await site.decide(wait, 'approve', LEE, { edits: { amount: 9999.25 } });
  await button(page, 'Approve').click();
  await page.getByRole('alert').getByText('The data has changed since it was shown').waitFor();
  await page.unroute('**/progress');
  await button(page, 'Show the new data').waitFor();
  expect(await page.locator('main').textContent()).not.toContain('9999.25');
  expect(await historyOf(site, wait, 'voted')).toMatchObject([{ by: LEE }]);
});

it('offers nothing to someone who is not asked, and lets an owner hand over a place', async () => {
  const wait = await waitOf('pair', BILL);
  const viewer = await site.visit(`/inbox/${wait.id}`, { as: VIC });
  await viewer.getByText('is not one of this request').waitFor();
  expect(await viewer.locator('main button').count()).toBe(0);
  const owner = await site.visit(`/inbox/${wait.id}`, { as: DANA, dark: true });
  await button(owner, 'Hand over').click();
  await owner.getByLabel('In place of').selectOption(KIM);
  await owner.getByLabel('Ask this member').fill('nobody@example.com');
  await owner.keyboard.press('Enter');
  await owner.getByRole('dialog').getByText('is not a member').waitFor();
  await look(owner, 'hand-over-dark');
  await owner.getByLabel('Ask this member').fill(VIC);
  await owner.keyboard.press('Enter');
  await button(viewer, 'Reject').click();
  expect(await outputOf(wait)).toMatchObject({ decision: 'rejected', by: [VIC] });
});

it('answers a question, with fields or in words', async () => {
  const [order, why] = [await waitOf('order'), await waitOf('why')];
  const page = await site.visit(`/inbox/${order.id}`, { as: VIC, phone: true, dark: true });
  await page.getByLabel('Order number').fill('soon');
  await button(page, 'Send answer').click();
  await page.getByText('Correct what is marked').waitFor();
  await look(page, 'question-phone-dark');
  await page.getByLabel('Order number').fill('12345678901234567890');
  await page.getByLabel('urgent').selectOption('Yes');
  await button(page, 'Send answer').click();
  await page.getByRole('region', { name: 'Answer' }).getByText('12345678901234567890').waitFor();
  expect(await outputOf(order)).toEqual({ order: 12345678901234567890n, due: null, urgent: true, team: null });
  await page.goto(page.url().replace(order.id, why.id));
  await page.getByLabel('Your answer').fill('The first.');
  await button(page, 'Send answer').click();
  expect(await outputOf(why)).toBe('The first.');
});

it('lets an operator say that an unknown write happened', async () => {
  const wait = await waitOf('pays');
  const page = await site.visit('/inbox?show=all', { as: LEE });
  await page.getByText('Unknown write').waitFor();
  await capture(page, 'inbox-all');
  await page.getByText('Unknown write').click();
  expect(await button(page, 'Resolve').isDisabled()).toBe(true);
  await page.getByRole('radio', { name: 'It happened' }).press('Space');
  await page.getByLabel('What the destination answered').fill('{ "id": 9007199254740993 }');
  await look(page, 'unknown-write');
  await page.setViewportSize({ width: 375, height: 1100 });
  await capture(page, 'unknown-write-phone');
  await button(page, 'Mark as done').click();
  expect((await outputOf(wait)).body).toEqual({ id: 9007199254740993n });
  expect(destination.received('/pay')).toHaveLength(1);
});
