import type { Json } from './json.ts';

const ISO_DATE = /^\d{4}-\d\d-\d\d(T\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?(Z|[+-]\d\d:\d\d)?$/;

/** For a date written as 2027-01-31. JavaScript moves 30 February into March. */
export const isRealDay = (date: string): boolean => new Date(date).toJSON()?.startsWith(date) ?? false;

/** NaN for anything but an ISO 8601 date. A time with no zone is in UTC. */
export function instantOf(value: Json): number {
  const [text, time, zone] = (typeof value === 'string' && ISO_DATE.exec(value)) || [];
  return text && isRealDay(text.slice(0, 10)) ? Date.parse(time && !zone ? `${text}Z` : text) : Number.NaN;
}
