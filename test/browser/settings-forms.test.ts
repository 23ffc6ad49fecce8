import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import schema from '../../schema/agent.schema.json' with { type: 'json' };
import { readDraft } from '../../shared/definition/edit/index.ts';
import { capture, expectAccessible, openDevConsole } from '../support/console.ts';
import { KIM, VIC } from '../support/stage.ts';

const MARKUP = '<img src=x onerror=alert(1)>';
const BILLS = `name: bills
trigger: { type: form, fields: [{ name: invoice, type: file }], next: total }
nodes:
  total:
    type: code
    file: total.js # kept apart
    outputSchema: { type: object, properties: { cents: { type: integer } } }
    next: limit
  limit:
    type: decision
    rules:
      - { exit: above, value: "{{ nodes.total.output.cents }}", greaterThan: 500 }
    next: { above: review, otherwise: pay }
  review:
    type: approval
    approvers: role:owner
    description: ${MARKUP}
    next: { approved: pay, rejected: sort, expired: sort }
  pay:
    type: action
    tool: erp.api_call
    args: { url: /payments }
    approval: { approvers: role:owner }
  sort:
    type: branch
    options: { again: It is worth another try }
    next: { again: count, otherwise: count }
  count:
    type: code
    script: export const main = () => 1;
`;
let site;

beforeAll(async () => {
  site = await openDevConsole({
    config: {
      connections: {
        demo: { type: 'scripted', replies: ['Yes.'] },
        erp: { type: 'http', baseUrl: 'http://127.0.0.1:9' },
      },
      defaultModel: { credentialId: 'demo' },
    },
    files: {
      'agents/bills.yaml': BILLS,
      'agents/total.js': 'export const main = () => ({ cents: 1 });\n',
      'skills/tone/SKILL.md': 'Be brief.',
      'knowledge/handbook/leave.md': '# Leave\n\nThirty days.',
    },
    agents: { other: { nodes: { end: { type: 'end' } } } },
  });
});
afterAll(() => site?.close());

const fileOf = (name) => join(site.dir, 'agents', `${name}.yaml`);
const setting = (page, path) => page.locator(`[data-setting="${path}"]`).first();
const control = (page, path) => setting(page, path).locator('input, select, .cm-content').first();
const button = (within, name) => within.getByRole('button', { name, exact: true });
const offered = (page) => page.locator('.cm-completionLabel').allTextContents();
const select = (page, id) => page.locator(`.react-flow__node[data-id$="${id}"]`).first().dispatchEvent('click');

async function open(id, options, text = BILLS, name = 'bills') {
  writeFileSync(fileOf(name), text);
  const page = await site.visit(`/agents/${name}/edit`, options);
  page.setDefaultTimeout(10_000);
  if (id) await select(page, id);
  return page;
}

async function saved(page, name = 'bills') {
  const answer = page.waitForResponse((response) => response.request().method() === 'PUT');
  await page.keyboard.press('Control+s');
  await answer;
  return readFileSync(fileOf(name), 'utf8');
}

it('changes only the setting typed in, keeps the caret and the type, and follows an undo', async () => {
  const page = await open('limit');
  const operand = control(page, 'rules.0.greaterThan');
  await operand.clear();
  await operand.pressSequentially('"90"');
  await operand.press('ArrowLeft');
  await page.keyboard.type('01');
  expect(await saved(page)).toBe(BILLS.replace('500', '"9001"'));
  await operand.fill('900');
  expect(await saved(page)).toBe(BILLS.replace('500', '900'));
  await operand.fill('[900, ');
  await setting(page, 'rules.0.greaterThan').getByText('Bad YAML').waitFor();
  await page.getByRole('button', { name: /^Undo/ }).click();
  await expect.poll(() => operand.textContent()).toBe('500');

  await select(page, 'review');
  await page.getByText('More settings').click();
  const quorum = control(page, 'quorum');
  expect(await quorum.getAttribute('placeholder')).toBe('1');
  await quorum.pressSequentially('12');
  expect(readDraft(await saved(page)).value.nodes.review.quorum).toBe(12);
  await quorum.clear();
  expect(await saved(page)).toBe(BILLS);
});

it('keeps the wire of a renamed exit, and builds rules', async () => {
  const page = await open('limit');
  await control(page, 'rules.0.exit').fill('large');
  await page.keyboard.press('Enter');
  await select(page, 'sort');
  await page.getByLabel('Name of option 1').fill('retry');
  await page.keyboard.press('Tab');
  await capture(page, 'branch');
  expect(await saved(page)).toBe(BILLS.replaceAll('above', 'large').replaceAll('again', 'retry'));

  await select(page, 'limit');
  await page.getByLabel('Test', { exact: true }).selectOption('atLeast');
  await page.getByLabel('Test', { exact: true }).selectOption('all');
  await button(setting(page, 'rules.0.all'), 'Add rule').click();
  await page.keyboard.type('{{ trigger.input.invoice }}');
  await setting(page, 'rules.0.all.1').getByLabel('Test').selectOption('exists');
  const all = [
    { value: '{{ nodes.total.output.cents }}', atLeast: 500 },
    { value: '{{ trigger.input.invoice }}', exists: true },
  ];
  expect(readDraft(await saved(page)).value.nodes.limit.rules).toEqual([{ exit: 'large', all }]);
  await capture(page, 'rules');
  await expectAccessible(page);
});

it('completes references and people, and shows a fault at its field', async () => {
  const page = await open('review', { dark: true });
  const description = control(page, 'description');
  await expect.poll(() => description.textContent()).toBe(MARKUP);
  await description.clear();
  await description.pressSequentially('Pay {{ nodes.');
  await expect.poll(() => offered(page)).toEqual(['limit', 'total']);
  await page.getByRole('listbox', { name: 'Completions' }).getByText('total').click();
  await page.keyboard.type('.output.');
  await expect.poll(() => offered(page)).toEqual(['cents']);
  await capture(page, 'completion-dark');
  await expectAccessible(page);
  await page.keyboard.press('Enter');
  await expect.poll(() => description.textContent()).toBe('Pay {{ nodes.total.output.cents }}');

  await button(page, 'Add another').click();
  await page.keyboard.type(KIM.slice(0, 3));
  await page.getByRole('listbox', { name: 'Completions' }).getByText(KIM).click();
  expect(readDraft(await saved(page)).value.nodes.review.approvers).toEqual(['role:owner', KIM]);

  await description.fill('{{ nodes.pay.output }}');
  await setting(page, 'description').getByText('cannot have run').waitFor();
  expect(await description.getAttribute('aria-invalid')).toBe('true');
  await capture(page, 'fault-dark');
  await select(page, 'count');
  await control(page, 'script').clear();
  await page.locator('.settings > .notice').getByText('script').first().waitFor();
  await capture(page, 'fault-top-dark');
});

it('makes a form of a tool’s arguments, and edits scripts large and in their files', async () => {
  const page = await open('pay');
  await control(page, 'args.method').selectOption('POST');
  await capture(page, 'action');
  await expectAccessible(page);
  expect(await saved(page)).toBe(BILLS.replace('/payments', '/payments, method: POST'));

  await select(page, 'count');
  await button(page, 'Open large').click();
  await page.getByRole('dialog').getByRole('textbox').fill('export const main = () => 2;');
  await capture(page, 'script-large');
  await expectAccessible(page);
  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  expect(await control(page, 'script').textContent()).toContain('=> 2');

  await select(page, 'total');
  await button(page, 'Edit the file').click();
  await page.getByRole('dialog').getByRole('textbox').fill('export const main = () => ({ cents: 2 });');
  await button(page, 'Save file').click();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  expect(readFileSync(join(site.dir, 'agents/total.js'), 'utf8')).toContain('cents: 2');
  await capture(page, 'code');
  await control(page, 'file').fill('new.js');
  await button(page, 'Edit the file').click();
  await page.getByText('Saving creates this file').waitFor();
});

it('saves a name that is still being typed', async () => {
  const page = await open('sort');
  await page.getByLabel('Name of option 1').fill('retry');
  expect(await saved(page)).toBe(BILLS.replaceAll('again', 'retry'));
  await page.getByLabel('Step name').fill('triage');
  expect(await saved(page)).toBe(BILLS.replaceAll('again', 'retry').replaceAll('sort', 'triage'));
  expect(await page.getByLabel('Step name').evaluate((field) => field === document.activeElement)).toBe(true);
});

it('keeps a script’s unsaved text through Escape and through a change to its file', async () => {
  const [file, mine] = [join(site.dir, 'agents/total.js'), 'export const main = () => ({ cents: 3 });'];
  const page = await open('total');
  await button(page, 'Edit the file').click();
  await page.getByRole('dialog').getByRole('textbox').fill(mine);
  await button(page, 'Discard').focus();
  for (let presses = 0; presses < 2; presses++) {
    const declined = page.waitForEvent('dialog').then((question) => question.dismiss());
    await Promise.all([declined, page.keyboard.press('Escape')]);
    await button(page, 'Discard').focus();
  }
  writeFileSync(file, 'export const main = () => ({ cents: 4 });');
  await button(page, 'Save file').click();
  await button(page, 'Overwrite the file').waitFor();
  expect(readFileSync(file, 'utf8')).toContain('cents: 4');
  await capture(page, 'script-overtaken');
  await button(page, 'Overwrite the file').click();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  expect(readFileSync(file, 'utf8')).toBe(mine);
});

it('shows the box for a description at once on a phone', async () => {
  const page = await site.visit('/new-agent', { phone: true });
  await page.getByLabel('Name').fill('described');
  await button(page, 'Describe it in words').click();
  const isUncovered = (element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  };
  await page.getByLabel('Your request').waitFor();
  await page.getByText('1 fault').waitFor();
  await capture(page, 'describe-phone');
  await expect.poll(() => button(page, 'Send').evaluate(isUncovered)).toBe(true);
});

it('lets a viewer read settings, and change none', async () => {
  const page = await open('limit', { as: VIC, phone: true });
  const value = control(page, 'rules.0.value');
  await value.press('x');
  expect(await value.textContent()).toBe('{{ nodes.total.output.cents }}');
  expect(
    await page
      .locator('.settings')
      .getByRole('button', { name: /^(Add|Remove|Move)/ })
      .count(),
  ).toBe(0);
  expect(await page.locator('.settings :is(select:enabled, input:read-write)').count()).toBe(0);
  await capture(page, 'read-only-phone');
  await expectAccessible(page);
});

const ON_CANVAS = ['type', 'next', 'start', 'nodes', 'branches', 'trigger'];
const keysOf = ({ properties }) => Object.keys(properties).filter((key) => !ON_CANVAS.includes(key));
const byType = (variants) => variants.map((variant) => [variant.properties.type.const, keysOf(variant)]);

/** Gives each setting a value through the first control in it, as the page's own events would. */
function changeEach(page, keys) {
  return page.evaluate(async (keys) => {
    const CONTROLS = 'input, select, .cm-content';
    async function found(look, what) {
      for (let tries = 0; tries < 2000; tries++) {
        await new Promise((resolve) => setTimeout(resolve, tries && 5));
        if (look()) return look();
      }
      throw new Error(`No control for ${what}`);
    }
    const ready = (each) => each.tagName !== 'SELECT' || each.options.length > 1;
    for (const key of keys) {
      const box = await found(() => {
        for (const more of document.querySelectorAll('.settings details')) more.open = true;
        return document.querySelector(`[data-setting="${key}"]`);
      }, key);
      box.querySelector(':scope > .setting-add')?.click();
      const control = await found(() => [...box.querySelectorAll(CONTROLS)].find(ready), key);
      control.focus();
      if (control.tagName === 'SELECT') {
        control.selectedIndex = 1;
        control.dispatchEvent(new Event('change', { bubbles: true }));
      } else {
        document.execCommand('insertText', false, '7');
        await new Promise((resolve) => setTimeout(resolve));
        if (document.activeElement !== control) throw new Error(`${key} lost the focus`);
      }
    }
  }, keys);
}

const settingsIn = (written) => Object.keys(written).filter((key) => !ON_CANVAS.includes(key));

it('has a control for every setting of every step type', async () => {
  const types = byType(schema.properties.nodes.additionalProperties.oneOf);
  const nodes = types.map(([type]) => `  a_${type}_: { type: ${type} }\n`).join('');
  const head = 'name: steps\ntrigger: { type: manual, next: a_approval_ }\nnodes:\n';
  const page = await open(undefined, {}, head + nodes, 'steps');
  for (const [type, keys] of types) {
    await select(page, `a_${type}_`);
    await expect.poll(() => page.getByLabel('Step name').inputValue()).toBe(`a_${type}_`);
    await capture(page, `step-${type}`);
    await changeEach(page, keys);
  }
  const { value } = readDraft(await saved(page, 'steps'));
  for (const [type, keys] of types) expect(settingsIn(value.nodes[`a_${type}_`]), type).toEqual(keys);
});

it('has a control for every setting of every trigger type, and of the agent', async () => {
  const page = await open(undefined, {}, 'trigger: { type: manual }\nnodes: {}\n', 'triggers');
  await changeEach(page, keysOf(schema));
  await capture(page, 'agent');
  expect(settingsIn(readDraft(await saved(page, 'triggers')).value)).toEqual(keysOf(schema));
  await select(page, 'trigger');
  await button(page, 'YAML').click();
  for (const [type, keys] of byType(schema.properties.trigger.oneOf)) {
    await page
      .getByRole('textbox', { name: /YAML$/ })
      .fill(`{ name: triggers, trigger: { type: ${type} }, nodes: { a: { type: end } } }`);
    await changeEach(page, keys);
    await capture(page, `trigger-${type}`);
    expect(settingsIn(readDraft(await saved(page, 'triggers')).value.trigger), type).toEqual(keys);
  }
});
