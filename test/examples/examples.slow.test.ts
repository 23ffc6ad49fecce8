import { existsSync, readdirSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { spawnStepwell } from '../../examples/demo/stepwell.ts';

const projects = readdirSync('examples').filter((name) => existsSync(`examples/${name}/stepwell.yaml`));

describe.each(projects)('examples/%s', (name) => {
  it.each(['validate', 'test'])('passes `stepwell %s`', async (command) => {
    const { code, stdout, stderr } = await spawnStepwell(['--project', `examples/${name}`, command], {}).ended;
    expect(code, stdout + stderr).toBe(0);
  });
});
