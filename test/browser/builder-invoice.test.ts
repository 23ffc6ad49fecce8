import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { onCanvas, shows } from '../support/canvas.ts';
import { capture, expectAccessible, openDevConsole } from '../support/console.ts';
import { startDestination } from '../support/destination.ts';
import { DANA, eventually, LEE } from '../support/stage.ts';

const EXAMPLE = parse(readFileSync('examples/pay-invoice/agents/pay-invoice.yaml', 'utf8'));
const INVOICE = readFileSync('examples/pay-invoice/invoice.json', 'utf8');

let erp;
let site;
beforeAll(async () => {
  erp = await startDestination();
  erp.answer('/payments', { status: 201, body: { id: 'pay_1' } });
  const connections = {
    scripted: { type: 'scripted', replies: ['Twenty monitors and their delivery.'] },
    erp: { type: 'http', baseUrl: erp.url },
  };
  site = await openDevConsole({ config: { connections, defaultModel: { credentialId: 'scripted' } } });
});
afterAll(async () => {
  await site?.close();
  erp?.close();
});

const asYaml = (map) =>
  Object.entries(map)
    .map(([key, value]) => `${key}: ${JSON.stringify(value)}`)
    .join('\n');

async function build(page) {
  const canvas = onCanvas(page);
  const { add, fill, choose, button, side, setting } = canvas;
  const more = () => side.getByText('More settings').last().click();
  const { total, summary, review, pay, paid, held } = EXAMPLE.nodes;

  await add('Webhook');
  await choose('verify.scheme', 'standard');
  await fill('verify.secret', 'HOOK_SECRET');
  await more();
  await choose('runAs', DANA);

  await add('Code', 'total');
  await fill('script', total.script);

  await add('Decision', 'limit');
  await fill('rules.0.value', '{{ nodes.total.output.cents }}');
  await setting('rules.0').getByLabel('Test').selectOption('greaterThan');
  await fill('rules.0.greaterThan', '500000');
  await fill('rules.0.exit', 'above');
  await page.keyboard.press('Enter');

  await add('Think', 'summary');
  await fill('prompt', summary.prompt);

  await add('Approval', 'review');
  await shows(canvas.faults.getByText('The exit "rejected" of "review" is not wired'));
  await shows(page.getByRole('group', { name: 'review, Approval, has faults' }));
  await capture(page, 'faults');
  await fill('approvers', LEE);
  await fill('description', review.description);
  await fill('data', asYaml(review.data));
  await more();
  await fill('expiresIn', '3d');

  await add('HTTP', 'pay');
  await more();
  await choose('credentialId', 'erp');
  await choose('method', 'POST');
  await fill('url', pay.url);
  await fill('body', asYaml(pay.body));

  await add('End', 'paid');
  await fill('output', asYaml(paid.output));

  await canvas.select('review');
  await button('Add a step at: rejected').click();
  await add('End', 'held');
  await fill('output', asYaml(held.output));

  await button('Show all of it').click();
  await canvas.drag(canvas.dot('limit', 'otherwise'), canvas.head('pay'));
  await canvas.select('review');
  await side.getByLabel('expired leads to').selectOption('held');
  await shows(canvas.faults.getByText('No faults'));
}

async function release(page, version) {
  const { button } = onCanvas(page);
  await button('Release').click();
  await button('Release', page.getByRole('dialog')).click();
  await shows(page.getByText(`Made release ${version}`));
}

test('the invoice agent is built from nothing, run, approved, released twice and rolled back', async () => {
  const page = await site.visit('/new-agent');
  page.setDefaultTimeout(20_000);
  const canvas = onCanvas(page);
  const { button } = canvas;
  await page.getByLabel('Name').fill('pay-invoice');
  await expectAccessible(page);
  await capture(page, 'new-agent');
  await button('Start on the canvas').click();
  await shows(canvas.card('$trigger'));
  await capture(page, 'empty');
  await build(page);

  await button('Test run').click();
  await page.getByRole('dialog').getByLabel('Input').fill(INVOICE);
  await button('Start').click();
  await shows(page.getByRole('group', { name: 'review, Approval, waiting' }));
  expect(await canvas.wire('limit', 'above').getAttribute('class')).toContain('taken');
  expect(await canvas.wire('limit', 'otherwise').getAttribute('class')).not.toContain('taken');
  await capture(page, 'test-run');
  await expectAccessible(page);
  expect(erp.received('/payments')).toEqual([]);

  const written = parse(readFileSync(join(site.dir, 'agents/pay-invoice.yaml'), 'utf8'));
  const review = { ...EXAMPLE.nodes.review, approvers: LEE };
  expect(written.nodes).toEqual({ ...EXAMPLE.nodes, review });
  expect(written.trigger).toEqual({
    ...EXAMPLE.trigger,
    verify: { scheme: 'standard', secret: 'HOOK_SECRET' },
    runAs: DANA,
  });

  const inbox = await site.visit('/inbox', { as: LEE });
  await inbox.getByRole('link', { name: /An invoice for 6425\.00 is due/ }).click();
  await button('Approve', inbox).click();
  await shows(page.getByRole('group', { name: 'paid, End, completed' }));
  const payments = erp.received('/payments').map(({ body }) => body);
  expect(payments).toEqual([`{"invoice":9007199254740993,"vendor":"D'Souza & Søn, Office Supplies","cents":642500}`]);
  const [run] = (await site.api('GET', '/v1/runs')).body.items;
  expect(await page.getByRole('link', { name: 'Open the run' }).getAttribute('href')).toContain(`/runs/${run.id}`);

  await release(page, 1);
  await canvas.select('limit');
  await canvas.fill('rules.0.greaterThan', '100000');
  await release(page, 2);
  await capture(page, 'released');
  expect(readdirSync(join(site.dir, 'releases/pay-invoice'))).toEqual(['1.json', '2.json']);
  const live = async () => (await site.api('GET', '/v1/agents/pay-invoice')).body.live;
  expect(await live()).toBe(2);

  await page.getByRole('link', { name: 'See the releases' }).click();
  await button('Roll back to release 1').click();
  await button('Roll back', page.getByRole('dialog')).click();
  await eventually(async () => expect(await live()).toBe(1));
  expect(erp.received('/payments')).toHaveLength(1);
});
