import { parse } from 'yaml';
import type { Report } from '../definition/fault.ts';
import { suggest } from '../definition/suggest.ts';
import { messageOf } from '../values/errors.ts';
import { type JsonObject, objectOf, parseUntrustedJson, stringifyJson } from '../values/json.ts';
import { schemaFaults } from '../values/schema.ts';
import { Unusable } from '../vendors/rest/document.ts';
import type { OpenapiConnection } from '../vendors/rest/index.ts';
import type { Operation } from '../vendors/rest/operation.ts';
import { actionName, type Described, operationsIn, resolveOperation } from '../vendors/rest/resolve.ts';
import { type Operations, operationsCache } from './operations-cache.ts';
import { findInside, readText } from './project-files.ts';

/** YAML takes far longer to parse. */
const MAX_BYTES = { json: 32 * 2 ** 20, yaml: 4 * 2 ** 20 };
const DOCUMENT_FIX = 'Name an OpenAPI 3 file in the project: UTF-8, and at most 32 MB as .json or 4 MB as YAML.';

interface Description {
  document: JsonObject;
  operations: Map<string, Described[]>;
}

export interface DescriptionFile {
  text: string;
  /** Parses it at the first call. */
  parsed(): Description;
}

const formatOf = (file: string): 'json' | 'yaml' => (/\.json$/i.test(file) ? 'json' : 'yaml');

export async function readDescription(dir: string, file: string): Promise<DescriptionFile> {
  const text = await readText(await findInside(dir, [dir], file), file, MAX_BYTES[formatOf(file)]);
  let description: Description | undefined;
  return { text, parsed: () => (description ??= parseDescription(file, text)) };
}

function parseDescription(file: string, text: string): Description {
  const json =
    formatOf(file) === 'json'
      ? text
      : stringifyJson(parse(text, { intAsBigInt: true, merge: true, logLevel: 'error' }));
  const document = objectOf(parseUntrustedJson(json));
  if (!/^3(\.|$)/.test(String(document.openapi))) throw new Error(`${file} does not say \`openapi: 3.x\``);
  return { document, operations: operationsIn(document) };
}

function checkSettings(settings: OpenapiConnection, report: Report): void {
  const { oauth, clientCredentials, headers = {}, operations } = settings;
  if (oauth && clientCredentials) report(['oauth'], 'There is also `clientCredentials`', 'Keep one of the two.');
  for (const [name, value] of Object.entries(oauth || clientCredentials ? headers : {})) {
    if (typeof value !== 'string')
      report(['headers', name], 'A connection with a token takes no secret header', 'Keep the token or the secret.');
  }
  for (const key of ['reads', 'idempotent'] as const) {
    for (const [index, id] of (settings[key] ?? []).entries()) {
      if (!operations.includes(id)) report([key, index], `"${id}" is not in \`operations\``, suggest(id, operations));
    }
  }
}

async function resolveOne({ document, operations }: Description, id: string, settings: OpenapiConnection) {
  const [described, twin] = operations.get(id) ?? [];
  if (!described) {
    const fix = suggest(id, [...operations.keys()], 'Give an `operationId` from the document.');
    throw new Unusable(`${settings.document} has no such operation`, fix);
  }
  if (twin) throw new Unusable(`${described.path} and ${twin.path} both have that id`, 'Correct the document.');
  const operation = resolveOperation(document, described, settings);
  // Throws now if the schema would not compile in a run.
  await schemaFaults(operation.args, {});
  return operation;
}

async function resolveEach(description: Description, settings: OpenapiConnection, report: Report): Promise<Operations> {
  const resolved = new Map<string, Operation>();
  for (const [index, id] of settings.operations.entries()) {
    const name = actionName(id);
    try {
      if (resolved.has(name)) throw new Unusable(`an earlier one is also named ${name}`, 'Keep one of them.');
      resolved.set(name, await resolveOne(description, id, settings));
    } catch (error) {
      const fix = error instanceof Unusable ? error.fix : 'Correct the document.';
      report(['operations', index], `"${id}" cannot be a tool: ${messageOf(error)}`, fix);
    }
  }
  return Object.fromEntries(resolved);
}

/** The chosen operations, by the names of their actions. */
export async function resolveOperations(
  dir: string,
  settings: OpenapiConnection,
  reading: Promise<DescriptionFile>,
  report: Report,
): Promise<Operations> {
  checkSettings(settings, report);
  try {
    const { text, parsed } = await reading;
    const { known, keep } = await operationsCache(dir, settings, text);
    if (known) return known;
    const operations = await resolveEach(parsed(), settings, report);
    // One that is missing has a fault, which must be reported again.
    if (Object.keys(operations).length === settings.operations.length) await keep(operations);
    return operations;
  } catch (error) {
    report(['document'], `The document cannot be used: ${messageOf(error).split('\n')[0]}`, DOCUMENT_FIX);
    return {};
  }
}
