import { isJsonObject, type Json, type JsonObject, stringifyJson } from '../../values/json.ts';

const MAX_DEPTH = 5;

const listIn = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : []);

/** A JSON Schema in the notation of TypeScript, which takes a fraction of the tokens. */
export function signatureOf(schema: Json | undefined, depth = 0): string {
  if (!isJsonObject(schema) || depth > MAX_DEPTH) return 'any';
  const inner = (part: Json | undefined): string => signatureOf(part, depth + 1);
  if (typeof schema.$ref === 'string') return schema.$ref.replace(/.*\/_*/, '');
  if ('const' in schema) return stringifyJson(schema.const);
  if (schema.enum) return listIn(schema.enum).map(literal).join('|');
  const options = listIn(schema.anyOf ?? schema.oneOf);
  if (options.length > 0) return [...new Set(options.map((option) => signatureOf(option, depth)))].join(' | ');
  if (schema.type === 'array') return `Array<${inner(schema.items)}>`;
  if (schema.properties) return `{ ${fieldsOf(schema, depth + 1).join(', ')} }`;
  if (isJsonObject(schema.additionalProperties)) return `{ [name]: ${inner(schema.additionalProperties)} }`;
  return schema.type ? [schema.type].flat().join('|') : inner(listIn(schema.allOf)[0]);
}

const literal = (value: Json): string => stringifyJson(value);

function fieldOf(name: string, schema: Json, isRequired: boolean, depth: number): string {
  const {
    default: fallback,
    description,
    'x-template': isTemplate,
  } = isJsonObject(schema) ? schema : ({} as JsonObject);
  return [
    `${name}${isRequired ? '' : '?'}${isTemplate ? '†' : ''}: ${signatureOf(schema, depth)}`,
    fallback !== undefined && `= ${literal(fallback)}`,
    typeof description === 'string' && `/* ${clipped(description)} */`,
  ]
    .filter(Boolean)
    .join(' ');
}

export const clipped = (text: string): string => text.replace(/\s+/g, ' ').replace(/(?<=^.{240}).+/, '…');

/** Each property of an object's schema. */
export function fieldsOf({ properties, required }: JsonObject, depth = 0): string[] {
  return Object.entries(isJsonObject(properties) ? properties : {}).map(([name, schema]) =>
    fieldOf(name, schema, listIn(required).includes(name), depth),
  );
}
