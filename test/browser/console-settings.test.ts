import { afterAll, beforeAll, expect, it } from 'vitest';
import { capture, expectAccessible, openConsole } from '../support/console.ts';
import { CLIENT } from '../support/identity-provider.ts';
import { callOf, DOCUMENT, startOAuthVendor } from '../support/oauth-stage.ts';
import { DANA, KIM, VIC } from '../support/stage.ts';

const MARKUP = '<img src=x onerror=alert(1)>';
const SECTIONS = ['connections', 'secrets', 'members', 'keys', 'knowledge', 'deliveries', 'audit'];
let site;
let vendor;

beforeAll(async () => {
  vendor = await startOAuthVendor();
  const demo = { type: 'scripted', replies: ['Yes.'] };
  const hook = { type: 'webhook', verify: { scheme: 'standard', secret: 'HOOK_SECRET' } };
  site = await openConsole({
    config: { connections: { demo, ledger: vendor.connection(), mailbox: vendor.connection({ per: 'member' }) } },
    files: { 'accounts.json': DOCUMENT, 'knowledge/handbook/leave.md': '# Leave\n\nEveryone has 30 days of leave.' },
    secrets: { CLIENT_SECRET: CLIENT.secret },
    agents: {
      books: { nodes: { call: callOf('ledger') } },
      orders: { trigger: hook, nodes: { end: { type: 'end' } } },
    },
  });
});
afterAll(() => Promise.all([site?.close(), vendor.close()]));

const button = (page, name) => page.getByRole('button', { name, exact: true });
const row = (page, text) => page.getByRole('row').filter({ hasText: text });

it('connects with one click, comes back, and disconnects', async () => {
  vendor.provider.person = { email: DANA };
  const page = await site.visit('/settings');
  await button(page, 'Connect ledger').click();
  await button(page, 'Disconnect ledger').waitFor();
  expect(page.url()).toBe(`${site.url}/console/acme/settings/connections`);
  expect((await site.run('books')).status).toBe('completed');
  expect(await page.getByRole('button', { name: /^Connect/ }).count()).toBe(1);
  await button(page, 'Disconnect ledger').click();
  await button(page, 'Disconnect').click();
  await button(page, 'Connect ledger').waitFor();
  await button(page, `Connect mailbox for ${DANA}`).click();
  await button(page, `Disconnect mailbox for ${DANA}`).waitFor();
});

it('sets a secret from the keyboard, and never shows it', async () => {
  const page = await site.visit('/settings/secrets');
  await button(page, 'New secret').press('Enter');
  await page.getByRole('dialog').waitFor();
  await page.keyboard.type('ERP TOKEN');
  await page.keyboard.press('Tab');
  await page.keyboard.type('hunter2-value\n');
  await button(page, 'Save').press('Enter');
  await page.getByRole('alert').getByText('letters, digits').waitFor();
  await expectAccessible(page);
  await capture(page, 'secret-refused');
  await page.getByLabel('Name').fill('ERP_TOKEN');
  const [sent] = await Promise.all([page.waitForRequest(/ERP_TOKEN/), page.keyboard.press('Enter')]);
  expect(sent.postDataJSON()).toEqual({ value: 'hunter2-value' });
  await row(page, 'ERP_TOKEN').waitFor();
  expect(await page.content()).not.toContain('hunter2');
});

it('shows a new key once, and revokes it', async () => {
  const page = await site.visit('/settings/keys');
  await button(page, 'New key').click();
  await page.getByLabel('Member').selectOption(KIM);
  await page.getByLabel('Reaches').selectOption('orders');
  await capture(page, 'key-new');
  await button(page, 'Create').click();
  const key = await page.getByRole('figure', { name: 'The key' }).locator('pre').textContent();
  await expectAccessible(page);
  await capture(page, 'key-shown');
  const use = () => site.host.fetch('/v1/agents', { headers: { authorization: `Bearer ${key}` } });
  expect((await (await use()).json()).items).toMatchObject([{ name: 'orders' }]);
  await button(page, 'Done').click();
  expect(await page.content()).not.toContain(key);
  await row(page, KIM).getByRole('button').click();
  await button(page, 'Revoke').click();
  await row(page, 'Revoked').waitFor();
  expect((await use()).status).toBe(401);
});

it('uploads, searches and removes documents, and names the one that is refused', async () => {
  const page = await site.visit('/settings/knowledge', { as: KIM });
  await page.getByRole('link', { name: 'handbook' }).click();
  await button(page, 'Upload documents').click();
  const name = `${MARKUP} #1 100%.txt`;
  const file = (named, text) => ({ name: named, mimeType: 'text/plain', buffer: Buffer.from(text) });
  await page
    .getByLabel('Files')
    .setInputFiles([file('leave.md', 'None.'), file(name, `Refunds take a week. ${MARKUP}`)]);
  await button(page, 'Upload').click();
  expect(await page.getByRole('alert').textContent()).toMatch(/^1 of 2 uploaded.\nleave.md: .*comes from the project/);
  await capture(page, 'upload-refused');
  await button(page, 'Close').click();
  await row(page, name).waitFor();
  expect(await row(page, 'leave.md').getByRole('button').count()).toBe(0);
  await capture(page, 'documents');
  await page.getByLabel('Words to search for').fill('refunds');
  await page.keyboard.press('Enter');
  await page.getByRole('article').getByText(`a week. ${MARKUP}`).waitFor();
  await expectAccessible(page);
  await capture(page, 'search');
  await button(page, 'Clear').click();
  await button(page, `Remove ${name}`).click();
  await button(page, 'Remove').click();
  await row(page, name).waitFor({ state: 'detached' });
});

it('filters deliveries and the audit log, by the address', async () => {
  await site.deliver('orders', '{}', { secret: `whsec_${btoa('another key')}` });
  const page = await site.visit('/settings/deliveries');
  await row(page, 'Refused').waitFor();
  await page.getByLabel('Agent', { exact: true }).selectOption('books');
  await page.getByText('Nothing was refused').waitFor();
  await capture(page, 'deliveries-empty');
  await page.getByRole('link', { name: 'Audit log' }).click();
  await row(page, 'HOOK_SECRET').first().waitFor();
  await page.getByLabel('Kind').selectOption('member');
  await page.reload();
  await row(page, 'member.added').first().waitFor();
  expect(await row(page, 'HOOK_SECRET').count()).toBe(0);
  await page.getByLabel('Since').fill('2999-01-01');
  await page.getByText('No entries match').waitFor();
});

it('says so where there is nothing yet', async () => {
  const page = await site.visit('/runs', { phone: true });
  await page.route(/v1\/(connections|secrets|keys|knowledge)$/, (route) =>
    route.fulfill({ json: { items: [], cursor: null } }),
  );
  for (const section of ['connections', 'secrets', 'keys', 'knowledge']) {
    await page.goto(`${site.url}/console/acme/settings/${section}`);
    expect(await page.locator('.empty').textContent()).toContain(`No ${section}`);
    await capture(page, `${section}-empty-phone`);
  }
});

it('offers a viewer only what they may use', async () => {
  const page = await site.visit('/settings/keys', { as: VIC });
  await page.getByText('This section is for owners').waitFor();
  const tabs = page.getByRole('navigation', { name: 'Settings' }).getByRole('link');
  expect(await tabs.allTextContents()).toEqual(['Connections', 'Members', 'Knowledge', 'Deliveries']);
  const offered = [];
  for (const name of await tabs.allTextContents()) {
    await tabs.getByText(name).click();
    await page.getByRole('region', { name }).or(page.getByText('Nothing was refused')).waitFor();
    offered.push(...(await page.getByRole('main').getByRole('button').allTextContents()));
  }
  expect(offered).toEqual(['Connect']);
});

it.each([
  ['desktop', {}],
  ['phone', { phone: true, dark: true }],
])('fits and is accessible on a %s, and says when the server fails', async (size, options) => {
  const page = await site.visit('/settings/members', options);
  for (const section of SECTIONS) {
    await page.locator(`nav a[href$="/settings/${section}"]`).click();
    await page.getByRole('region', { name: section }).or(page.locator('.empty')).waitFor();
    expect(
      await page
        .locator('main, .table')
        .evaluateAll((all) => all.filter((it) => it.scrollWidth > it.clientWidth).length),
      section,
    ).toBe(0);
    await expectAccessible(page);
    await capture(page, `${section}-${size}`);
  }
  await page.route('**/v1/keys', (route) => route.fulfill({ status: 409, json: { detail: 'Not now.' } }));
  await page.goto(`${site.url}/console/acme/settings/keys`);
  await page.getByRole('alert').getByText('Not now.').waitFor();
  await capture(page, `failing-${size}`);
});
