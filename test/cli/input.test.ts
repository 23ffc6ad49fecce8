import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readJson } from '../../cli/input.ts';
import { makeProject } from '../support/cli.ts';

test('a file in a legacy encoding is refused, with what to do', async () => {
  const { dir } = await makeProject({ 'input.json': Buffer.from('{"name":"Søn"}', 'latin1') });
  await expect(readJson(join(dir, 'input.json'))).rejects.toThrow(
    'input.json. It is not UTF-8 text. Save it as UTF-8.',
  );
});
