import { describe, expect, it } from 'vitest';
import {
  addNode,
  applyEdits,
  moveNode,
  readDraft,
  removeNode,
  renameNode,
  unwire,
  wire,
} from '../../../shared/definition/edit/index.ts';

const NOTE = '  # Finance asked for this.\n';
const ASK = `${NOTE}  ask:
    type: approval
    description: 'Pay?' # short
    next: { approved: each, rejected: stop, expired: stop }
`;
const FILE = `name: pay
trigger:
  type: manual
  next: ask

nodes:
${ASK}
  each:
    type: forEach
    items: "{{ nodes.ask.output.data }}"
    start: post
    nodes:
      post:
        type: http
        approvedBy: ask
        url: "/{{ nodes['ask'].output.by }}"
    next: stop

  stop:
    type: end
`;

const [ask, each, post] = [
  ['nodes', 'ask'],
  ['nodes', 'each'],
  ['nodes', 'each', 'nodes', 'post'],
];
const change = (text, make, ...args) => applyEdits(text, make(readDraft(text).value, ...args));

describe('renameNode', () => {
  it('takes wires, `approvedBy` and references along', () => {
    expect(change(FILE, renameNode, ask, 'review')).toBe(FILE.replaceAll(/\bask\b/g, 'review'));
    expect(change(FILE, renameNode, ['nodes', 'stop'], 'end')).toBe(FILE.replaceAll('stop', 'end'));
    expect(change(FILE, renameNode, post, 'send')).toBe(FILE.replaceAll('post', 'send'));
  });

  it.each([
    ['{{nodes.a}} {{-nodes.a-}} {{ x[nodes.a.output] }}', '{{nodes.z}} {{-nodes.z-}} {{ x[nodes.z.output] }}'],
    ['{% if nodes["a"].x == "y" and nodes.a.y %}', '{% if nodes["z"].x == "y" and nodes.z.y %}'],
    ['{% for i in (1..nodes.a.output) %}', '{% for i in (1..nodes.z.output) %}'],
    ['{{ "}}" | append: nodes.a.output }}', '{{ "}}" | append: nodes.z.output }}'],
    ['nodes.a {{ nodes.ab }} {{ nodes.a-b }} {{ item.nodes.a }} {{ "nodes.a" }} {% raw %}{{ nodes.a }}{% endraw %}'],
  ])('rewrites references alone in %s', (output, expected = output) => {
    const nodes = { a: { type: 'code', script: '"{{ nodes.a }}"' }, b: { type: 'end', output } };
    const after = readDraft(change(JSON.stringify({ nodes }), renameNode, ['nodes', 'a'], 'z')).value;
    expect(after).toEqual({ nodes: { z: nodes.a, b: { type: 'end', output: expected } } });
  });

  it('refuses an id that is taken, would be hidden, or is no id', () => {
    expect(() => change(FILE, renameNode, ask, 'stop')).toThrow('There is already a node "stop"');
    expect(() => change(FILE, renameNode, ask, 'post')).toThrow('There is already a node "post"');
    expect(() => change(FILE, renameNode, ask, 'two words')).toThrow('cannot be the id');
  });
});

it('adds a node apart from the others, and starts a scope at its first step', () => {
  expect(change(FILE, addNode, ['nodes', 'more'], { type: 'end' })).toBe(`${FILE}\n  more:\n    type: end\n`);
  const noted = change('trigger:\n  type: manual\nnodes: {}\n', addNode, ['nodes', 'why'], { type: 'note' });
  expect(change(noted, addNode, ask, { type: 'end' })).toBe(
    'trigger:\n  type: manual\n  next: ask\nnodes:\n  why:\n    type: note\n\n  ask:\n    type: end\n',
  );
});

it('removes a node with its comment and the wires to it', () => {
  expect(change(FILE, removeNode, ask)).toBe(FILE.replace('  next: ask\n', '').replace(`${ASK}\n`, ''));
  expect(change(FILE, removeNode, ['nodes', 'stop'])).toBe(
    FILE.replace(', rejected: stop, expired: stop', '').replace(/ {4}next: stop.*/s, ''),
  );
});

it('moves a node into a container with its comments and quotes, and out again', () => {
  const inside = change(FILE, moveNode, ask, [...each, 'nodes']);
  const moved = ASK.replace(/ +next.*\n/, '');
  expect(inside).toContain(`${moved.replaceAll(/^(?=.)/gm, '    ')}    next: stop\n`);
  expect(readDraft(inside).value.trigger).toEqual({ type: 'manual' });
  expect(change(inside, moveNode, [...each, 'nodes', 'ask'], ['nodes'])).toContain(`    type: end\n\n${moved}`);
  expect(change(FILE, moveNode, ask, ['nodes'])).toBe(FILE);
  expect(() => change(FILE, moveNode, each, [...each, 'nodes'])).toThrow('cannot go inside itself');
});

it('wires and unwires exits, the trigger and the start of a body', () => {
  const both = change(FILE, wire, each, 'error', 'ask');
  expect(both).toBe(FILE.replace('next: stop', 'next: { done: stop, error: ask }'));
  expect(change(both, unwire, each, 'error')).toBe(FILE);
  expect(change(both, unwire, each, 'done')).toContain('next: { error: ask }');
  for (const [from, exit, to] of [
    [['trigger'], 'done', 'ask'],
    [each, 'start', 'post'],
    [each, 'done', 'stop'],
    [ask, 'expired', 'stop'],
  ]) {
    const cut = change(FILE, unwire, from, exit);
    expect(cut).not.toBe(FILE);
    expect(change(cut, wire, from, exit, to)).toBe(FILE);
  }
});
