import { expect } from 'vitest';

export const shows = (locator) => locator.waitFor({ timeout: 20_000 });

async function centreOf(locator) {
  const { x, y, width, height } = await locator.boundingBox();
  return { x: x + width / 2, y: y + height / 2 };
}

/** What a person does on the builder's page. */
export function onCanvas(page) {
  const side = page.getByRole('complementary');
  const button = (name, within = page) => within.getByRole('button', { name, exact: true });
  const card = (key) => page.locator(`.react-flow__node[data-id="${key}"]`);
  const entry = (label) => button(label, page.getByRole('region', { name: 'Library' }));
  const setting = (path) => side.locator(`[data-setting="${path}"]`).last();

  async function type(field, text) {
    await field.focus();
    await page.keyboard.press('ControlOrMeta+a');
    await page.keyboard.insertText(text);
  }

  async function drag(from, to) {
    const [start, end] = [await centreOf(from), 'x' in to ? to : await centreOf(to)];
    await page.mouse.move(start.x, start.y);
    await page.mouse.down();
    await page.mouse.move(end.x, end.y, { steps: 6 });
    await page.mouse.up();
  }

  async function rename(name) {
    await side.getByLabel('Step name').fill(name);
    await page.keyboard.press('Enter');
    await shows(card(name));
  }

  return {
    ...{ side, button, card, entry, setting, type, drag, rename },
    head: (key) => card(key).locator('.step-head'),
    dot: (key, exit) => card(key).locator(`.source[data-handleid="${exit}"]`),
    wire: (key, exit) => page.locator(`.react-flow__edge[data-id="${key}:${exit}"]`),
    faults: page.getByRole('region', { name: 'Faults' }),
    fill: (path, text) => type(setting(path).locator('input, [contenteditable]').first(), text),
    choose: (path, value) => setting(path).locator('select').first().selectOption(value),
    async select(key) {
      await card(key).focus();
      await page.keyboard.press('Enter');
    },
    async add(label, name) {
      await entry(label).click();
      if (name) await rename(name);
    },
    async save() {
      const answer = page.waitForResponse((response) => response.request().method() === 'PUT');
      await page.keyboard.press('ControlOrMeta+s');
      expect((await answer).status()).toBeLessThan(300);
      await shows(page.getByText('Saved', { exact: true }));
    },
  };
}
