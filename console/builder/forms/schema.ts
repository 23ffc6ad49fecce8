import generated from '../../../schema/agent.schema.json' with { type: 'json' };
import type { Path } from '../../../shared/definition/fault.ts';
import { isJsonObject, type Json, type JsonObject } from '../../../shared/values/json.ts';
import { isNumeric } from '../../../shared/values/numbers.ts';

/** As much of JSON Schema as a form is made from. */
export interface Schema {
  type?: string | string[];
  title?: string;
  description?: string;
  default?: Json;
  const?: Json;
  enum?: Json[];
  pattern?: string;
  minimum?: number;
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: Schema | boolean;
  propertyNames?: Schema;
  items?: Schema;
  anyOf?: Schema[];
  oneOf?: Schema[];
  allOf?: Schema[];
  $ref?: string;
  definitions?: Record<string, Schema>;
  'x-template'?: boolean;
}

const AGENT = generated as unknown as Schema;

/** Follows the agent schema's own references. Any other leaves a schema that allows everything. */
export function resolved(schema: Schema): Schema {
  const { $ref, allOf, ...own } = schema;
  const target = allOf?.length === 1 ? allOf[0] : AGENT.definitions?.[$ref?.replace('#/definitions/', '') ?? ''];
  return target ? { ...resolved(target), ...own } : own;
}

export const variantsOf = (schema: Schema | undefined): Schema[] =>
  (schema?.oneOf ?? schema?.anyOf ?? []).map(resolved);

export const choicesOf = (schema: Schema | undefined): Json[] | undefined =>
  schema?.const === undefined ? schema?.enum : [schema.const];

export const valuesOf = ({ additionalProperties: values }: Schema): Schema =>
  typeof values === 'object' ? resolved(values) : {};

/** The schema of the agent's own settings, its trigger or a node, and the keys there that the canvas looks after. */
export function subjectAt(at: Path, written: JsonObject): { schema: Schema | undefined; others: string[] } {
  if (at.length === 0) return { schema: AGENT, others: ['trigger', 'nodes'] };
  const { trigger, nodes = {} } = AGENT.properties ?? {};
  const types = variantsOf(at.length === 1 ? trigger : valuesOf(nodes));
  const schema = types.find(({ properties }) => properties?.type?.const === written.type);
  return { schema, others: ['type', 'next', 'start', 'nodes', 'branches'] };
}

/** The key whose value says which variant of a union an object is. */
export function tagOf(schema: Schema): string | undefined {
  const variants = variantsOf(schema);
  return Object.keys(variants[0]?.properties ?? {}).find((key) =>
    variants.every(({ properties, required }) => required?.includes(key) && choicesOf(properties?.[key])),
  );
}

export type Kind =
  'text' | 'number' | 'choice' | 'list' | 'map' | 'object' | 'rule' | 'tagged' | 'oneOrMany' | 'union' | 'any';

function kindOfUnion(schema: Schema): Kind {
  const kinds = variantsOf(schema).map(kindOf);
  if (tagOf(schema)) return 'tagged';
  if (kinds.join() === 'text,list' && variantsOf(schema)[1]?.items?.type === 'string') return 'oneOrMany';
  return ['list,map', 'choice,object'].includes(kinds.join()) ? 'union' : 'any';
}

export function kindOf(schema: Schema): Kind {
  const { type, properties } = schema;
  if (variantsOf(schema).length > 0) return kindOfUnion(schema);
  if (choicesOf(schema) || type === 'boolean') return 'choice';
  if (type === 'string') return 'text';
  if (type === 'number' || type === 'integer') return 'number';
  if (type === 'array') return schema.items && !Array.isArray(schema.items) ? 'list' : 'any';
  if (type !== 'object') return 'any';
  if (properties) return properties.value && properties.all && properties.any ? 'rule' : 'object';
  return Object.keys(valuesOf(schema)).length > 0 ? 'map' : 'any';
}

/** Whether the schema's own control can show this value. */
export function fits(schema: Schema, value: Json | undefined): boolean {
  if (value === undefined) return true;
  switch (kindOf(schema)) {
    case 'any':
      return true;
    case 'text':
      return typeof value === 'string';
    case 'number':
      return isNumeric(value);
    case 'choice':
      return (choicesOf(schema) ?? [true, false]).includes(value);
    case 'list':
      return Array.isArray(value);
    case 'oneOrMany':
    case 'union':
      return variantsOf(schema).some((variant) => fits(variant, value));
    default:
      return isJsonObject(value);
  }
}

/** What a new item or entry starts as. */
export function blankOf(schema: Schema): Json {
  switch (kindOf(schema)) {
    case 'choice':
      // A new write policy must not allow anything unasked.
      return schema.enum?.includes('requireApproval') ? 'requireApproval' : (choicesOf(schema)?.[0] ?? true);
    case 'number':
      return schema.minimum ?? 0;
    case 'list':
      return [];
    case 'union':
      return blankOf(variantsOf(schema).at(-1) ?? {});
    case 'rule':
      return { value: '' };
    case 'object':
    case 'map':
    case 'tagged':
      return {};
    default:
      return '';
  }
}
