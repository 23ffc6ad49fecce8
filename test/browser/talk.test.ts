import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { answerWith, greeter } from '../support/building.ts';
import { capture, expectAccessible, openDevConsole } from '../support/console.ts';
import { startModelServer } from '../support/model-server.ts';
import { DANA, eventually, KIM, VIC } from '../support/stage.ts';

const MARKUP = '<img src=x onerror=alert(1)>';
const PUBLIC = greeter({ greeting: 'Welcome' }).replace(
  'type: manual',
  'type: form\n  access: public\n  fields: { name: text }',
);
const KEPT = greeter({ name: 'guarded', more: 'writePolicy: { api_call: deny }\n' });

let site;
let server;
beforeAll(async () => {
  server = await startModelServer('openai-compatible', [{ text: 'I am writing', breaks: 'stall' }], { apiKey: null });
  const replies = [
    answerWith(greeter({ next: 'gret' })),
    answerWith(greeter(), `It greets by name. ${MARKUP}`),
    answerWith(PUBLIC, 'A public form starts it now.'),
  ];
  const connections = {
    demo: { type: 'scripted', replies, price: { input: 3, output: 15 } },
    stubborn: { type: 'scripted', replies: ['Which policy do you mean?', answerWith(greeter({ name: 'guarded' }))] },
    willing: { type: 'scripted', replies: [answerWith(KEPT.replace('Hello', 'Hi'))] },
    slow: server.connection,
  };
  const config = { connections, defaultModel: { credentialId: 'demo' } };
  site = await openDevConsole({ config, files: { 'agents/guarded.yaml': KEPT } });
});
afterAll(() => Promise.all([site.close(), server.close()]));

function talkOn(page) {
  const panel = page.getByRole('region', { name: 'Build by conversation' });
  const box = panel.getByLabel('Your request');
  const button = (name) => panel.getByRole('button', { name, exact: true });
  return { panel, box, button, say: (request) => box.fill(request).then(() => box.press('Enter')) };
}

async function openGuarded(connection, options) {
  const page = await site.visit('/agents/guarded/edit', { as: KIM, ...options });
  await page.getByRole('button', { name: 'Describe', exact: true }).click();
  await page.getByLabel('Model connection').selectOption(connection);
  return { page, ...talkOn(page) };
}

test('builds an agent whose first attempt is invalid, then changes it by a second request', async () => {
  const file = join(site.dir, 'agents/greeter.yaml');
  const page = await site.visit('/new-agent', { as: KIM });
  await page.getByLabel('Name').fill('greeter');
  await page.getByRole('button', { name: 'Describe it in words' }).click();
  const { panel, button, say, box } = talkOn(page);
  const acceptAndSave = async () => {
    await button('Accept').press('Enter');
    await page.getByRole('button', { name: 'Save', exact: true }).click();
  };
  await box.waitFor();
  await capture(page, 'empty');

  await say('Greet whoever starts it');
  await panel.getByText(/^2 attempts .* \$0\.0\d+$/).click();
  await panel.getByText('There is no node "gret"').waitFor();
  await panel.getByText(MARKUP).waitFor();
  expect([await panel.locator('img').count(), existsSync(file)]).toEqual([0, false]);
  await expectAccessible(page);
  await capture(page, 'first');
  await acceptAndSave();
  await eventually(() => expect(readFileSync(file, 'utf8')).toBe(greeter()));

  await say('Let anyone start it from a form, and say Welcome');
  await panel.getByText('The form is public: anyone can start a run.').waitFor();
  expect(await panel.locator('del').allTextContents()).toEqual(['  type: manual', expect.stringContaining('Hello')]);
  await capture(page, 'second');
  await button('Enlarge the difference').click();
  await expectAccessible(page);
  await capture(page, 'enlarged');
  await page.keyboard.press('Escape');
  await acceptAndSave();
  await eventually(() => expect(readFileSync(file, 'utf8')).toMatch(/access: public.*Welcome/s));
  await eventually(async () => expect((await fetch(`${site.url}/forms/acme/greeter`)).status).toBe(200));
  expect(existsSync(join(site.dir, 'releases'))).toBe(false);
});

test('shows a question, and a draft that stays faulty, with nothing to accept', async () => {
  const { page, panel, button, say } = await openGuarded('stubborn', { phone: true, dark: true });
  await say('Drop the policy');
  await panel.getByText('Which policy do you mean?').waitFor();
  await say('That of api_call');
  await panel.getByRole('alert').getByText('still has faults after 4 attempts').waitFor();
  expect(await panel.getByText('would go from deny to none').count()).toBe(4);
  expect(await button('Accept').count()).toBe(0);
  await expectAccessible(page);
  await capture(page, 'faulty-phone');
});

test('does not offer a proposal for a draft that has changed since', async () => {
  const { page, panel, button, say } = await openGuarded('willing');
  await say('Say Hi');
  await button('Accept').waitFor();
  await page.getByRole('button', { name: 'YAML', exact: true }).click();
  await page.getByLabel('The agent’s YAML').press('Control+End');
  await page.keyboard.type('# mine');
  await panel.getByText('The draft has changed since').waitFor();
  expect(await button('Accept').isDisabled()).toBe(true);
  await capture(page, 'stale');
});

test('shows progress, and stopping ends the call to the model and gives the request back', async () => {
  const { page, panel, box, button, say } = await openGuarded('willing');
  await say('Say Hi');
  await button('Accept').waitFor();
  await page.getByLabel('Model connection').selectOption('slow');
  await say('Take your time');
  await panel.getByRole('alert').getByText('Name a model').waitFor();
  await capture(page, 'refused');
  await panel.getByLabel('Model', { exact: true }).fill('small');
  await button('Send').click();
  await panel.getByText('12 characters').waitFor();
  await capture(page, 'writing');
  expect(await server.connections()).toBe(1);
  expect(server.requests[0].prompt).toMatch(/Say Hi.*as it stands.*"Hello,.*last proposed.*"Hi,.*Take your time/s);
  await button('Stop').click();
  await eventually(async () =>
    expect([await box.inputValue(), await server.connections()]).toEqual(['Take your time', 0]),
  );
  expect([server.requests.length, await panel.getByRole('alert').count()]).toEqual([1, 0]);
});

test('says so when no model is set, and is not offered to a viewer', async () => {
  const members = [
    { email: DANA, role: 'owner' },
    { email: VIC, role: 'viewer' },
  ];
  writeFileSync(join(site.dir, 'stepwell.yaml'), JSON.stringify({ organization: 'acme', members }));
  await site.host.deploy();
  const page = await site.visit('/agents/other/edit?new=describe');
  await page.getByRole('heading', { name: 'No model is set' }).waitFor();
  await capture(page, 'no-model');
  const viewing = await site.visit('/new-agent', { as: VIC });
  await viewing.getByText('You cannot add an agent here').waitFor();
});
