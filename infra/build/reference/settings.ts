import { code, markdownTable } from './table.ts';

/** As much of JSON Schema as the editors' schemas use. */
export interface Schema {
  type?: string;
  description?: string;
  default?: unknown;
  const?: unknown;
  enum?: unknown[];
  format?: string;
  maximum?: number;
  maxItems?: number;
  maxLength?: number;
  pattern?: string;
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: Schema | boolean;
  items?: Schema;
  oneOf?: Schema[];
  anyOf?: Schema[];
  'x-template'?: boolean;
}

const variantsOf = (schema: Schema): Schema[] => (schema.oneOf ?? schema.anyOf)?.flatMap(variantsOf) ?? [schema];
const valuesOf = ({ additionalProperties }: Schema): Schema | undefined =>
  typeof additionalProperties === 'object' ? additionalProperties : undefined;
const isSecret = ({ properties = {} }: Schema): boolean => Object.keys(properties).join() === 'secret';
const isRule = ({ properties = {} }: Schema): boolean => 'notEquals' in properties;

/** The variants of a union, by their `type`. */
export const byType = (union: Schema): [string, Schema][] =>
  variantsOf(union).map((variant) => [String(variant.properties?.type?.const), variant]);

function kindsOf(schema: Schema): string[] {
  const choices = schema.enum ?? (schema.const === undefined ? undefined : [schema.const]);
  if (choices) return choices.map((choice) => code(String(choice)));
  if (isSecret(schema)) return [code('{ secret }')];
  if (isRule(schema)) return ['rule'];
  const upTo = (most: number | undefined, unit = ''): string =>
    most && most < Number.MAX_SAFE_INTEGER ? ` (up to ${most.toLocaleString('en-US')}${unit})` : '';
  switch (schema.type) {
    case 'string':
      if (schema.format === 'uri') return ['URL'];
      return [schema.pattern ? 'text' : `text${upTo(schema.maxLength, ' characters')}`];
    case 'array':
      if (schema.items?.enum) return [`list of ${kindsOf(schema.items).join(', ')}`];
      return [`list${upTo(schema.maxItems)}`];
    case 'object':
      return ['map'];
    case 'null':
      return [];
    default:
      return [`${schema.type ?? 'any value'}${upTo(schema.maximum)}`];
  }
}

function defaultOf({ default: value }: Schema): string {
  if (value === undefined || value === '' || typeof value === 'object') return '';
  return code(String(value));
}

/** The maps of fixed keys that a setting is, or holds in a list or by name, and how their keys are written. */
function innerOf(name: string, schema: Schema): [prefix: string, maps: Schema[]] {
  const variants = variantsOf(schema);
  const places: [string, (Schema | undefined)[]][] = [
    [`${name}.`, variants],
    [`${name}.<name>.`, variants.map(valuesOf)],
    [`${name}[].`, variants.map(({ items }) => items)],
  ];
  for (const [prefix, found] of places) {
    const maps = found
      .flatMap((each) => (each ? variantsOf(each) : []))
      .filter((each) => each.properties && !isSecret(each) && !isRule(each));
    if (maps.length > 0) return [prefix, maps];
  }
  return [name, []];
}

export interface Choice {
  /** Settings that have a table elsewhere. */
  without?: string[];
  /** Settings whose own keys are described elsewhere. */
  closed?: string[];
}

/** Several maps are the variants of one setting: a key is required only if each of them requires it. */
function rowsOf(maps: Schema[], prefix: string, choice: Choice): string[][] {
  const keys = new Set(maps.flatMap(({ properties = {} }) => Object.keys(properties)));
  return [...keys].flatMap((key) => {
    const name = prefix + key;
    const found = maps.flatMap(({ properties }) => properties?.[key] ?? []);
    const [schema] = found;
    if (!schema || choice.without?.includes(name)) return [];
    const required = maps.every((map) => map.required?.includes(key));
    const row = [
      code(name) + (schema['x-template'] ? ' †' : ''),
      [...new Set(found.flatMap(variantsOf).flatMap(kindsOf))].join(', '),
      required ? 'required' : defaultOf(schema),
      schema.description ?? '',
    ];
    if (choice.closed?.includes(name)) return [row];
    const [within, inner] = innerOf(name, schema);
    // A map that only groups other settings needs no row of its own.
    const onlyGroups = inner.length > 0 && !schema.description;
    return [...(onlyGroups ? [] : [row]), ...rowsOf(inner, within, choice)];
  });
}

export const settingsTable = (schema: Schema, choice: Choice = {}): string =>
  markdownTable(['Setting', 'Takes', 'Default', 'Meaning'], rowsOf([schema], '', choice));
