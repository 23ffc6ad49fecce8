import { expect, onTestFinished, test } from 'vitest';
import { launchBrowser, serveStage } from '../support/browser.ts';
import { CLIENT } from '../support/identity-provider.ts';
import { DOCUMENT, startOAuthVendor } from '../support/oauth-stage.ts';
import { VIC } from '../support/stage.ts';

test('a member signs in and is sent on to the vendor, and needs no click the next time', async () => {
  const [vendor, browser] = await Promise.all([startOAuthVendor(), launchBrowser()]);
  const stage = await serveStage({
    config: { connections: { own: vendor.connection({ per: 'member' }) } },
    files: { 'accounts.json': DOCUMENT },
    secrets: { CLIENT_SECRET: CLIENT.secret },
  });
  onTestFinished(() => browser.close().then(() => Promise.all([stage.close(), vendor.close()])));
  const page = await browser.newPage();
  const open = async () =>
    page.goto((await stage.api('POST', '/v1/connections/own/authorizations', {}, { as: VIC })).body.url);
  const outcome = () => page.getByText('is connected for').textContent();
  await open();
  await page.getByLabel('Email address').fill(VIC);
  await page.getByRole('button').click();
  await page.getByLabel('Code').waitFor();
  await page.getByLabel('Code').fill(/\d{8}/.exec((await stage.mails('sign-in code'))[0].text)[0]);
  await page.getByRole('button', { name: 'Sign in' }).click();
  expect(await outcome()).toContain(VIC);
  await open();
  expect(await outcome()).toContain(VIC);
});
