import { z } from 'zod';
import { StepError } from '../values/errors.ts';
import { stringifyJson } from '../values/json.ts';
import { normalAddress, ROLE_PREFIX, ROLES } from '../values/members.ts';
import { isTemplate } from '../values/template.ts';
import type { Step } from './step.ts';

export const address = z.string().trim().toLowerCase().regex(z.regexes.unicodeEmail, 'Expected an email address');

const person = z
  .string()
  .refine(
    (text) =>
      isTemplate(text) ||
      ROLES.some((role) => normalAddress(text) === ROLE_PREFIX + role) ||
      address.safeParse(text).success,
    `Expected an email address, a template, or one of ${ROLES.map((role) => ROLE_PREFIX + role).join(', ')}`,
  );

export const people = z.union([person, z.array(person).min(1)]);

/** Keeps what the author wrote apart from what the run's data supplied, which is trusted less. */
export function renderPeople(setting: string | string[], step: Step): { written: string[]; derived: string[] } {
  const entries = [setting].flat();
  const derived = entries
    .filter(isTemplate)
    .flatMap((entry) => step.render(entry))
    .filter((value) => value !== null)
    .map((value) => {
      if (typeof value === 'string') return normalAddress(value);
      throw new StepError('invalid_person', `Expected an email address, but got ${stringifyJson(value).slice(0, 80)}`);
    });
  return { written: entries.filter((entry) => !isTemplate(entry)).map(normalAddress), derived };
}
