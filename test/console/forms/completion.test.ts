import { describe, expect, it } from 'vitest';
import { completeTemplate } from '../../../console/builder/forms/completion.ts';
import { approvalsBefore, rootsAt } from '../../../console/builder/forms/references.ts';
import { readDraft } from '../../../shared/definition/edit/index.ts';

const { value: agent } = readDraft(`
name: bills
trigger: { type: form, fields: { invoice: file, note: text }, next: read }
nodes:
  read:
    type: extract
    schema:
      type: object
      properties:
        total: { type: number }
        lines: { type: array, items: { type: object, properties: { sku: { type: string } } } }
    next: { done: limit, error: failed }
  failed: { type: end }
  limit:
    type: decision
    rules: [{ exit: above, value: "{{ previous.total }}", greaterThan: 5 }]
    next: { above: review, otherwise: each }
  review:
    type: approval
    description: Pay?
    data: { total: "{{ nodes.read.output.total }}" }
    next: { approved: tell, rejected: each, expired: each }
  tell: { type: action, tool: api_call, next: each }
  each:
    type: forEach
    items: "{{ nodes.read.output.lines }}"
    as: line
    start: both
    nodes:
      both:
        type: parallel
        branches:
          a: { start: again, nodes: { again: { type: while, start: post, nodes: { post: { type: http, url: x } } } } }
          b: { start: other, nodes: { other: { type: http, url: x } } }
    next: last
  last: { type: end }
  loose: { type: think }
`);

const complete = (at, before, { setting = 'input', after = '', of = agent } = {}) =>
  completeTemplate(() => rootsAt(of, at.split('.'), setting))(before, after);
const labels = (...given) =>
  complete(...given)
    ?.options.map(({ label }) => label)
    .sort();
const LOOP = 'nodes.each.nodes.both.branches.a.nodes.again';

describe('completion of references', () => {
  it('offers the names that are bound at a place', () => {
    expect(labels('nodes.each', '{{ ')).toEqual(['nodes', 'previous', 'run', 'trigger']);
    expect(labels('nodes.each.nodes.both', '{{ ')).toEqual([
      'index',
      'item',
      'line',
      'nodes',
      'previous',
      'run',
      'trigger',
    ]);
    expect(labels(LOOP, '{{ ')).toContain('round');
    expect(labels(`${LOOP}.nodes.post`, '{{ ')).toEqual(expect.arrayContaining(['round', 'item']));
    expect(labels('nodes.tell', '{{ ', { setting: 'actionApprovalDescription' })).toEqual(['nodes']);
    expect(labels('trigger', '{{ ')).toEqual(['trigger']);
    expect(labels('trigger', '{{ ', { setting: 'id', of: { trigger: { type: 'poll' } } })).toEqual(['item']);
  });

  it('offers only nodes that can have run, and says which may not have', () => {
    expect(labels('nodes.read', '{{ nodes.')).toEqual([]);
    expect(labels('nodes.review', '{{ nodes.')).toEqual(['limit', 'read']);
    expect(labels(`${LOOP}.nodes.post`, '{{ nodes.')).toEqual(['limit', 'read', 'review', 'tell']);
    const doubted = complete('nodes.last', '{{ nodes.').options.filter(({ detail }) => detail);
    expect(doubted.map(({ label }) => label)).toEqual(['review', 'tell']);
    expect(labels('nodes.failed', '{{ nodes.read.')).toEqual(['error']);
    expect(labels('nodes.limit', '{{ nodes.read.')).toEqual(['files', 'output']);
  });

  it('offers a node that is not wired in yet those that it could follow', () => {
    expect(labels('nodes.loose', '{{ nodes.')).toEqual(['each', 'limit', 'read', 'review', 'tell']);
  });

  it.each([
    ['nodes.read', '{{ trigger.input.', ['invoice', 'note']],
    ['nodes.read', '{{ previous.invoice.', ['id', 'name', 'size', 'type']],
    ['nodes.review', 'Pay {{ previous.to', ['lines', 'total']],
    ['nodes.review', '{{ a | plus: nodes.read.output.lines[0].', ['sku']],
    ['nodes.review', '{% if nodes.read.output.lines.', ['first', 'last', 'size']],
    ['nodes.tell', '{{ nodes.review.output.', ['by', 'comment', 'data', 'decision']],
    ['nodes.tell', '{{ nodes.review.output.data.', ['total']],
    ['nodes.failed', '{{ previous.', ['code', 'message']],
    [`${LOOP}.nodes.post`, '{{ line.', ['sku']],
    ['nodes.each', '{{ previous.', []],
    ['nodes.each', '{{ constructor.', []],
  ])('knows the fields in %s after %s', (at, before, fields) => {
    expect(labels(at, before)).toEqual(fields);
  });

  it('offers filters after a bar, and nothing outside braces or inside quotes', () => {
    expect(labels('nodes.last', '{{ previous | de')).toContain('default');
    for (const before of ['nodes.', '{{ run.id }} nodes.', '{{ run.id | append: "a, ', '{{ run.id ']) {
      expect(complete('nodes.last', before)).toBeUndefined();
    }
  });

  it('closes the braces only where they are open', () => {
    expect(complete('nodes.last', '{{').options[0]).toMatchObject({ apply: ' trigger', closing: ' }}' });
    expect(complete('nodes.last', '{{ ', { after: ' }}' }).options[0].closing).toBeUndefined();
  });

  it('copes with a draft that is far from valid', () => {
    const of = { trigger: 3, nodes: { a: { type: 'forEach', nodes: { b: null } }, c: { type: 'x', next: 'c' } } };
    expect(labels('nodes.a.nodes.b', '{{ ', { of })).toContain('item');
  });

  it('knows which approvals can stand for a gate', () => {
    expect(approvalsBefore(agent, ['nodes', 'tell'])).toEqual(['review']);
    expect(approvalsBefore(agent, ['nodes', 'last'])).toEqual([]);
  });
});
