import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { makeProject, OWNER, SETTINGS, until } from '../support/cli.ts';
import { CLIENT } from '../support/identity-provider.ts';
import { DOCUMENT, formPost, newBrowser, startOAuthVendor, vendorLinkIn } from '../support/oauth-stage.ts';

test('connect prints the address and waits, under dev and with --url', async () => {
  const vendor = await startOAuthVendor();
  onTestFinished(vendor.close);
  const connections = { shared: vendor.connection(), own: vendor.connection({ per: 'member' }) };
  const project = await makeProject({
    'stepwell.yaml': `${SETTINGS}connections: ${JSON.stringify(connections)}\n`,
    'accounts.json': DOCUMENT,
    '.env': `CLIENT_SECRET=${CLIENT.secret}\n`,
  });
  expect((await project.run(['connect', 'shared'])).stderr).toContain('Start `stepwell dev`');
  const dev = await project.dev();
  async function signIn(browser, address) {
    await browser(address, formPost({ email: OWNER }));
    const folder = join(project.dir, '.stepwell/mail');
    const [, code] = /code is (\d+)/.exec(readFileSync(join(folder, readdirSync(folder)[0]), 'utf8'));
    await browser(address, formPost({ email: OWNER, code, signIn: 'check' }));
  }
  async function connect(args, options) {
    const command = project.spawn(['connect', ...args], options);
    const address = await until('the address', () => /^http\S+(?=\n)/m.exec(command.printed.stderr)?.[0]);
    const browser = newBrowser(fetch);
    if (args.includes('--url')) await signIn(browser, address);
    await browser(dev.url + (await vendor.provider.grant(await vendorLinkIn(await browser(address)))));
    return (await command.ended).stdout;
  }
  expect(await connect(['shared'])).toBe('shared is connected.\n');
  expect(await connect(['own', '--as', OWNER])).toBe(`own is connected for ${OWNER}.\n`);
  const env = { STEPWELL_API_KEY: (await project.run(['keys', 'create', '--member', OWNER])).stdout.trim() };
  expect(await connect(['own', '--url', dev.url], { env })).toBe(`own is connected for ${OWNER}.\n`);
  expect((await project.run(['disconnect', 'shared'])).stdout).toBe('shared is disconnected.\n');
  expect((await project.run(['connections'])).stdout).toMatch(/shared +openapi +shared +not_connected/);
}, 120_000);
