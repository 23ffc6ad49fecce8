import { expect, it } from 'vitest';
import { releaseText } from '../../console/agents/release-text.ts';
import { parseJson } from '../../shared/values/json.ts';

const agentWith = (name, nodes) => ({ name, trigger: { type: 'manual', next: 'one' }, start: 'one', nodes });
const giving = (output) => ({ one: { type: 'transform', next: {}, settings: { output } } });

it('lays a release out like a file, with its containers, skills and child agents', () => {
  const body = { start: 'one', nodes: giving('{{ item }}') };
  const items = [{ id: 9007199254740993n, tags: [] }];
  const text = releaseText({
    agent: agentWith('pay', { one: { type: 'forEach', next: { done: 'two' }, settings: { items }, scopes: { body } } }),
    skills: { tone: { description: 'How to write', instructions: 'Be brief.\nBe kind.\n', files: {} } },
    children: { helper: { hash: 'abc', bundle: { agent: agentWith('helper', giving(1)) } } },
  });
  expect(text).toBe(`name: pay
trigger:
  type: manual
  next: one
nodes:
  one:
    type: forEach
    items:
      - id: 9007199254740993
        tags: []
    start: one
    nodes:
      one:
        type: transform
        output: "{{ item }}"
    next:
      done: two
skills:
  tone:
    description: How to write
    instructions: |
      Be brief.
      Be kind.
    files: {}
child agents:
  helper:
    name: helper
    trigger:
      type: manual
      next: one
    nodes:
      one:
        type: transform
        output: 1
`);
});

it('writes values that differ differently', () => {
  const values = [1, '1', true, 'true', null, 'null', '', 'a', 'a ', 'a\n', 'a\nb', 'a\nb\n', 'a\r\nb', [], '[]', {}];
  const exact = parseJson('[0.10000000000000000001, 0.10000000000000000002, [{"a": "b"}], ["a: b"]]');
  const texts = [...values, ...exact].map((value) => releaseText({ agent: agentWith('a', giving(value)) }));
  expect(new Set(texts).size).toBe(texts.length);
});
