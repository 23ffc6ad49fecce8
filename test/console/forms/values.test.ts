import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { rewiring } from '../../../console/builder/forms/exits.ts';
import { readYaml, showYaml } from '../../../console/builder/forms/yaml-text.ts';
import { editValue } from '../../../shared/definition/edit/values.ts';
import { jsonEquals, parseJson } from '../../../shared/values/json.ts';

describe('a value as YAML', () => {
  it.each([
    ['900', 900],
    ['"900"', '900'],
    ['{{ item.total }}', '{{ item.total }}'],
    ['{{ a }}: {{ b }}', '{{ a }}: {{ b }}'],
    ['null', null],
    ['1234567890123456789', 1234567890123456789n],
    ['0.12345678901234567890123', parseJson('0.12345678901234567890123')],
    ['a: 1\nb:\n  - x', { a: 1, b: ['x'] }],
    ['', undefined],
  ])('shows and reads %j', (text, value) => {
    expect(showYaml(value)).toBe(text);
    expect(readYaml(text)).toEqual({ value });
  });

  it('takes a reference without quotes', () => {
    expect(readYaml('id: {{ item.id | default: 1 }}')).toEqual({ value: { id: '{{ item.id | default: 1 }}' } });
  });

  it.each([
    ['007', 'leading zero'],
    ['[1, ', 'Bad YAML'],
    ['Invoice #{{ id }}', 'quotes'],
    ['Invoice #12', 'comment'],
    ['a: 1\na: 2', 'Duplicate'],
  ])('says why it does not take %j', (text, cause) => {
    expect(readYaml(text).problem).toContain(cause);
  });

  it('reads back whatever it shows', () => {
    const text = fc.string({ unit: fc.constantFrom(...'ab1 \n"\':#{}|-') });
    const value = fc.oneof(text, fc.array(text), fc.dictionary(text, text), fc.jsonValue({ maxDepth: 2 }));
    fc.assert(
      fc.property(value, (each) => {
        fc.pre(!JSON.stringify(each).includes('__proto__'));
        return jsonEquals(readYaml(showYaml(each)).value, each);
      }),
      { seed: 7, numRuns: 1000 },
    );
  });
});

describe('the wiring of exits', () => {
  const rule = (exit) => ({ exit, value: 1, equals: 1 });
  const decision = (...exits) => ({
    type: 'decision',
    rules: exits.map(rule),
    next: { a: 'x', b: 'y', otherwise: 'z' },
  });
  const nextAfter = (node, edit) => [edit, ...rewiring(node, [edit])].reduce(editValue, node).next;

  it('follows a renamed option or rule', () => {
    const branch = { type: 'branch', options: { a: '' }, next: { a: 'x', otherwise: 'z' } };
    expect(nextAfter(branch, { rename: ['options', 'a'], to: 'c' })).toEqual({ c: 'x', otherwise: 'z' });
    const renamed = nextAfter(decision('a', 'b'), { set: ['rules', 0, 'exit'], value: 'c' });
    expect(renamed).toEqual({ c: 'x', b: 'y', otherwise: 'z' });
  });

  it('goes with the last rule that takes the exit', () => {
    expect(nextAfter(decision('a', 'b', 'a'), { remove: ['rules', 0] })).toHaveProperty('a');
    expect(nextAfter(decision('a', 'b'), { remove: ['rules', 0] })).toEqual({ b: 'y', otherwise: 'z' });
    expect(nextAfter(decision('a', 'b'), { set: ['rules', 0, 'exit'], value: 'b' })).toEqual({
      b: 'y',
      otherwise: 'z',
    });
  });

  it('names the only exit once there is a second', () => {
    const guardrail = { type: 'guardrail', action: 'flag', next: 'x' };
    expect(nextAfter(guardrail, { remove: ['action'] })).toEqual({ passed: 'x' });
  });
});
