import { z } from 'zod';
import { Refusal } from '../values/errors.ts';

/** Refuses what a caller has sent, with each of its faults, unless it meets the schema. */
export function checked<T>(schema: z.ZodType<T>, given: unknown): T {
  const parsed = schema.safeParse(given);
  if (!parsed.success) throw new Refusal('invalid', z.prettifyError(parsed.error));
  return parsed.data;
}
