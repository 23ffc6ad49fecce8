import { type Json, type JsonObject, objectOf } from '../../values/json.ts';
import { MAX_NOTE, schemaCompactor } from './compact-schema.ts';
import { brief, follow, listOf, Unusable } from './document.ts';
import type { OpenapiConnection } from './index.ts';
import {
  accessBy,
  BODY_TYPES,
  isPlainPath,
  METHODS,
  type Method,
  type Operation,
  type Parameter,
  placeholdersIn,
} from './operation.ts';

export interface Described {
  method: Method;
  path: string;
  item: JsonObject;
  operation: JsonObject;
}

const MAX_DESCRIPTION = 400;
const BY_HAND = 'Leave it out, and call it through an `http` connection.';
/** OpenAPI says to ignore the first three. The last would let an argument turn a read into a write. */
const NO_ARGUMENT = /^(accept|content-type|authorization|host|content-length|x-(http-)?method(-override)?)$/i;

/** In the characters that every model provider takes in a tool's name. */
export const actionName = (operationId: string): string => operationId.replace(/[^\w-]+/g, '_');

/** By operationId, which a faulty document gives twice. */
export function operationsIn(document: JsonObject): Map<string, Described[]> {
  const found = new Map<string, Described[]>();
  for (const [path, given] of Object.entries(objectOf(document.paths))) {
    const item = String(objectOf(given).$ref).startsWith('#/') ? follow(document, given) : objectOf(given);
    for (const method of METHODS) {
      const operation = objectOf(item[method.toLowerCase()]);
      const id = operation.operationId;
      if (typeof id !== 'string') continue;
      if (!found.has(id)) found.set(id, []);
      found.get(id)?.push({ method, path, item, operation });
    }
  }
  return found;
}

/** An operation's own replace those of its path. `supplied` are headers that the connection sets. */
function parametersOf(document: JsonObject, { item, operation }: Described, supplied: string[]): JsonObject[] {
  const all = [...listOf(item.parameters), ...listOf(operation.parameters)].map((each) => follow(document, each));
  return [...new Map(all.map((each) => [`${each.in} ${each.name}`, each])).values()].filter((each) => {
    const name = String(each.name).toLowerCase();
    if (each.in === 'header') return !NO_ARGUMENT.test(name) && !supplied.includes(name);
    if (each.in === 'path' || each.in === 'query') return true;
    if (each.required === true && !supplied.includes(String(each.in)))
      throw new Unusable(`it needs the ${each.in} parameter "${each.name}"`, BY_HAND);
    return false;
  });
}

function bodyOf(document: JsonObject, { method, operation }: Described) {
  const { content, required } = follow(document, operation.requestBody);
  const types = Object.keys(objectOf(content));
  if (types.length === 0 || accessBy(method) === 'read') return undefined;
  const type =
    types.find((each) => /^(application\/([\w.-]+\+)?json|\*\/\*)\s*(;|$)/i.test(each)) ??
    types.find((each) => each.startsWith(BODY_TYPES.form));
  if (!type) throw new Unusable(`its body is ${types.join(' or ')}, not JSON or a form`, BY_HAND);
  const sentAs = type.startsWith(BODY_TYPES.form) ? BODY_TYPES.form : type.replace('*/*', BODY_TYPES.json);
  return { type: sentAs, schema: objectOf(objectOf(content)[type]).schema, required: required === true };
}

function descriptionOf({ method, path, operation }: Described): string {
  const parts = [brief(operation.summary, MAX_NOTE), brief(operation.description, MAX_DESCRIPTION)];
  return [...new Set(parts.filter(Boolean)), `${method} ${path}`].join('\n');
}

function styleOf({ style, explode, content }: JsonObject): Pick<Parameter, 'style' | 'explode'> {
  if (content) return { style: 'json' };
  return { ...(typeof style === 'string' && { style }), ...(typeof explode === 'boolean' && { explode }) };
}

function checkPath(path: string, parameters: Parameter[]): void {
  if (!isPlainPath(path)) throw new Unusable(`its path ${path} is not a plain path`, BY_HAND);
  const declared = parameters.filter((each) => each.in === 'path').map(({ name }) => name);
  const missing = placeholdersIn(path).find((name) => !declared.includes(name));
  if (missing) throw new Unusable(`it does not describe the {${missing}} of its path`, 'Correct the document.');
}

/** Each parameter is an argument of its own name, or `<place>_<name>` if that is taken. The body is `body`. */
export function resolveOperation(document: JsonObject, described: Described, settings: OpenapiConnection): Operation {
  const { method, path } = described;
  const id = String(described.operation.operationId);
  const idempotent = settings.idempotent?.includes(id) ?? false;
  const supplied = [...Object.keys(settings.headers ?? {}), 'idempotency-key'].map((name) => name.toLowerCase());
  const compact = schemaCompactor(document);
  const body = bodyOf(document, described);
  const properties = new Map<string, Json>(body && [['body', compact(body.schema)]]);
  const required = body?.required ? ['body'] : [];
  const parameters = parametersOf(document, described, supplied).map((each): Parameter => {
    const [name, place] = [String(each.name), each.in as Parameter['in']];
    let argument = name.replace(/[{}":]/g, '_');
    while (properties.has(argument)) argument = `${place}_${argument}`;
    const schema = each.schema ?? objectOf(Object.values(objectOf(each.content))[0]).schema;
    const description = brief(each.description, MAX_NOTE);
    properties.set(argument, { ...compact(schema), ...(description && { description }) });
    if (each.required === true || place === 'path') required.push(argument);
    return { in: place, name, value: `{${argument}}`, ...styleOf(each) };
  });
  checkPath(path, parameters);
  return {
    ...{ description: descriptionOf(described), method, path, idempotent, parameters },
    access: settings.reads?.includes(id) ? 'read' : accessBy(method),
    args: { type: 'object', properties: Object.fromEntries(properties), required, additionalProperties: false },
    ...(body && { body: { type: body.type, value: '{body}' } }),
  };
}
