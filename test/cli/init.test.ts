import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { makeProject } from '../support/cli.ts';

const TEMPLATES = readdirSync('examples').filter((name) => existsSync(join('examples', name, 'stepwell.yaml')));

it.each(TEMPLATES)('starts a valid project from %s, and keeps a README', async (name) => {
  const project = await makeProject({ 'README.md': 'Mine' });
  expect((await project.run(['init', '--template', name])).code).toBe(0);
  expect(await project.run(['validate'])).toMatchObject({ code: 0 });
  expect(readFileSync(join(project.dir, 'README.md'), 'utf8')).toBe('Mine');
  expect(readFileSync(join(project.dir, '.gitignore'), 'utf8')).toContain('.env\n');
});

it('lists the templates for a wrong name, and writes nothing', async () => {
  const project = await makeProject({});
  const { code, stderr } = await project.run(['init', '--template', '../demo']);
  expect([code, stderr]).toEqual([2, expect.stringContaining(TEMPLATES.join(', '))]);
  expect(readdirSync(project.dir)).toEqual([]);
});
