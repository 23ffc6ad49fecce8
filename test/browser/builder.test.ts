import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, parse as parsePath } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { onCanvas, shows } from '../support/canvas.ts';
import { capture, expectAccessible, openConsole, openDevConsole } from '../support/console.ts';
import { eventually, VIC } from '../support/stage.ts';

const MARKUP = '<img src=x onerror=alert(1)>';

const plain = (name) => `# Kept as it is.
name: ${name}
trigger: { type: manual, next: greet }

nodes:
  greet:
    type: transform
    output: hello # and so is this
    next: finish

  finish:
    type: end
    output: "{{ nodes.greet.output }}"
`;

const pathIn = (dir, agent) => join(dir, 'agents', `${agent}.yaml`);

async function open(site, agent, options) {
  const page = await site.visit(`/agents/${agent}/edit`, options);
  page.setDefaultTimeout(20_000);
  const canvas = onCanvas(page);
  await shows(page.locator('.graph.ready'));
  const text = () => readFileSync(pathIn(site.dir, agent), 'utf8');
  async function saved() {
    await canvas.save();
    return parse(text());
  }
  return { page, ...canvas, text, saved };
}

describe.each(readdirSync('examples').filter((name) => existsSync(`examples/${name}/agents`)))(
  'examples/%s',
  (name) => {
    let site;
    beforeAll(async () => {
      const dir = mkdtempSync(join(tmpdir(), 'stepwell-example-'));
      cpSync(`examples/${name}`, dir, { recursive: true, filter: (path) => !path.includes('.stepwell') });
      site = await openDevConsole(dir);
    });
    afterAll(async () => {
      await site.close();
      rmSync(site.dir, { recursive: true });
    });

    test.each(readdirSync(`examples/${name}/agents`).filter((file) => file.endsWith('.yaml')))(
      'looking at every step of %s and saving changes no byte, and one setting changes only its line',
      async (file) => {
        const before = readFileSync(`examples/${name}/agents/${file}`, 'utf8');
        const { page, select, side, save, text, fill, button } = await open(site, parsePath(file).name);
        await capture(page, name);
        for (const id of Object.keys(parse(before).nodes)) {
          await select(id);
          expect(await side.getByLabel('Step name').inputValue()).toBe(id);
        }
        await button('YAML').click();
        await shows(page.getByRole('textbox', { name: 'The agent’s YAML' }));
        await capture(page, `${name}-yaml`);
        await save();
        expect(text()).toBe(before);
        expect(readdirSync(join(site.dir, 'agents'))).toEqual(readdirSync(`examples/${name}/agents`));

        await button('Canvas').click();
        // A large agent leaves no corner of the canvas empty to click.
        await select(parse(before).trigger.next);
        await page.keyboard.press('Escape');
        await fill('description', 'Something else.');
        await save();
        expect(text()).toBe(before.replace(/^description: .*$/m, 'description: Something else.'));
      },
    );
  },
);

describe('on stepwell dev', () => {
  let site;
  beforeAll(async () => {
    const names = ['outside', 'undone', 'looped', 'shaped', 'broken', 'tooled', 'seen'];
    site = await openDevConsole({
      files: Object.fromEntries(names.map((name) => [`agents/${name}.yaml`, plain(name)])),
    });
  });
  afterAll(() => site.close());

  test('it follows an outside edit, and lets the person choose when both sides have changed', async () => {
    const { page, card, select, fill, button, save, text, setting } = await open(site, 'outside');
    const outside = (from, to) => writeFileSync(pathIn(site.dir, 'outside'), text().replaceAll(from, to));
    outside('finish', 'stop');
    await shows(card('stop'));
    await shows(page.getByText('Saved', { exact: true }));

    await select('greet');
    await fill('output', 'mine');
    outside('hello', 'theirs');
    await button('Save').click();
    await shows(page.getByRole('figure', { name: 'Changed in the file' }).getByText('output: theirs'));
    await shows(page.getByRole('figure', { name: 'Changed here' }).getByText('output: mine'));
    expect(text()).toContain('theirs');
    await capture(page, 'conflict');
    await expectAccessible(page);
    await button('Use the file’s version').click();
    await shows(setting('output').getByText('theirs'));
    await button('Undo').click();
    await shows(setting('output').getByText('mine'));

    outside('theirs', 'again');
    await button('Compare').click();
    await button('Keep my version').click();
    await save();
    expect(text()).toContain('output: mine # and so is this');
    await button('Undo').click();
    await shows(setting('output').getByText('again'));

    rmSync(pathIn(site.dir, 'outside'));
    await shows(page.getByText('The file has been removed'));
    await save();
    expect(text()).toContain('output: again');
  });

  test('undo and redo go through typing, moves and deletions, and leaving asks first', async () => {
    const { page, card, head, select, fill, button, save, text, drag } = await open(site, 'undone');
    await select('greet');
    await fill('output', 'b');
    await page.keyboard.type('ye');
    const place = () => card('finish').evaluate(({ style }) => style.transform);
    const first = await place();
    const { x, y } = await card('finish').boundingBox();
    await drag(head('finish'), { x: x + 180, y: y + 120 });
    const moved = await place();
    expect(moved).not.toBe(first);
    await select('greet');
    await page.keyboard.press('Delete');
    await save();
    expect(parse(text()).trigger.next).toBe('finish');
    expect(Object.keys(JSON.parse(readFileSync(join(site.dir, 'agents/.layout/undone.json'), 'utf8')))).toContain(
      'finish',
    );

    await page.keyboard.press('ControlOrMeta+z');
    await shows(card('greet'));
    expect(await place()).toBe(moved);
    await page.keyboard.press('ControlOrMeta+z');
    await eventually(async () => expect(await place()).toBe(first));
    await page.keyboard.press('ControlOrMeta+z');
    expect(await button('Undo').isDisabled()).toBe(true);
    await save();
    expect(text()).toBe(plain('undone'));
    await page.keyboard.press('ControlOrMeta+Shift+z');
    await save();
    expect(text()).toBe(plain('undone').replace('hello', 'bye'));

    await button('Redo').click();
    await button('Lay out automatically').click();
    await eventually(async () => expect(await place()).toBe(first));
    await button('Undo').click();
    const runs = page.getByRole('link', { name: 'Runs' });
    page.once('dialog', (dialog) => dialog.dismiss());
    await runs.click();
    expect(page.url()).toContain('/undone/edit');
    page.once('dialog', (dialog) => dialog.accept());
    await runs.click();
    await page.waitForURL(/\/runs$/);

    await page.goBack();
    await select('greet');
    await fill('output', 'unsaved');
    const asked = page.waitForEvent('dialog').then((dialog) => dialog.dismiss());
    await page.evaluate(() => history.forward());
    await asked;
    await page.waitForURL(/\/undone\/edit$/);
    await save();
    expect(text()).toContain('unsaved');
  });

  test('steps are dragged into and out of a loop, which then runs', async () => {
    const { page, card, head, dot, entry, add, select, fill, drag, rename, saved, button, faults } = await open(
      site,
      'looped',
    );
    await select('greet');
    await fill('output', '[1, 2, 3]');
    await add('For each');
    await entry('Transform').dragTo(card('each/body'));
    await rename('double');
    await fill('output', '{{ item | times: 2 }}');
    await drag(dot('double', 'done'), head('finish'));
    await shows(page.getByText('A wire cannot cross the edge of a loop'));

    await select('finish');
    await fill('output', '{{ nodes.each.output }}');
    await drag(head('finish'), card('each/body').locator('.step-start'));
    expect(Object.keys((await saved()).nodes.each.nodes)).toEqual(['double', 'finish']);
    const { x, y, height } = await card('each').boundingBox();
    await drag(head('finish'), { x: x + 100, y: y + height + 50 });
    await drag(dot('each', 'done'), head('finish'));
    await shows(faults.getByText('No faults'));
    const { nodes } = await saved();
    expect(nodes.each).toMatchObject({ start: 'double', next: 'finish', nodes: { double: { type: 'transform' } } });
    expect((await site.run('looped')).output).toEqual([2, 4, 6]);
    await button('Lay out automatically').click();
    await capture(page, 'loop');
  });

  test('branches, the error exit, notes, renaming and duplicating', async () => {
    const { page, card, head, dot, wire, add, select, fill, drag, rename, saved, button, side } = await open(
      site,
      'shaped',
      { dark: true },
    );
    await select('greet');
    await rename('hail');
    await drag(dot('hail', 'error'), head('finish'));
    expect((await saved()).nodes).toMatchObject({
      hail: { next: { done: 'finish', error: 'finish' } },
      finish: { output: '{{ nodes.hail.output }}' },
    });

    await add('Parallel');
    await button('Add a step at: start of first').click();
    await add('Wait');
    await fill('for', '1s');
    await side.getByLabel('Inside').selectOption('parallel: second');
    await select('parallel');
    await button('Delete the branch first').click();
    await button('Add a branch').click();
    await side.getByLabel('Branch 2').fill('other');
    await page.keyboard.press('Enter');
    await add('Note');
    await fill('text', MARKUP);
    await shows(card('note').getByText(MARKUP));
    await button('Show all of it').click();
    await capture(page, 'parallel-dark');
    await expectAccessible(page);

    await select('parallel');
    await button('Duplicate this step').click();
    await wire('$trigger', 'done').dispatchEvent('click');
    await page.keyboard.press('Delete');
    const { nodes, trigger } = await saved();
    const branches = (id) => ({
      second: { start: id, nodes: { [id]: { type: 'wait', for: '1s' } } },
      other: { nodes: {} },
    });
    expect(nodes.parallel).toEqual({ type: 'parallel', branches: branches('wait'), next: 'finish' });
    expect(nodes.parallel2).toEqual({ type: 'parallel', branches: branches('wait2') });
    expect(trigger).toEqual({ type: 'manual' });
  });

  test('an agent is built with the keyboard alone', async () => {
    const page = await site.visit('/new-agent');
    const { side, card, faults, save, setting } = onCanvas(page);
    const { keyboard } = page;
    async function tabTo(locator, key = 'Tab') {
      await shows(locator);
      const target = await locator.elementHandle();
      for (let presses = 0; !(await target.evaluate((element) => element === document.activeElement)); presses++) {
        expect(presses).toBeLessThan(120);
        await keyboard.press(key);
      }
    }
    const add = (search) => keyboard.type(`${search}\n`);

    await tabTo(page.getByLabel('Name'));
    await keyboard.type('seen');
    await shows(page.getByText('There is an agent of this name already'));
    await keyboard.type('-keys\n');
    await shows(card('$trigger'));
    await keyboard.press('/');
    await add('decision');
    await add('transform');
    await add('end');
    await tabTo(card('transform'));
    await keyboard.press('Enter');
    await tabTo(setting('output').getByRole('textbox'));
    await keyboard.type('typed');
    await tabTo(card('decision'), 'Shift+Tab');
    await keyboard.press('Enter');
    await tabTo(side.getByLabel('otherwise leads to'));
    await keyboard.type('end');
    await shows(faults.getByText('No faults'));
    await save();
    expect((await site.run('seen-keys', true)).output).toBe('typed');
  });

  test('YAML that cannot be read is said to be so, can be saved, and is not run', async () => {
    const { page, button, type, faults, card, text } = await open(site, 'broken');
    await button('YAML').click();
    const editor = page.getByRole('textbox', { name: 'The agent’s YAML' });
    await type(editor, 'name: broken\nnodes: [');
    await button('Canvas').click();
    await shows(page.getByText('The YAML cannot be read'));
    await button('Test run').click();
    await shows(page.getByText(/Saved, with \d+ faults? to mend/));
    expect(text()).toBe('name: broken\nnodes: [');
    await capture(page, 'unreadable');
    await button('Mend it').click();
    await type(editor, 'name: broken\nnodes: { a: 1, b: { type: nope, next: [] }, c: { type: decision, next: c } }');
    await button('Canvas').click();
    await shows(card('b').getByText('Unknown type'));
    await faults.getByRole('button', { name: /^b / }).first().click();
    expect(await page.getByLabel('Step name').inputValue()).toBe('b');
    await capture(page, 'faulty');
  });

  test('a file with CRLF and a byte order mark keeps them through the forms and the YAML tab', async () => {
    const windows = (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;
    writeFileSync(pathIn(site.dir, 'windows'), windows(plain('windows')));
    const { page, button, select, fill, save, text } = await open(site, 'windows');
    await select('greet');
    await fill('output', 'bye');
    await button('YAML').click();
    await page.getByRole('textbox', { name: 'The agent’s YAML' }).focus();
    await page.keyboard.press('ControlOrMeta+End');
    await page.keyboard.type('# more');
    await save();
    expect(text()).toBe(windows(`${plain('windows').replace('hello', 'bye')}# more`));
  });

  test('a tool is found in the library and put into a wire', async () => {
    const { page, select, add, saved } = await open(site, 'tooled');
    await select('greet');
    await page.getByRole('searchbox').fill('load file');
    await add('workspace.load_file');
    expect((await saved()).nodes).toMatchObject({
      greet: { next: 'load_file' },
      load_file: { type: 'action', tool: 'workspace.load_file', next: 'finish' },
    });
    await capture(page, 'tool');
  });

  test('an address with no file behind it says so', async () => {
    const page = await site.visit('/agents/nobody/edit');
    await shows(page.getByText('This agent has no file'));
    await capture(page, 'missing');
  });

  test('an agent whose draft is gone shows its live release', async () => {
    writeFileSync(pathIn(site.dir, 'frozen'), plain('frozen'));
    const { revision } = (await site.api('GET', '/v1/drafts/frozen')).body;
    await site.api('POST', '/v1/drafts/frozen/release', { revision });
    rmSync(pathIn(site.dir, 'frozen'));
    const { page, card } = await open(site, 'frozen');
    await shows(page.getByText('The project has no draft of this agent.'));
    await shows(card('greet'));
  });

  test('it fits a phone', async () => {
    const { page, select, button } = await open(site, 'seen', { phone: true });
    await capture(page, 'phone');
    await select('greet');
    expect(await page.locator('main').evaluate((main) => main.scrollWidth - main.clientWidth)).toBe(0);
    await expectAccessible(page);
    await button('Delete this step').scrollIntoViewIfNeeded();
    await page.getByLabel('error leads to').scrollIntoViewIfNeeded();
    await capture(page, 'phone-settings');
  });

  test('a viewer sees the draft read-only, and why', async () => {
    const { page, select, setting } = await open(site, 'seen', { as: VIC });
    await shows(page.getByText('needs the role builder'));
    await select('greet');
    await shows(setting('output').getByText('hello'));
    expect(await page.getByRole('button', { name: /Save|Release|Test run|Delete/ }).count()).toBe(0);
    expect(await page.locator('[contenteditable="true"]:not([aria-readonly="true"])').count()).toBe(0);
  });

  test('the pages of runs load none of the editor’s code', async () => {
    const { id } = await site.run('seen');
    const page = await site.visit(`/runs/${id}`);
    async function loadedCode() {
      await shows(page.locator('.graph.ready'));
      return page.evaluate(async () => {
        const scripts = performance.getEntriesByType('resource').filter(({ name }) => name.endsWith('.js'));
        return (await Promise.all(scripts.map(async ({ name }) => (await fetch(name)).text()))).join();
      });
    }
    const signs = ['Search the library', 'cm-content', 'YAMLParseError', 'ZodError'];
    const onRun = await loadedCode();
    expect(signs.filter((sign) => onRun.includes(sign))).toEqual([]);
    await page.goto(page.url().replace(/\/runs\/.*/, '/agents/seen/edit'));
    await onCanvas(page).button('YAML').click();
    await shows(page.locator('.cm-content').first());
    const onEditor = await loadedCode();
    expect(signs.filter((sign) => onEditor.includes(sign))).toEqual(signs);
  });
});

describe('on a host without the project’s files', () => {
  let site;
  beforeAll(async () => {
    site = await openConsole({ files: { 'agents/seen.yaml': plain('seen') } });
  });
  afterAll(() => site.close());

  test('an owner sees the live release read-only, and why', async () => {
    const { page, select, setting } = await open(site, 'seen');
    await shows(page.getByText('Release 1'));
    await shows(page.getByText('stepwell dev'));
    await select('finish');
    await shows(setting('output').getByText('nodes.greet.output'));
    expect(await page.getByRole('button', { name: /Save|Test run/ }).count()).toBe(0);
    await capture(page, 'read-only');
    await expectAccessible(page);
  });
});
