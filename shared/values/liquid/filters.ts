import Big from 'big.js';
import { filters as builtIn, type Context, toValue } from 'liquidjs';
import { divide, fromDecimal, toDecimal } from '../decimal.ts';
import { messageOf } from '../errors.ts';
import { asText, canonicalJson, describeValue, isJsonObject, type Json, jsonEquals, stringifyJson } from '../json.ts';
import { compareNumbers, isNumeric } from '../numbers.ts';
import { lookUp, resolve, Unresolved } from './lookup.ts';

type Filter = (this: { context: Context }, value: Json, ...args: Json[]) => unknown;

function liquids(name: string): Filter {
  const filter = builtIn[name];
  return (typeof filter === 'function' ? filter : filter?.handler) as Filter;
}

const named = (names: string, make: (name: string) => Filter): Record<string, Filter> =>
  Object.fromEntries(names.split(/\s+/).map((name) => [name, make(name)]));

/** Liquid would print an object as "[object Object]", and run a list's items together. */
const textFilters = named(
  `append prepend strip lstrip rstrip squish strip_newlines normalize_whitespace upcase downcase capitalize
  remove remove_first remove_last replace replace_first replace_last split truncate truncatewords number_of_words
  slugify escape escape_once xml_escape newline_to_br strip_html url_encode url_decode cgi_escape uri_escape
  base64_encode base64_decode sha256 hmac_sha256`,
  (name) =>
    function (...values) {
      const [value = null, ...args] = values.map((each) => (each && typeof each === 'object' ? asText(each) : each));
      return liquids(name).call(this, value, ...args);
    },
);

const binary =
  (operate: (a: Big, b: Big) => Big): Filter =>
  (a, b) =>
    fromDecimal(operate(toDecimal(a), toDecimal(b)));

function nonZero(divisor: Big): Big {
  if (divisor.eq(0)) throw new Error('cannot divide by zero');
  return divisor;
}

const places = (count: Json): number => toDecimal(count).toNumber();
const floor = (value: Big): Big => value.round(0, value.lt(0) ? Big.roundUp : Big.roundDown);

function toNumber(value: Json): Big {
  if (typeof value !== 'string') return toDecimal(value);
  if (/^[+-]?\d+(\.\d+)?$/.test(value.trim())) return new Big(value.trim().replace('+', ''));
  throw new Error(`expected digits such as "-12.50", but got ${describeValue(value)}`);
}

const numberFilters: Record<string, Filter> = {
  plus: binary((a, b) => a.plus(b)),
  minus: binary((a, b) => a.minus(b)),
  times: binary((a, b) => a.times(b)),
  divided_by: binary((a, b) => divide(a, nonZero(b))),
  // The result takes the divisor's sign, as in Liquid.
  modulo: binary((a, b) => a.mod(nonZero(b)).plus(b).mod(b)),
  at_least: binary((a, b) => (a.lt(b) ? b : a)),
  at_most: binary((a, b) => (a.gt(b) ? b : a)),
  abs: (value) => fromDecimal(toDecimal(value).abs()),
  floor: (value) => fromDecimal(floor(toDecimal(value))),
  ceil: (value) => fromDecimal(floor(toDecimal(value).neg()).neg()),
  round: (value, count = 0) => fromDecimal(toDecimal(value).round(places(count), Big.roundHalfUp)),
  fixed: (value, count = 2) => toDecimal(value).toFixed(places(count), Big.roundHalfUp),
  to_number: (value) => fromDecimal(toNumber(value)),
};

function list(value: Json): Json[] {
  if (Array.isArray(value)) return value;
  throw new Error(`expected a list, but got ${describeValue(value)}`);
}

const keysOf = (field: Json | undefined): string[] => (field === undefined ? [] : asText(field).split('.'));
const fieldOf = (item: Json, field: Json | undefined): Json => resolve(item, keysOf(field), 'an item');

/** With no value to match, an item passes if its field is neither false, null nor missing. */
const having =
  (field: Json | undefined, wanted: Json | undefined) =>
  (item: Json): boolean => {
    const found = lookUp(item, keysOf(field)) ?? null;
    return wanted === undefined ? found !== null && found !== false : jsonEquals(found, wanted);
  };

export function order(a: unknown, b: unknown): number {
  if (isNumeric(a) && isNumeric(b)) return compareNumbers(a, b);
  if (typeof a === 'string' && typeof b === 'string') return a < b ? -1 : Number(a > b);
  throw new Error(`cannot compare ${describeValue(a)} with ${describeValue(b)}`);
}

const sortedBy =
  (rank: (value: Json) => Json): Filter =>
  (items, field) =>
    list(items).toSorted((a, b) => order(rank(fieldOf(a, field)), rank(fieldOf(b, field))));

function groups(items: Json, field: Json | undefined): { name: Json; items: Json[] }[] {
  const found = new Map<string, { name: Json; items: Json[] }>();
  for (const item of list(items)) {
    const name = fieldOf(item, field);
    const key = canonicalJson(name);
    const group = found.get(key) ?? { name, items: [] };
    group.items.push(item);
    found.set(key, group);
  }
  return [...found.values()];
}

const listFilters: Record<string, Filter> = {
  ...named('reverse compact concat push unshift pop shift slice', liquids),
  first: (items) => resolve(items, ['first'], 'the value'),
  last: (items) => resolve(items, ['last'], 'the value'),
  size: (value) => (isJsonObject(value) ? Object.keys(value).length : resolve(value, ['size'], 'the value')),
  map: (items, field) => list(items).map((item) => fieldOf(item, field)),
  sum: (items, field) =>
    fromDecimal(list(items).reduce<Big>((total, item) => total.plus(toDecimal(fieldOf(item, field))), toDecimal(0))),
  where: (items, field, wanted) => list(items).filter(having(field, wanted)),
  reject: (items, field, wanted) => list(items).filter((item) => !having(field, wanted)(item)),
  find: (items, field, wanted) => list(items).find(having(field, wanted)),
  has: (items, field, wanted) => list(items).some(having(field, wanted)),
  sort: sortedBy((value) => value),
  sort_natural: sortedBy((value) => asText(value).toLowerCase()),
  group_by: groups,
  uniq: (items, field) => groups(items, field).map((group) => group.items[0]),
  join(items, separator = ' ') {
    return liquids('join').call(this, list(items).map(asText), separator);
  },
};

const ISO_WITHOUT_ZONE = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?$/;
const NEEDS_NO_ZONE = /^(now|today|\d+|\d{4}-\d\d-\d\d)$|\dZ$|\b(UTC?|GMT|[ECMP][SD]T)\b|:\d\d(\.\d+)? ?[+-]\d\d/i;

/** JavaScript reads a time with no zone in the host's, which differs between a laptop and Lambda. */
function inUtc(text: string): string {
  if (ISO_WITHOUT_ZONE.test(text)) return `${text.replace(' ', 'T')}Z`;
  return NEEDS_NO_ZONE.test(text) ? text : `${text} UTC`;
}

/** JavaScript finds a date in nearly any text with a number, and guesses the order of 03/04/2027. */
const NAMES_A_DATE = /^(now|today|\d+)$|^\d{4}[-/]\d\d?[-/]\d|\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)/i;

/** JavaScript moves 30 February into March. */
function overrunsMonth(text: string): boolean {
  const date = text.replace(/[T ]\d\d?:\d\d\S*/, '');
  const day = new Date(`${date.replace(/ (UTC|GMT|[+-]\d).*$/, '').replaceAll('-', '/')} UTC`).getUTCDate();
  return day <= 3 && /(?<!\d)(29|30|31)(?!\d)/.test(date);
}

function moment(value: Json): Json {
  if (typeof value === 'number') return value;
  if (typeof value === 'string' && NAMES_A_DATE.test(value)) {
    const text = inUtc(value);
    if (/^(now|today|\d+)$/.test(text) || !(Number.isNaN(Date.parse(text)) || overrunsMonth(value))) return text;
  }
  throw new Error(`expected a date such as "2027-01-31" or seconds since 1970, but got ${describeValue(value)}`);
}

const dateFilters = named(
  'date date_to_xmlschema date_to_rfc822 date_to_string date_to_long_string',
  (name) =>
    function (value, ...args) {
      return liquids(name).call(this, moment(value), ...args);
    },
);

const otherFilters: Record<string, Filter> = {
  default: (value, fallback = null) => value ?? fallback,
  json(value, indent) {
    const text = stringifyJson(value, typeof indent === 'number' ? Math.min(indent, 10) : 0);
    this.context.memoryLimit.use(text.length);
    return text;
  },
};

/** Hands a filter plain JSON in place of Liquid's `nil` and `empty`, and names it in its errors. */
function guarded(name: string, filter: Filter): Filter {
  return function (value, ...args) {
    try {
      return filter.call(this, toValue(value), ...args.map((arg) => toValue(arg) as Json)) ?? null;
    } catch (error) {
      throw error instanceof Unresolved ? error : new Error(`\`${name}\`: ${messageOf(error)}`);
    }
  };
}

/** Left out: filters that evaluate a string as an expression (`where_exp`), or answer at random (`sample`). */
export const FILTERS: Record<string, Filter> = Object.fromEntries(
  Object.entries({ ...textFilters, ...numberFilters, ...listFilters, ...dateFilters, ...otherFilters }).map(
    ([name, filter]) => [name, guarded(name, filter)],
  ),
);
