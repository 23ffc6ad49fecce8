import { isJsonObject, type Json, type JsonObject, parseJson, stringifyJson } from '../../values/json.ts';
import { formsOf, listOf, looseSchema, namesNull, needsWrapping, propertiesOf } from './shape.ts';

export function tryParse(text: string): Json | undefined {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

/** Tells the variants of a union apart by their constants. */
function couldDescribe(form: JsonObject, value: JsonObject): boolean {
  return Object.entries(propertiesOf(form)).every(([key, field]) => {
    const given = value[key];
    if (!isJsonObject(field) || typeof given !== 'string') return true;
    const allowed = listOf(field.enum ?? field.const);
    return allowed.length === 0 || allowed.includes(given);
  });
}

const holdsNull = (value: Json): boolean =>
  value === null || ((Array.isArray(value) || isJsonObject(value)) && Object.values(value).some(holdsNull));

function dropFillerNulls(root: JsonObject, schemas: Json[], value: Json): Json {
  if (schemas.length === 0 || !(Array.isArray(value) || isJsonObject(value))) return value;
  const forms = formsOf(root, schemas);
  if (Array.isArray(value)) {
    const items = forms.flatMap((form) => listOf(form.items));
    return value.map((item) => dropFillerNulls(root, items, item));
  }
  const fitting = forms.filter((form) => couldDescribe(form, value));
  const kept = Object.entries(value).flatMap(([key, field]): [string, Json][] => {
    const owners = fitting.filter((form) => Object.hasOwn(propertiesOf(form), key));
    const declared = owners.flatMap((form) => listOf(propertiesOf(form)[key]));
    if (field !== null) return [[key, dropFillerNulls(root, declared, field)]];
    const optional = owners.some((form) => !listOf(form.required).includes(key));
    return optional && !namesNull(root, declared) ? [] : [[key, null]];
  });
  return Object.fromEntries(kept);
}

/** Undoes the wrapping of a root, and drops a null that stands for "left out". A null that the schema allows stays. */
export function restore(schema: JsonObject, given: Json): Json {
  const wrapped = needsWrapping(schema) && isJsonObject(given) && Object.keys(given).join() === 'value';
  const value = wrapped ? (given.value ?? null) : given;
  return holdsNull(value) ? dropFillerNulls(schema, [schema], value) : value;
}

/** From the first fence to the last, so that two rival blocks are no answer. */
function fenced(text: string): string {
  const start = text.indexOf('```');
  return start < 0 ? '' : text.slice(start + 3, text.lastIndexOf('```')).replace(/^json/i, '');
}

export function readAnswer(schema: JsonObject, text: string): Json | undefined {
  const bare = tryParse(text);
  const given = bare === undefined ? tryParse(fenced(text)) : bare;
  return given === undefined ? undefined : restore(schema, given);
}

/** Asks in words, where a provider cannot be relied on to enforce the schema. */
export function withSchemaInstructions(system: string, schema: JsonObject): string {
  const wanted = stringifyJson(looseSchema(schema));
  return `${system}\n\nGive your final answer as JSON alone, matching this JSON Schema:\n${wanted}`.trimStart();
}
