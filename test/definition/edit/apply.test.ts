import { LosslessNumber } from 'lossless-json';
import { describe, expect, it } from 'vitest';
import { applyEdits, EditRefused, readDraft } from '../../../shared/definition/edit/index.ts';

const at = (path) => path.split('.').map((key) => (/^\d+$/.test(key) ? Number(key) : key));
const set = (path, value) => ({ set: at(path), value });
const remove = (path) => ({ remove: at(path) });
const check = (_name, before, edits, after) => expect(applyEdits(before, [edits].flat())).toBe(after);

describe('a new value', () => {
  it.each([
    ['plain words', 'plain words'],
    ['3d', '3d'],
    ['no', '"no"'],
    ['007', '"007"'],
    ['', '""'],
    ['{{ a.b }}', '"{{ a.b }}"'],
    ['Invoice #{{ id }}', '"Invoice #{{ id }}"'],
    ['{{ a | default: "x" }}', `'{{ a | default: "x" }}'`],
    ['bell\u0007\u0085', '"bell\\u0007\\u0085"'],
    [9007199254740993123n, '9007199254740993123'],
    [new LosslessNumber('0.12345678901234567890123'), '0.12345678901234567890123'],
    ['one\ntwo\n', '|\n  one\n  two'],
    ['one\n\n  two', '|-\n  one\n\n    two'],
    ['  one\ntwo\n\n', '|2+\n    one\n  two\n'],
    [['a', 'b, c'], '[a, "b, c"]'],
  ])('%s is written as a person would', (value, written) => {
    expect(applyEdits('a: 1\n', [set('b', value)])).toBe(`a: 1\nb: ${written}\n`);
  });
});

describe('a change', () => {
  it.each([
    ['keeps quotes and comments', "a:   'x'  # why\n", set('a', "it's"), "a:   'it''s'  # why\n"],
    ['keeps a comment beside what becomes a block', 'a: x # why\n', set('a', 'x\ny'), 'a: |- # why\n  x\n  y\n'],
    ['keeps the margin of block text', 'a: |\n     x\n\nb: 1\n', set('a', 'x\ny\n'), 'a: |\n     x\n     y\n\nb: 1\n'],
    ['keeps text folded', 'a: >\n  x\n  y\n', set('a', 'x z\nw\n'), 'a: >\n  x z\n\n  w\n'],
    ['quotes text that would swallow a comment', 'a: 1\n    # why\n', set('a', 'x\ny'), 'a: "x\\ny"\n    # why\n'],
    ['drops a tag with its value', 'a: !!str 5\n', set('a', 6), 'a: 6\n'],
    ['fills an empty key', 'a: # why\nb: 1\n', set('a.c', 1), 'a: # why\n  c: 1\nb: 1\n'],
    [
      'touches only members that differ',
      'a:\n  b: 1.0 # b\n  c: 2\n',
      set('a', { b: 1, c: 3 }),
      'a:\n  b: 1.0 # b\n  c: 3\n',
    ],
    ['keeps mixed line ends', 'a: 1\r\nb: 2\nc: 3', set('b', 4), 'a: 1\r\nb: 4\nc: 3'],
    [
      'indents as the file does',
      'a:\n    b:\n    - 1\n',
      set('c.d', [{ e: 1 }]),
      'a:\n    b:\n    - 1\n\nc:\n    d:\n    - e: 1\n',
    ],
    ['puts a setting before `next`', 'a:\n  type: x\n  next: b\n', set('a.c', 1), 'a:\n  type: x\n  c: 1\n  next: b\n'],
    ['grows {} by lines', 'a: {} # why\n', set('a.b', 1), 'a: # why\n  b: 1\n'],
    ['grows brackets in place', 'a: { b: 1 }\n', set('a.c', [2]), 'a: { b: 1, c: [2] }\n'],
    [
      'opens brackets that grow long',
      "a: { b: '1' }\n",
      set('a.c', 'x'.repeat(99)),
      `a:\n  b: '1'\n  c: ${'x'.repeat(99)}\n`,
    ],
    [
      'keeps the items around a removed one',
      'a:\n  - x # 1\n  - y # 2\n  - z # 3\n',
      remove('a.1'),
      'a:\n  - x # 1\n  - z # 3\n',
    ],
    ['removes the one of two equal items', 'a:\n  - x # 1\n  - x # 2\n', remove('a.0'), 'a:\n  - x # 2\n'],
    ['inserts an item', 'a:\n  - x # 1\n  - z # 2\n', set('a', ['x', 'y', 'z']), 'a:\n  - x # 1\n  - y\n  - z # 2\n'],
    ['removes the key beside a dash', 'a:\n  - b: 1\n    c: 2\n', remove('a.0.b'), 'a:\n  - c: 2\n'],
    ["keeps the file's own comment", '# Ours\na:\n  b: 1\nc: 2\n', remove('a'), '# Ours\nc: 2\n'],
    ['starts an empty file', '# Ours\n', [set('nodes', {}), set('name', 'x')], '# Ours\nname: x\nnodes: {}\n'],
    [
      'adds to JSON',
      '{\n\t"a": {}\n}',
      [set('a.b', 'x\ny'), set('c', 'no')],
      '{\n\t"a": {\n\t\t"b": "x\\ny"\n\t},\n\t"c": "no"\n}',
    ],
    ['removes from JSON', '{\n  "a": 1,\n  "b": 2\n}\n', remove('b'), '{\n  "a": 1\n}\n'],
    ['keeps JSON tight', '{"a":1}', set('b', { c: [1, 2] }), '{"a":1,"b":{"c":[1,2]}}'],
  ])('%s', check);
});

describe('beside anchors, only the setting that is named changes', () => {
  const file = 'a: &x\n  b: 1\n  c: 2\nd: *x\ne:\n  <<: *x\n  f: 3\n';
  it.each([
    ['elsewhere', file, set('e.f', 4), file.replace('3', '4')],
    ['under an alias', file, set('d.b', 5), file.replace('d: *x', 'd:\n  b: 5\n  c: 2')],
    ['over a merge', file, set('e.b', 5), file.replace('  f', '  b: 5\n  f')],
    ['out of a merge', file, remove('e.b'), file.replace('<<: *x', 'c: 2')],
    [
      'under the anchor',
      file,
      set('a.b', 5),
      'a: &x\n  b: 5\n  c: 2\nd:\n  b: 1\n  c: 2\ne:\n  <<: *x\n  b: 1\n  f: 3\n',
    ],
    ['with the anchor', 'a: &x 1\nb: *x\nc: 2\n', remove('a'), 'b: 1\nc: 2\n'],
  ])('%s', check);
});

describe('what cannot be done', () => {
  it.each([
    ['a: [', set('a', 1), /^Line 1: Bad YAML/],
    ['a: 1\na: 2\n', set('a', 3), /^Line 2: Duplicate key/],
    ['a: 1\n', set('a.b', 1), /has no place for "b"/],
    ['a: [1]\n', set('a.5', 1), /has no place for "5"/],
    ['a: 1\nb: 2\n', { rename: ['a'], to: 'b' }, /exists already/],
    ['a: 1\n', set('__proto__', 1), /would not read back/],
    ['a: 1\n', set('a', Number.NaN), /would not read back/],
    ['a: 1\n', set('a', 'x'.repeat(2 ** 20)), /larger than 1 MB/],
  ])('is refused: %j', (text, edit, message) => {
    expect(() => applyEdits(text, [edit])).toThrow(EditRefused);
    expect(() => applyEdits(text, [edit])).toThrow(message);
  });

  it('is named when a file is read', () => {
    expect(readDraft('a: 1\nb: {{ c }}\n')).toEqual({
      value: undefined,
      problem: expect.stringMatching(/^Line 2.*quotes/),
    });
  });
});
