import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { capture, expectAccessible, openConsole, openDevConsole } from '../support/console.ts';
import { KIM, VIC } from '../support/stage.ts';

const MARKUP = '<b onmouseover=alert(1)>Greets</b> people.';
const nodes = { end: { type: 'end' } };
const greeter = (prompt) => ({
  description: MARKUP,
  trigger: { type: 'schedule', cron: '0 9 1 7 *', timezone: 'Europe/Paris' },
  nodes: {
    think: { type: 'think', prompt: `Greet them.\n${prompt}`, next: 'end' },
    end: { type: 'end', output: '{{ trigger.input.name }}' },
  },
});
const button = (page, name) => page.getByRole('button', { name, exact: true });

async function look(page, name) {
  expect(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth)).toBe(true);
  await expectAccessible(page);
  await capture(page, name);
}

describe('released agents', () => {
  let site;
  const read = async () => (await site.api('GET', '/v1/agents/greeter')).body;

  beforeAll(async () => {
    const channels = { widget: { origins: ['https://shop.example.com'] } };
    site = await openConsole({
      config: {
        connections: { demo: { type: 'scripted', replies: ['Hello.'], price: { input: 100, output: 100 } } },
        defaultModel: { credentialId: 'demo', model: 'any' },
      },
      agents: {
        greeter: greeter('Be brief.'),
        orders: { trigger: { type: 'webhook', verify: { scheme: 'none' } }, nodes },
        shop: {
          trigger: { type: 'chat', access: 'public', channels },
          nodes: { say: { type: 'respond', text: 'Hi.' } },
        },
      },
    });
    await site.change({ agents: { greeter: greeter('Be warm.') } });
    await Promise.all([{ name: 'Ada' }, { name: 'Bo' }, { name: 'Cy' }, {}].map((input) => site.run('greeter', input)));
  });
  afterAll(() => site?.close());

  it('shows a viewer the list, the figures, the firings and the difference, and offers no change', async () => {
    const page = await site.visit('/agents', { as: VIC });
    await page.getByText(MARKUP).waitFor();
    expect(await page.getByText('New agent').count()).toBe(0);
    await look(page, 'agents');
    await page.getByRole('link', { name: 'greeter' }).press('Enter');
    await page.locator('del', { hasText: 'Be brief.' }).waitFor();
    expect(await page.locator('ins').allInnerTexts()).toEqual(['      Be warm.']);
    await page.getByText('unchanged › nodes: › think:').waitFor();
    await page.getByText('25%').waitFor();
    await expect.poll(() => page.locator('.firings time').count()).toBe(5);
    expect(await page.getByRole('button', { name: /Pause|Start a run|Roll back|Promote/ }).count()).toBe(0);
    expect(await page.getByRole('link', { name: 'View' }).getAttribute('href')).toMatch(/\/agents\/greeter\/edit$/);
    await page.setViewportSize({ width: 1280, height: 1100 });
    await look(page, 'agent');
    await button(page, '24 hours').click();
    await page.getByText('Show the figures').click();
    await expect.poll(() => page.getByRole('region', { name: 'Figures' }).locator('tbody tr').count()).toBe(24);
  });

  it('rolls back and promotes after showing what changes, and pauses and resumes', async () => {
    const page = await site.visit('/agents/greeter', { as: KIM, phone: true });
    await page.getByText('25%').waitFor();
    await look(page, 'agent-phone');
    await button(page, 'Roll back to release 1').click();
    await page.getByRole('dialog').locator('ins', { hasText: 'Be brief.' }).waitFor();
    await look(page, 'roll-back-phone');
    await button(page, 'Roll back').click();
    await button(page, 'Promote release 2').waitFor();
    expect((await read()).live).toBe(1);
    await button(page, 'Promote release 2').click();
    await button(page, 'Promote').click();
    await button(page, 'Pause').click();
    await button(page.getByRole('dialog'), 'Pause').click();
    await page.getByText('None while it is paused').waitFor();
    expect(await read()).toMatchObject({ live: 2, paused: true });
    expect(await button(page, 'Start a run').count()).toBe(0);
    await capture(page, 'agent-paused-phone');
    await button(page, 'Resume').click();
    await button(page, 'Start a run').click();
    await page.getByRole('dialog').getByLabel('Input').fill('{ "name": "Di" }');
    await button(page, 'Start').click();
    await page.waitForURL(/\/runs\/\w+/);
  });

  it("copies a trigger's address, and says when there is no such agent", async () => {
    const page = await site.visit('/agents/shop', { as: VIC, phone: true, dark: true });
    await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
    await button(page, 'Copy: Widget').click();
    await button(page, 'Copied').waitFor();
    const snippet = `<script src="${site.url}/widget.js" data-chat="acme/shop" async></script>`;
    expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(snippet);
    await page.getByText('No runs in the last 7 days').waitFor();
    await look(page, 'agent-empty-phone-dark');
    await page.goto(page.url().replace('shop', 'nobody'));
    await page.getByText('There is no agent "nobody"').waitFor();
    await capture(page, 'agent-failing-phone-dark');
  });

  it('says what the figures leave out', async () => {
    const page = await site.visit('/agents/greeter', { as: VIC, dark: true });
    const { body } = await site.api('GET', '/v1/agents/greeter/statistics?days=30');
    const busy = (at) => ({
      runs: 150 + ((at * 37) % 90),
      failed: at % 4,
      medianMs: 900 + at * 20,
      p95Ms: 2500 + (at % 5) * 400,
    });
    const periods = body.periods.map((period, at) => ({
      ...period,
      ...(at >= 18 && { ...busy(at), ...(at >= 27 ? { costUsd: 1.5 } : { unread: 160 }) }),
    }));
    const total = { ...body.total, runs: 2000, failed: 18, costUsd: 4.5, unread: 1500, unpriced: 1 };
    await page.route('**/statistics?days=30*', (route) =>
      route.fulfill({ json: { total, periods, seenSince: periods[18].from } }),
    );
    await button(page, '30 days').click();
    for (const text of [
      'Only the latest 2,000 runs',
      'leaves out 1,500 runs',
      'leaves out 1 run with',
      'At least $4.50',
    ])
      await page.getByText(text).waitFor();
    await look(page, 'agent-partial-dark');
  });
});

describe('drafts', () => {
  let site;
  const draft = (output) => ({ agents: { hello: { nodes: { end: { type: 'end', output } } } } });

  beforeAll(async () => {
    site = await openDevConsole({});
  });
  afterAll(() => site?.close());

  it('offers a builder a new agent, lists a faulty file, and compares the draft with a release', async () => {
    const page = await site.visit('/agents', { as: KIM, phone: true });
    await page.getByText('No agents yet').waitFor();
    expect(await page.getByRole('link', { name: 'New agent' }).getAttribute('href')).toMatch(/\/new-agent$/);
    await look(page, 'agents-empty-phone');
    await site.change(draft({ id: 9007199254740993n }));
    const file = join(site.dir, 'agents/hello.json');
    writeFileSync(file, readFileSync(file, 'utf8').replace('993', '992'));
    writeFileSync(join(site.dir, 'agents/broken.yaml'), 'name: [');
    await site.host.deploy();
    await page.reload();
    expect(await page.getByRole('link', { name: '1 fault' }).getAttribute('href')).toMatch(/\/agents\/broken\/edit$/);
    await look(page, 'agents-faults-phone');
    await page.getByRole('link', { name: 'hello' }).click();
    await page.getByRole('link', { name: 'Edit' }).waitFor();
    await page.locator('del', { hasText: 'id: 9007199254740993' }).waitFor();
    expect(await page.locator('ins').allInnerTexts()).toEqual(['      id: 9007199254740992']);
    await page.locator('ins').scrollIntoViewIfNeeded();
    await look(page, 'agent-draft-phone');
  });
});
