import { isJsonObject, type Json, type JsonObject, objectOf } from '../../values/json.ts';
import { brief, listOf, target, Unusable } from './document.ts';

const MAX_DEPTH = 24;
/** References can multiply a small document without end. */
const MAX_SCHEMAS = 10_000;
export const MAX_NOTE = 200;

/** What is left out only makes a schema laxer, and the service has the last word. Many `pattern`s are not RE2. */
const KEPT = `type enum const default format minimum maximum exclusiveMinimum exclusiveMaximum
  minLength maxLength minItems maxItems uniqueItems minProperties maxProperties`.split(/\s+/);

const BOUNDS = { exclusiveMinimum: 'minimum', exclusiveMaximum: 'maximum' };

/** Rewrites what OpenAPI 3.0 says in its own way. */
function ownKeywords(schema: JsonObject): JsonObject {
  const kept = Object.fromEntries(Object.entries(schema).filter(([key]) => KEPT.includes(key)));
  for (const [exclusive, inclusive] of Object.entries(BOUNDS)) {
    if (typeof kept[exclusive] !== 'boolean') continue;
    const bound = kept[exclusive] ? kept[inclusive] : undefined;
    if (bound === undefined) delete kept[exclusive];
    else kept[exclusive] = bound;
  }
  const description = brief(schema.description, MAX_NOTE);
  return description ? { ...kept, description } : kept;
}

function orNull(schema: JsonObject): JsonObject {
  const { type, enum: values, allOf, anyOf } = schema;
  if (typeof type !== 'string' || allOf || anyOf) return { anyOf: [schema, { type: 'null' }] };
  return { ...schema, type: [type, 'null'], ...(Array.isArray(values) && { enum: [...new Set([...values, null])] }) };
}

/** Turns one operation's schemas into plain JSON Schema with no references. Where one recurs, any value passes. */
export function schemaCompactor(document: JsonObject): (schema: Json | undefined) => JsonObject {
  let count = 0;

  function isReadOnly(schema: Json): boolean {
    const { $ref, readOnly } = objectOf(schema);
    return (readOnly ?? (typeof $ref === 'string' && objectOf(target(document, $ref)).readOnly)) === true;
  }

  function members(schema: JsonObject, inner: (schema: Json) => JsonObject): JsonObject {
    const { properties, additionalProperties: others, patternProperties } = schema;
    const all = Object.entries(objectOf(properties));
    const unsent = new Set(all.filter(([, each]) => isReadOnly(each)).map(([name]) => name));
    const sent = all.filter(([name]) => !unsent.has(name)).map(([name, each]) => [name, inner(each)]);
    const required = listOf(schema.required).filter((name) => !unsent.has(String(name)));
    return {
      ...(properties !== undefined && { properties: Object.fromEntries(sent) }),
      ...(required.length > 0 && { required }),
      ...(others !== undefined &&
        !patternProperties && { additionalProperties: isJsonObject(others) ? inner(others) : others }),
    };
  }

  function compact(given: Json | undefined, open: readonly string[], depth: number): JsonObject {
    if (++count > MAX_SCHEMAS)
      throw new Unusable(`its arguments unfold to over ${MAX_SCHEMAS} schemas`, 'Declare it on an `http` connection.');
    const { $ref, ...schema } = objectOf(given);
    if (depth > MAX_DEPTH) return {};
    if (typeof $ref === 'string') {
      if (open.includes($ref)) return {};
      return compact({ ...objectOf(target(document, $ref)), ...schema }, [...open, $ref], depth + 1);
    }
    const inner = (each: Json): JsonObject => compact(each, open, depth + 1);
    // Laxer alternatives may overlap, which `oneOf` would refuse.
    const anyOf = listOf(schema.anyOf ?? schema.oneOf).map(inner);
    const allOf = listOf(schema.allOf).map(inner);
    const whole = {
      ...ownKeywords(schema),
      ...members(schema, inner),
      ...(schema.items !== undefined && !schema.prefixItems && { items: inner(schema.items) }),
      ...(anyOf.length > 0 && { anyOf }),
      ...(allOf.length > 0 && { allOf }),
    };
    return schema.nullable === true ? orNull(whole) : whole;
  }

  return (schema) => compact(schema, [], 0);
}
