import { isRealDay } from '../instant.ts';
import type { Json } from '../json.ts';
import { MAX_DIGITS, parseNumber } from '../numbers.ts';
import type { FieldType, FormField } from './fields.ts';

export type Reading = { value: Json } | { fault: string };

/** Spaces or apostrophes may part the thousands. Nobody writes a decimal mark that way. */
const NUMBER = /^([+-]?)(\d*|\d{1,3}(?:[ '’]\d{3})+|\d{4}(?: \d{4})+(?: \d{1,3})?)(?:\.(\d+))?$/;

export function readNumber(text: string): Reading {
  if (text.length > MAX_DIGITS) return { fault: `A number may have at most ${MAX_DIGITS} digits.` };
  const [, sign, whole = '', fraction] = NUMBER.exec(text.replace('−', '-').replace(/\s/g, ' ')) ?? [];
  if (whole || fraction) {
    const digits = whole.replace(/\D/g, '').replace(/^0+/, '') || '0';
    return { value: parseNumber(`${sign === '-' ? '-' : ''}${digits}${fraction ? `.${fraction}` : ''}`) };
  }
  const why = /\d,\d/.test(text) ? 'A comma is ambiguous: it may mark thousands or decimals. ' : '';
  return { fault: `${why}Write a number such as 1234 or 1234.50.` };
}

function readDate(text: string): Reading {
  const [, year, , month = '', day = ''] = /^(\d{4})([-/.])(\d\d?)\2(\d\d?)$/.exec(text) ?? [];
  if (!year) {
    const why = /^\d\d?[-/. ]+\d\d?[-/. ]+\d+$/.test(text) ? 'The order of day and month is ambiguous. ' : '';
    return { fault: `${why}Write the date as year-month-day, such as 2027-01-31.` };
  }
  const date = `${year}-${month.padStart(2, '0')}-${day.padStart(2, '0')}`;
  return isRealDay(date) ? { value: date } : { fault: `There is no such day as ${date}.` };
}

function readChoice(text: string, { options = [] }: FormField): Reading {
  const plain = (option: string | number): string => String(option).normalize('NFKC').toLowerCase();
  const alike = options.filter((option) => plain(option) === plain(text));
  const value = alike.length === 1 ? alike[0] : alike.find((option) => String(option) === text);
  return value === undefined ? { fault: `Choose one of: ${options.join(', ')}.` } : { value };
}

export function readBoolean(text: string): Reading {
  if (/^(y|yes|true|on|1)$/i.test(text)) return { value: true };
  return /^(n|no|false|off|0)$/i.test(text) ? { value: false } : { fault: 'Answer yes or no.' };
}

/** Each reads trimmed text as a person types it, and guesses at nothing. */
export const READERS: Record<FieldType, (text: string, field: FormField) => Reading> = {
  text: (text) => ({ value: text }),
  number: readNumber,
  date: readDate,
  choice: readChoice,
  boolean: readBoolean,
};
