import { z } from 'zod';
import { StepError } from '../values/errors.ts';
import { asText } from '../values/template.ts';
import { templated } from './fields.ts';
import type { Step } from './step.ts';

export const idempotencyKey = templated(
  z.string().min(1).optional(),
  'A business key that holds across runs: a repeat of the write is not sent, and gives the first result.',
);

export function renderKey(template: string | undefined, step: Step): string | undefined {
  if (template === undefined) return undefined;
  const key = step.render(template);
  // Otherwise every write that lacks the field would be taken for the first such one.
  if (key === null || key === '')
    throw new StepError(
      'unresolved_reference',
      'The `idempotencyKey` is empty. Build it from a value that every write has.',
    );
  return asText(key);
}
