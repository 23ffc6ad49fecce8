import { z } from 'zod';
import { durationMs } from '../values/duration.ts';
import { fieldList, fieldsFaults, writtenFields } from '../values/form/fields.ts';
import { duration, templated } from './fields.ts';
import { people, renderPeople } from './people.ts';
import { defineStep } from './step.ts';

export const ask = defineStep({
  type: 'ask',
  summary: 'Asks people a question, and waits for the first answer.',
  settings: z.strictObject({
    question: templated(z.string().min(1), 'What they are asked.'),
    fields: writtenFields.optional().describe('The typed values that make up the answer. Without them it is text.'),
    to: templated(
      people.optional(),
      "Addresses or `role:<name>`. If left out: the run's actor, the agent's `approvers`, the run's member or the owners.",
    ),
    expiresIn: duration.default('7d').describe('How long they have to answer.'),
  }),
  exits: () => ['answered', 'expired'],
  needs: () => ['wait'],
  check: ({ fields }) =>
    (fields ? fieldsFaults(fields) : []).map((fault) => ({ ...fault, path: ['fields', ...fault.path] })),
  async run({ question, fields, to, expiresIn }, step) {
    const input = { question: step.renderText(question) };
    const answer = await step.ask({
      ...input,
      fields: fields && fieldList(fields),
      to: to === undefined ? undefined : renderPeople(to, step),
      expiresInMs: durationMs(expiresIn),
    });
    return { exit: answer === null ? 'expired' : 'answered', input, output: answer };
  },
});
