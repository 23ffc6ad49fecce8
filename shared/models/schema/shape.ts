import { isJsonObject, type Json, type JsonObject, pointerKey } from '../../values/json.ts';

const SCHEMA_MAPS = new Set(['properties', 'patternProperties', 'dependentSchemas', '$defs', 'definitions']);
const LITERALS = new Set(['const', 'enum', 'default', 'examples']);

export function listOf(value: Json | undefined): Json[] {
  if (value === undefined) return [];
  return Array.isArray(value) ? value : [value];
}

export function propertiesOf(schema: JsonObject): JsonObject {
  return isJsonObject(schema.properties) ? schema.properties : {};
}

export function mapValues(object: JsonObject, change: (value: Json, key: string) => Json): JsonObject {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));
}

/** Follows a `$ref` within the schema. */
export function referredTo(root: JsonObject, reference: Json | undefined): JsonObject | undefined {
  if (typeof reference !== 'string' || !/^#(\/|$)/.test(reference)) return undefined;
  let target: Json | undefined = root;
  for (const step of reference.split('/').slice(1)) {
    const key = pointerKey(step);
    target = isJsonObject(target) && Object.hasOwn(target, key) ? target[key] : undefined;
  }
  return isJsonObject(target) ? target : undefined;
}

/** A schema and all that it reaches through references and combinations, each once. */
export function formsOf(root: JsonObject, schemas: Json[]): JsonObject[] {
  const forms = new Set(schemas.filter(isJsonObject));
  for (const { $ref, anyOf, oneOf, allOf } of forms) {
    for (const next of [referredTo(root, $ref), ...[anyOf, oneOf, allOf].flatMap(listOf)]) {
      if (isJsonObject(next)) forms.add(next);
    }
  }
  return [...forms];
}

export function namesNull(root: JsonObject, schemas: Json[]): boolean {
  return formsOf(root, schemas).some(
    (form) => listOf(form.type).includes('null') || listOf(form.enum).includes(null) || form.const === null,
  );
}

/** Providers want a plain object at the root. Anything else travels as its field `value`. */
export function needsWrapping(schema: JsonObject): boolean {
  if (['anyOf', 'oneOf', 'allOf', 'not', 'enum', '$ref'].some((keyword) => keyword in schema)) return true;
  return schema.type === undefined ? !schema.properties : schema.type !== 'object';
}

export function wrap(value: Json): JsonObject {
  return { type: 'object', properties: { value }, required: ['value'], additionalProperties: false };
}

function relocate(schema: Json, base: string): Json {
  if (Array.isArray(schema)) return schema.map((entry) => relocate(entry, base));
  if (!isJsonObject(schema)) return schema;
  const moved = mapValues(schema, (value, keyword) => {
    if (keyword === '$ref' && typeof value === 'string') return value.replace(/^#(?=\/|$)/, base);
    if (SCHEMA_MAPS.has(keyword) && isJsonObject(value)) return mapValues(value, (entry) => relocate(entry, base));
    return LITERALS.has(keyword) ? value : relocate(value, base);
  });
  // OpenAI refuses a list with no `items`, strict or not.
  return listOf(schema.type).includes('array') ? { items: {}, ...moved } : moved;
}

/** Every turn of a conversation offers the same schemas, so each is converted once. */
export function oncePerSchema<Made>(make: (schema: JsonObject) => Made): (schema: JsonObject) => Made {
  const made = new WeakMap<JsonObject, Made>();
  return (schema) => {
    if (!made.has(schema)) made.set(schema, make(schema));
    return made.get(schema) as Made;
  };
}

/** The author's schema with an object at its root, for where it is not enforced. */
export const looseSchema: (schema: JsonObject) => JsonObject = oncePerSchema((schema) => {
  const { $schema, $id, ...own } = schema;
  if (needsWrapping(schema)) return wrap(relocate(own, '#/properties/value'));
  return { type: 'object', properties: {}, ...(relocate(own, '#') as JsonObject) };
});
