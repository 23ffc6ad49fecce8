import { Ajv, type ErrorObject, type Options, type SchemaObject, type ValidateFunction } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import formats from 'ajv-formats';
import { messageOf, StepError } from '../errors.ts';
import { type Json, type JsonObject, pointerKey, preview, stringifyJson, typeName } from '../json.ts';
import { boundedCache } from '../memo.ts';
import { patternCompiler } from '../pattern.ts';
import { EXACT_KEYWORDS, validateExactly, withDoubles } from './exact.ts';

const FAULTS_SHOWN = 20;

const isDraft07 = ({ $schema }: JsonObject): boolean => typeof $schema === 'string' && $schema.includes('/draft-0');

/** `$schema` has chosen the class already, and Ajv's own `$async` would make every value pass. */
function forAjv(schema: JsonObject): SchemaObject {
  const { $schema, $async, ...rest } = schema;
  return withDoubles(rest) as SchemaObject;
}

/** Each schema has an Ajv of its own, so that two with one `$id` never meet. */
async function compile(schema: JsonObject, options: Options): Promise<ValidateFunction> {
  const regExp = Object.assign(await patternCompiler(), { code: 're2js' });
  const ajv = new (isDraft07(schema) ? Ajv : Ajv2020)({
    strict: false,
    logger: false,
    meta: false,
    validateSchema: false,
    allErrors: true,
    verbose: true,
    ownProperties: true,
    code: { regExp },
    ...options,
  });
  formats.default(ajv, { keywords: false });
  for (const definition of EXACT_KEYWORDS) ajv.removeKeyword(definition.keyword).addKeyword(definition);
  return ajv.compile(forAjv(schema));
}

function pathOf(pointer: string, key: unknown): string {
  const keys = pointer.split('/').slice(1).map(pointerKey);
  if (typeof key === 'string') keys.push(key);
  return keys.map((part, index) => (/^\d+$/.test(part) ? `[${part}]` : `${index ? '.' : ''}${part}`)).join('');
}

function complaint({ keyword, params, message, data }: ErrorObject): string {
  if (keyword === 'required') return 'is required';
  if (keyword === 'additionalProperties' || keyword === 'unevaluatedProperties') return 'is not an allowed key';
  if (keyword === 'type') return `must be of type ${[params.type].flat().join(' or ')}, but is ${typeName(data)}`;
  if (params.allowedValues) return `must be one of ${params.allowedValues.join(', ')}, but is ${preview(data)}`;
  return message ?? 'is not valid';
}

function describe(error: ErrorObject): string {
  const { missingProperty, additionalProperty, unevaluatedProperty } = error.params;
  const key = error.keyword === 'required' ? missingProperty : (additionalProperty ?? unevaluatedProperty);
  return `${pathOf(error.instancePath, key) || 'the value'} ${complaint(error)}`;
}

const cached = boundedCache<Promise<ValidateFunction>>(200);

/** Tolerates keywords that it does not know, since schemas also come from other people's tools. */
export async function faultsOf(schema: JsonObject, value: Json): Promise<string[]> {
  const validate = await cached(stringifyJson(schema), () => compile(schema, {})).catch((error) => {
    throw new StepError('invalid_schema', `The schema cannot be used: ${messageOf(error)}. Correct it.`);
  });
  if (validateExactly(validate, value)) return [];
  const errors = validate.errors ?? [];
  validate.errors = null;
  const faults = [...new Set(errors.slice(0, FAULTS_SHOWN).map(describe))];
  return errors.length > FAULTS_SHOWN ? [...faults, `and ${errors.length - FAULTS_SHOWN} more`] : faults;
}

const checkers = boundedCache<Ajv | Ajv2020>(2);

function metaSchemaProblem(schema: JsonObject): string | undefined {
  const { $schema } = schema;
  if ($schema !== undefined && !/^https?:\/\/json-schema\.org\/draft(-07|\/2020-12)\/schema#?$/.test(String($schema))) {
    return `$schema is ${preview($schema)}. Use draft-07 or 2020-12, or leave it out`;
  }
  const Dialect = isDraft07(schema) ? Ajv : Ajv2020;
  const checker = checkers(String(isDraft07(schema)), () => new Dialect({ verbose: true, logger: false }));
  const [error] = checker.validateSchema(forAjv(schema)) ? [] : (checker.errors ?? []);
  return error && describe(error);
}

export async function problemOf(schema: JsonObject): Promise<string | undefined> {
  const warnings: string[] = [];
  const note = (warning: unknown): number => warnings.push(String(warning));
  try {
    const problem = metaSchemaProblem(schema);
    if (problem) return problem;
    const logger = { log: note, warn: note, error: note };
    await compile(schema, { strictSchema: 'log', allowMatchingProperties: true, logger });
  } catch (error) {
    return messageOf(error).replace(' ignored in schema', '');
  }
  const unknown = warnings.map((warning) => /unknown keyword: ("(?!x-|\$anchor).*")/.exec(warning)?.[1]).find(Boolean);
  return unknown && `${unknown} is not a JSON Schema keyword. Check its spelling, or start a key of your own with "x-"`;
}
