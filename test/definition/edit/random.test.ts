import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Document, isMap, visit } from 'yaml';
import { applyEdits, readDraft } from '../../../shared/definition/edit/index.ts';
import { canonicalJson, isJsonObject, stringifyJson } from '../../../shared/values/json.ts';
import { edited, isNested, membersBelow } from './paths.ts';

const RUNS = { seed: 20270102, numRuns: 500 };
const pick = fc.constantFrom;

const key = pick('a', 'b', 'c', 'type', 'next', 'nodes', 'no', 'two words', 'x: y', '7', '');
const piece = pick(...['word', 'no', '007', '1e3', '~', '{{ a.b }}', 'é😀', 'a long stretch of words '.repeat(3)]);
const mark = pick(...' \n\n\t#:-,"\'\\[}&*!|>%@?'.split(''), ': ', ' #', '---');
const text = fc.array(fc.oneof(piece, mark), { maxLength: 5 }).map((pieces) => pieces.join(''));
const scalar = fc.oneof(text, text, pick(null, true, 0, -7, 1.5, 1e-7, 9007199254740993123n));
const map = (member, minKeys = 0) => fc.dictionary(key, member, { minKeys, maxKeys: 4, noNullPrototype: true });
const nested = (member) => fc.oneof(scalar, map(member), fc.array(member, { maxLength: 3 }));
const value = nested(nested(scalar));

const style = fc.record({
  json: pick(undefined, undefined, undefined, undefined, 0, 2, '\t'),
  indent: pick(2, 3, 4),
  indentSeq: fc.boolean(),
  lineWidth: pick(0, 40),
  windows: fc.boolean(),
  lastBreak: fc.boolean(),
  dice: fc.array(fc.nat(11), { minLength: 23, maxLength: 23 }),
});

/** Writes a value with the library, in random brackets and quotes, with comments, blank lines and anchors. */
function asYaml(root, { dice, indent, indentSeq, lineWidth }) {
  let thrown = 0;
  const roll = () => dice[thrown++ % dice.length];
  const shared = Object.values(root).find(isNested);
  const document = new Document(shared && roll() < 4 ? { ...root, again: shared } : root);
  visit(document, {
    Collection(_, node) {
      node.flow = roll() < 3;
      if (!isMap(node) || node.flow) return;
      for (const pair of node.items.slice(1)) {
        Object.assign(pair.key, { spaceBefore: roll() < 3, commentBefore: roll() < 2 ? ` above${thrown}.` : null });
      }
    },
    Scalar(place, node) {
      if (place === 'key') return;
      if (roll() < 2) node.comment = ` beside${thrown}.`;
      const type = ['QUOTE_SINGLE', 'QUOTE_DOUBLE', 'BLOCK_LITERAL', 'BLOCK_FOLDED'][roll()];
      if (typeof node.value === 'string') node.type = type;
    },
  });
  return document.toString({ indent, indentSeq, lineWidth });
}

function written(root, chosen) {
  const json = () => `${stringifyJson(root, chosen.json === 0 ? 0 : 2)}\n`;
  let all = chosen.json === undefined ? asYaml(root, chosen) : json();
  if (chosen.json === '\t') all = all.replace(/^ +/gm, (margin) => '\t'.repeat(margin.length / 2));
  if (!chosen.lastBreak) all = all.slice(0, -1);
  return chosen.windows ? `\uFEFF${all.replaceAll('\n', '\r\n')}` : all;
}

const wish = fc.record({
  kind: pick('set', 'add', 'remove', 'rename', 'move'),
  at: fc.nat(),
  to: fc.nat(),
  key,
  value,
});

function editOf(root, { kind, at, to, key, value }) {
  const members = membersBelow(root);
  const choose = (list, index) => list[index % list.length] ?? [];
  const [path] = choose(members, at);
  const [parent, inside] = choose([[[], root], ...members.filter(([, each]) => isNested(each))], to);
  if (!path || kind === 'add') return { set: [...parent, Array.isArray(inside) ? inside.length : key], value };
  if (kind === 'remove') return { remove: path };
  const name = path.at(-1);
  const isFree = (place) => !members.some(([each]) => canonicalJson(each) === canonicalJson(place));
  if (kind === 'rename' && typeof name === 'string' && isFree(path.with(-1, key))) return { rename: path, to: key };
  const movable = typeof name === 'string' && isJsonObject(inside) && !path.every((each, i) => each === parent[i]);
  return kind === 'move' && movable && isFree([...parent, name]) ? { move: path, into: parent } : { set: path, value };
}

const commentsIn = (all) => all.match(/# (above|beside)\d+\./g) ?? [];

it('makes random edits to files of random styles as it would to plain values', { timeout: 120_000 }, () => {
  const wishes = fc.array(wish, { minLength: 1, maxLength: 4 });
  const holds = (root, chosen, wanted) => {
    const original = written(root, chosen);
    let expected = readDraft(original).value;
    // The library now and then writes what it cannot read, or a comment where it counts as text.
    fc.pre(expected !== undefined && commentsIn(stringifyJson(expected)).length === 0);
    let current = original;
    const edits = [];
    for (const each of wanted) {
      const edit = editOf(expected, each);
      const replaced = membersBelow(expected).find(([path]) => canonicalJson(path) === canonicalJson(edit.set));
      const before = current;
      edits.push(edit);
      expected = edited(expected, edit);
      current = applyEdits(current, [edit]);
      expect(canonicalJson(readDraft(current).value)).toBe(canonicalJson(expected));
      if (edit.rename || (edit.set && !isNested(replaced?.[1]))) {
        expect(commentsIn(current)).toEqual(commentsIn(before));
      }
    }
    expect(canonicalJson(readDraft(applyEdits(original, edits)).value)).toBe(canonicalJson(expected));
    expect(current.startsWith('\uFEFF')).toBe(chosen.windows);
    if (chosen.windows && chosen.lastBreak) expect(current).not.toMatch(/(?<!\r)\n/);
    if (chosen.json !== undefined) expect(() => JSON.parse(current.replace('\uFEFF', ''))).not.toThrow();
  };
  fc.assert(fc.property(map(nested(value), 1), style, wishes, holds), RUNS);
});
