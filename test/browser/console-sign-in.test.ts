import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { listen } from '../../cli/dev/server.ts';
import { spawnStepwell } from '../../examples/demo/stepwell.ts';
import { capture, expectAccessible, openDevConsole } from '../support/console.ts';
import { DANA, VIC } from '../support/stage.ts';

let site;
beforeAll(async () => {
  const next = { approved: 'end', rejected: 'end', expired: 'end' };
  const ask = { type: 'approval', approvers: [DANA], exclude: [], description: 'Pay?', next };
  site = await openDevConsole({ agents: { asks: { nodes: { ask, end: { type: 'end' } } } } });
});
afterAll(() => site.close());

it('signs the first owner in by the printed address, and another member by `stepwell console`', async () => {
  const page = await site.visit('/runs', { as: null, phone: true });
  await page.getByText('signs you in with no mail').waitFor();
  await expectAccessible(page);
  await capture(page, 'sign-in-phone');
  const [, printed] = /Console: (\S+)/.exec(site.host.dev.printed.stdout);
  await page.goto(printed);
  await page.getByTitle(DANA).waitFor({ state: 'attached' });
  expect(page.url()).not.toContain('ticket');
  // Safari would drop a Secure one.
  expect(await page.context().cookies()).toMatchObject([{ httpOnly: true, secure: false, sameSite: 'Lax' }]);

  await page.getByRole('button', { name: 'Sign out' }).click();
  await page.getByLabel('Email address').waitFor();
  await page.goto(printed);
  await page.getByText('was used or has expired').waitFor();
  const command = (as) => spawnStepwell(['console', '--project', site.dir, '--as', as]).ended;
  await page.goto((await command(VIC)).stdout.trim());
  await page.getByTitle(VIC).waitFor({ state: 'attached' });
  expect(await command('nobody@example.com')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('not a member'),
  });
});

it('gives no address to a key or a session', async () => {
  const page = await site.visit('/settings/members');
  const headers = { 'stepwell-organization': 'acme' };
  expect((await page.request.post(`${site.url}/dev/console`, { headers })).status()).toBe(404);
  expect((await site.api('POST', '/dev/console')).status).toBe(404);
});

it.each(['127.0.0.1', 'localhost'])('lets a page at %s on another port neither act, read nor frame', async (host) => {
  const other = await listen(0);
  onTestFinished(() => other.close());
  other.serve(
    () => new Response('<!doctype html><body>Another app</body>', { headers: { 'content-type': 'text/html' } }),
  );
  const wait = `/v1/waits/${(await site.run('asks')).waits[0].id}`;
  const context = await site.browser.newContext();
  onTestFinished(() => context.close());
  await context.addCookies(await (await site.visit('/settings/members')).context().cookies());
  const page = await context.newPage();
  await page.goto(other.url.replace('127.0.0.1', host));

  const outcomes = await page.evaluate(async (address) => {
    const tried = (path, init) =>
      fetch(address + path, { credentials: 'include', ...init }).then(
        ({ type }) => type,
        () => 'blocked',
      );
    return [
      await tried('/approve', { method: 'POST', headers: { 'stepwell-organization': 'acme' } }),
      await tried('/approve?organization=acme', { method: 'POST', mode: 'no-cors' }),
      await tried('?organization=acme', { mode: 'no-cors' }),
      await tried('?organization=acme'),
      document.cookie,
    ];
  }, site.url + wait);
  expect(outcomes).toEqual(['blocked', 'opaque', 'opaque', 'blocked', '']);

  await page.setContent(
    `<iframe src="${site.url}/console/acme/runs"></iframe><a href="${site.url}${wait}?organization=acme">Go</a>`,
  );
  expect(page.frames()[1].url()).not.toContain('/console/');
  await page.getByRole('link').click();
  await page.getByText('sent from another site').waitFor();
  const { body } = await site.admin('GET', wait);
  expect([body.status, body.history.filter(({ by }) => by === DANA)]).toEqual(['open', []]);
});
