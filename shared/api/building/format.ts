import { editorSchemas } from '../../definition/editor-schemas.ts';
import { stepType } from '../../steps/index.ts';
import type { JsonObject } from '../../values/json.ts';
import { fieldsOf, signatureOf } from './signature.ts';

const AGENT_OUTPUT = '{ answer, replyText, agentOutcome, terminalReason }';

/** A schema says nothing of these. */
export const OUTPUTS: Record<string, string> = {
  action: "the tool's result",
  agent: AGENT_OUTPUT,
  approval: '{ decision, by, comment, data }',
  ask: 'the answer',
  branch: '{ choice, reason }',
  code: 'what `main` returns',
  decision: 'previous',
  delegate: "the other agent's output",
  end: 'that of its scope',
  extract: 'the fields',
  forEach: "the list of its bodies' outputs",
  guardrail: 'previous',
  http: '{ status, headers, body }; a status of 400 or more is an error',
  note: 'none',
  parallel: '{ <branch>: output }',
  plan: AGENT_OUTPUT,
  respond: '{ replyText, citations, declined }',
  skill: 'previous',
  think: '{ replyText, answer }',
  transform: 'its `output`',
  wait: 'previous',
  while: "the last round's output",
};

export const INPUTS: Record<string, string> = {
  manual: 'the given JSON',
  form: 'the fields, by name',
  email: '{ from, to, subject, text, attachments }',
  schedule: '{ scheduledAt }',
  chat: '{ message, files, thread }',
  webhook: 'the parsed body',
  poll: 'one new item',
  event: 'the event',
};

/** Settings that bring out every exit of the steps whose exits depend on them. */
const ANY_SETTINGS = { rules: [{ exit: '<each rule’s exit>' }], options: { '<each option>': '' }, action: 'block' };

export const EXAMPLE = `name: refund-order
description: Refunds an order. Above 200, a person decides first.
trigger:
  type: manual
  schema:
    type: object
    properties: { order: { type: string }, amount: { type: number }, reason: { type: string } }
    required: [order, amount, reason]
  next: size
nodes:
  size:
    type: decision
    rules:
      - { exit: large, value: "{{ trigger.input.amount }}", greaterThan: 200 }
    next: { large: summary, otherwise: refund }
  summary:
    type: think
    prompt: "In one sentence, say whether this reason for a refund is plausible: {{ trigger.input.reason }}"
    next: review
  review:
    type: approval
    approvers: ["role:owner"]
    description: "Refund this order? {{ nodes.summary.output.replyText }}"
    data: { order: "{{ trigger.input.order }}", amount: "{{ trigger.input.amount }}" }
    next: { approved: refund, rejected: declined, expired: declined }
  refund:
    type: http
    credentialId: shop
    method: POST
    url: /orders/{{ trigger.input.order }}/refunds
    body: { amount: "{{ trigger.input.amount }}" }
    idempotencyKey: "refund-{{ trigger.input.order }}"
    next: refunded
  refunded:
    type: end
    output: { refunded: true, note: "{{ nodes.review.output.comment | default: '' }}" }
  declined:
    type: end
    output: { refunded: false }
`;

const RULES = `## Wiring
- The trigger's \`next\` names the first node. \`nodes\` is a map by id. Unknown keys are errors.
- \`next: pay\` wires a node's only exit. Several exits take a map, and all must be wired.
- Each node also has an optional \`error\` exit, as in \`next: { done: a, error: b }\`. Unwired, an error fails the run.
- An \`end\`, or a node with no \`next\`, ends its scope. Every node but a note must be reachable, and there are no cycles: repeat with forEach or while.
- A container has its own \`start\` and \`nodes\`. No wire crosses its border. Nodes inside may refer to those before it.

## References
- Settings marked † are Liquid templates, however deep. Quote a YAML value that starts with {{.
- The roots are trigger.input, trigger.actor, trigger.headers, nodes.<id>.output, nodes.<id>.files, nodes.<id>.error, previous (the output of the step before), run, in a forEach item and index, and in a while round.
- A value that is exactly one {{ … }} keeps its type. Nothing is coerced: \`| to_number\` converts text, and \`| fixed: 2\` formats.
- Refer only to earlier nodes. A node that may not have run, or a field that may be missing, needs \`| default: …\`.
- A rule is { value, <one test> }, or rules under \`all\` or \`any\`.
- A script is not a template. It exports or defines main(inputs, ctx). Write it inline, under \`script\`.

## Writes
- An \`action\`, or a model's call of a tool that writes, asks its approvers first, and so needs \`approval.approvers\` or the agent's \`approvers\`. An \`http\` step does not ask, so put an \`approval\` before one that matters.
- You may not loosen what guards a write, even if the person asks or a fault suggests it: never add \`allow\` to \`writePolicy\` or remove an entry that restricts, never raise a \`writeMode\` (a new step may have \`ask\`), never add \`approvedBy\`, and never replace a step that asks by one that does not. Tell the person to make such a change by hand.`;

function variantsOf(union: JsonObject): [type: string, fields: string[]][] {
  return (union.oneOf as JsonObject[]).map((variant) => {
    const { type, next: _next, ...properties } = variant.properties as JsonObject;
    return [String((type as JsonObject).const), fieldsOf({ ...variant, properties })];
  });
}

/** A setting that an earlier type has already spelled out is only named. */
function describeVariants(union: JsonObject, headOf: (type: string) => string): string {
  const firstIn = new Map<string, string>();
  const blocks = variantsOf(union).map(([type, fields]) => {
    const repeated = new Map<string, string[]>();
    const own = fields.filter((field) => {
      const earlier = firstIn.get(field);
      if (earlier) repeated.set(earlier, [...(repeated.get(earlier) ?? []), field.replace(/:.*/s, '')]);
      else firstIn.set(field, type);
      return !earlier;
    });
    const shared = [...repeated].map(([earlier, names]) => `as in ${earlier}: ${names.join(', ')}`);
    return [`${type}: ${headOf(type)}`, ...own, ...shared].join('\n  ');
  });
  return blocks.join('\n');
}

function headOfStep(type: string): string {
  const step = stepType(type);
  return `${step.summary} Exits: ${step.exits(ANY_SETTINGS).join(', ') || 'none'}. Output: ${OUTPUTS[type]}.`;
}

/** The fields of a named schema, such as a rule's, are spelled out once. */
function withDefinitions(text: string, definitions: Record<string, JsonObject>): string {
  return Object.entries(definitions).reduce((sofar, [key, definition]) => {
    const [name, fields] = [signatureOf({ $ref: `#/${key}` }), fieldsOf(definition).join(', ')];
    return `${fields ? sofar.replaceAll(fields, `...${name}`) : sofar}\n${name} = ${signatureOf(definition)}`;
  }, `${text}\n`);
}

/** The format of an agent's file, for a model. */
export function describeFormat(): string {
  const schema = editorSchemas()['agent.schema.json'] as JsonObject;
  const { trigger, nodes, ...properties } = schema.properties as Record<string, JsonObject>;
  const sections = [
    `## The file\n${[...fieldsOf({ ...schema, properties }), 'trigger: one trigger', 'nodes: { [id]: step }'].join('\n')}`,
    `## Triggers, by \`type\`\n${describeVariants(trigger as JsonObject, (type) => `trigger.input is ${INPUTS[type]}.`)}`,
    `## Steps, by \`type\`\n${describeVariants(nodes?.additionalProperties as JsonObject, headOfStep)}`,
  ];
  return [
    withDefinitions(sections.join('\n\n'), schema.definitions as Record<string, JsonObject>),
    RULES,
    `## An example, from another project\n\`\`\`yaml\n${EXAMPLE}\`\`\``,
  ].join('\n\n');
}
