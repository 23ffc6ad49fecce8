import { describe, expect, test } from 'vitest';
import { readAnswer } from '../../../shared/api/building/answer.ts';
import { describeFormat, EXAMPLE, INPUTS, OUTPUTS } from '../../../shared/api/building/format.ts';
import { merged } from '../../../shared/api/building/merge.ts';
import { systemPrompt } from '../../../shared/api/building/prompt.ts';
import { checkAgent } from '../../../shared/definition/check-agent.ts';
import { readDraft } from '../../../shared/definition/edit/index.ts';
import { triggerSchema } from '../../../shared/definition/trigger.ts';
import { STEP_TYPES } from '../../../shared/steps/index.ts';

describe('what the model is told', () => {
  test('names every setting of every step and trigger, in its own entry', () => {
    const format = describeFormat();
    const entryOf = (section, type) => new RegExp(`^${type}: .*(\n  .*)*`, 'm').exec(format.split(section)[1])[0];
    const triggers = triggerSchema.options.map(({ shape: { type, next: _next, ...shape } }) => [type.value, shape]);
    const steps = [...STEP_TYPES].map(([type, { settings }]) => [type, settings.shape]);
    for (const [section, types, described] of [
      ['## Triggers', triggers, INPUTS],
      ['## Steps', steps, OUTPUTS],
    ]) {
      expect(Object.keys(described).sort()).toEqual(types.map(([type]) => type).sort());
      for (const [type, shape] of types)
        for (const key of Object.keys(shape)) expect(entryOf(section, type)).toMatch(new RegExp(` ${key}\\b`));
    }
    expect(format.match(/greaterThan\?/g)).toHaveLength(1);
  });

  test('has an example with no fault', async () => {
    const config = {
      members: [{ email: 'dana@example.com', role: 'owner' }],
      connections: { shop: { type: 'http', baseUrl: 'https://shop.example.com' }, demo: { type: 'scripted' } },
      defaultModel: { credentialId: 'demo' },
    };
    expect((await checkAgent({ file: 'refund-order.yaml', text: EXAMPLE }, { config })).faults).toEqual([]);
  });

  test('stays bounded with thousands of tools, and spells out the one that is asked for', () => {
    const tools = Array.from({ length: 5000 }, (_, at) => ({
      ...{ name: `erp.op_${at}_x`, access: 'write', policy: 'requireApproval', description: 'Does it. '.repeat(99) },
      parameters: { properties: { [`arg${at}`]: { type: 'string' } }, required: [`arg${at}`] },
    }));
    const context = { connections: [], members: [], skills: [], knowledge: [], agents: [] };
    const prompt = systemPrompt(context, tools, { text: '', request: 'Call erp.op_4999_x', earlier: [] });
    expect(prompt.length).toBeLessThan(160_000);
    expect(prompt).toContain('{ arg4999: string }');
    expect(prompt).toMatch(/one of \d{4} more/);
  });
});

describe('an answer', () => {
  const FILE = 'name: a\nnodes:\n  b:\n    prompt: |\n      ```\n      x\n      ```\n';
  test.each([
    [
      'in a block',
      `Done.\n\`\`\`yaml\n${FILE}\`\`\`\nAnything else?`,
      { words: 'Done.\n\nAnything else?', file: FILE },
    ],
    ['with CRLF and no language', `\`\`\`\n${FILE}\`\`\``.replaceAll('\n', '\r\n'), { words: '', file: FILE }],
    ['with no block', FILE, { words: '', file: FILE }],
    ['as JSON', '{"name":"a","nodes":{}}', { words: '', file: '{"name":"a","nodes":{}}\n' }],
    ['that asks', 'Who approves?', { words: 'Who approves?' }],
    ['that asks with an excerpt', 'Add:\n```yaml\nquorum: 2\n```', { words: 'Add:\n```yaml\nquorum: 2\n```' }],
    ['that breaks off', 'So:\n```yaml\nname: a\nnod', { words: 'So:', file: 'name: a\nnod', unfinished: true }],
  ])('is read %s', (_name, text, answer) => expect(readAnswer(text)).toEqual(answer));
});

test('a change keeps comments, order, quoting and line ends, also those of a renamed step', () => {
  const lines = (id, limit) => [
    '# Owned by finance',
    "name: 'bills'",
    `trigger: { type: manual, next: ${id} }`,
    'nodes:',
    '  # The first',
    `  ${id}:`,
    '    type: transform   # pure',
    '    output: 1234567890123456789',
    '    next: stop',
    '',
    `  stop: { type: end, output: ${limit} } # the last`,
    '',
  ];
  const text = lines('one', 5).join('\r\n');
  const rewritten = `nodes:
  stop: { output: 7, type: end }
  first: { next: stop, type: transform, output: 1234567890123456789 }
trigger: { next: first, type: manual }
name: bills`;
  expect(merged(text, readDraft(text).value, readDraft(rewritten).value)).toBe(lines('first', 7).join('\r\n'));
});
