// A user's agent, written in TypeScript.
import { defineAgent, defineNode, writeAgent } from 'stepwell';

const double = defineNode({
  type: 'code',
  language: 'python',
  inputs: { n: '{{ item }}' },
  script: 'def main(inputs, ctx):\n    return inputs["n"] * 2\n',
});

await writeAgent(
  defineAgent({
    name: 'doubles',
    trigger: { type: 'manual', next: 'each' },
    nodes: {
      each: { type: 'forEach', items: [21], start: 'double', nodes: { double }, next: 'done' },
      done: { type: 'end', output: { doubled: '{{ nodes.each.output }}' } },
    },
  }),
);

defineAgent({
  name: 'mistakes',
  // @ts-expect-error There is no such node.
  trigger: { type: 'manual', next: 'nowhere' },
  nodes: {
    // @ts-expect-error `prompt` is required.
    missing: { type: 'think' },
    // @ts-expect-error There is no such setting.
    misspelt: { type: 'end', outptu: 1 },
    // @ts-expect-error There is no such type.
    unknown: { type: 'thonk' },
    // @ts-expect-error There is no such node.
    astray: { type: 'transform', output: 1, next: 'nowhere' },
    // @ts-expect-error Nodes inside a container are checked too.
    loop: { type: 'forEach', items: [], start: 'a', nodes: { a: { type: 'think', prompt: 1 } } },
    // @ts-expect-error There is no such test.
    rule: { type: 'guardrail', rule: { value: 1, biggerThan: 2 } },
  },
});
