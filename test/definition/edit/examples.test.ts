import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parseDocument } from 'yaml';
import { applyEdits, readDraft } from '../../../shared/definition/edit/index.ts';
import { changedLines, edited, isNested, membersBelow } from './paths.ts';

const root = join(import.meta.dirname, '../../..');
const read = (file) => readFileSync(join(root, file), 'utf8');

// An edit under an anchor writes out its aliases too, on other lines. apply.test.ts covers that.
const agents = readdirSync(join(root, 'examples'), { recursive: true, encoding: 'utf8' })
  .filter((file) => /agents[\\/][^\\/.]+\.(ya?ml|json)$/.test(file))
  .map((file) => [file, read(join('examples', file))])
  .filter(([, text]) => !/: &\w/.test(text));
const snippets = [...read('docs/steps.md').matchAll(/^```yaml\n(.*?)^```/gms)].map(([, text], index) => [
  `example ${index + 1} of docs/steps.md`,
  text,
]);

const other = (value) => (typeof value === 'string' ? `x${value}` : typeof value === 'number' ? value + 1 : !value);
const lineAt = (text, offset) => text.slice(0, offset).split('\n').length - 1;

it('finds the examples', () => {
  expect(agents.length).toBeGreaterThan(0);
  expect(snippets.length).toBeGreaterThan(0);
});

describe.each([...agents, ...snippets])('%s', (_name, text) => {
  const { value } = readDraft(text);
  const members = membersBelow(value);

  it('keeps every byte when each setting is set to what it is', () => {
    expect(value).toBeDefined();
    expect(applyEdits(text, [])).toBe(text);
    for (const [set, member] of members) expect(applyEdits(text, [{ set, value: member }])).toBe(text);
  });

  it("changes only a setting's own lines, and the same lines of a file from Windows", () => {
    const document = parseDocument(text);
    const windows = (each) => `\uFEFF${each.replaceAll('\n', '\r\n')}`;
    for (const [set, member] of members.filter(([, each]) => !isNested(each))) {
      const edit = { set, value: other(member) };
      const after = applyEdits(text, [edit]);
      expect(readDraft(after).value).toEqual(edited(value, edit));
      const { from, removed } = changedLines(text, after);
      const { range } = document.getIn(set, true) as { range: number[] };
      expect(from).toBeGreaterThanOrEqual(lineAt(text, range[0]));
      expect(from + removed.length - 1).toBeLessThanOrEqual(lineAt(text, range[1] - 1));
      expect(applyEdits(windows(text), [edit])).toBe(windows(after));
    }
  });

  it('removes each setting, and takes back one that was added', () => {
    for (const [path, member] of members) {
      const after = applyEdits(text, [{ remove: path }]);
      expect(readDraft(after).value).toEqual(edited(value, { remove: path }));
      expect(changedLines(text, after).added.length).toBeLessThanOrEqual(1);
      if (!isNested(member)) continue;
      const set = [...path, Array.isArray(member) ? member.length : 'z'];
      const grown = applyEdits(text, [{ set, value: 1 }]);
      // Brackets that have outgrown their line do not come back.
      if (changedLines(text, grown).added.length === 1) expect(applyEdits(grown, [{ remove: set }])).toBe(text);
    }
  });
});
