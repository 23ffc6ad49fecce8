import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createProgram } from '../../cli/program.ts';
import { DOCS, referencePages } from '../../infra/build/reference/pages.ts';
import { settingsTable } from '../../infra/build/reference/settings.ts';

test('the generated blocks of the docs are what `npm run schemas` writes', async () => {
  for (const [page, text] of await referencePages()) {
    expect(readFileSync(new URL(page, DOCS), 'utf8'), `Run \`npm run schemas\` for docs/${page}`).toBe(text);
  }
});

test('a key of a union is required only if every variant requires it', () => {
  const variant = (scheme, more = {}) => ({
    type: 'object',
    properties: { scheme: { const: scheme }, ...more },
    required: ['scheme', ...Object.keys(more)],
  });
  const verify = { oneOf: [variant('hmac', { header: { type: 'string', description: 'a | b' } }), variant('none')] };
  expect(settingsTable({ properties: { verify } }).split('\n').slice(2)).toEqual([
    '| `verify.scheme` | `hmac`, `none` | required | |',
    '| `verify.header` | text | | a \\| b |',
  ]);
});

const withDescendants = (command, words) => [
  [words, command],
  ...command.commands.flatMap((child) => withDescendants(child, `${words} ${child.name()}`)),
];
const program = createProgram(() => undefined);

test.each(withDescendants(program, 'stepwell'))('%s --help has an example of it', (words, command) => {
  let help = '';
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  expect(help).toMatch(new RegExp(`^Example:\\n  ${words}\\b`, 'm'));
});
