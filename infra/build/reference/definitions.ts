import { editorSchemas } from '../../../shared/definition/editor-schemas.ts';
import { modelFields } from '../../../shared/steps/fields.ts';
import { byType, type Schema, settingsTable } from './settings.ts';

export type Block = [name: string, text: string];

const MODEL = Object.keys(modelFields);
const TRIGGER = ['runAs', 'dedupeKey'];
const PRICES = ['price', 'prices'];
const CLOSED = ['approval', 'fields', 'outputSchema', 'branches', 'actions', 'prices'];

const keysOf = (schema: Schema): string[] => Object.keys(schema.properties ?? {});
const at = (schema: Schema, key: string): Schema => schema.properties?.[key] as Schema;
const valuesAt = (schema: Schema, key: string): Schema => at(schema, key).additionalProperties as Schema;

/** The settings that several types share, taken from the first that has them all. */
function shared(types: [string, Schema][], keys: string[], closed = CLOSED): string {
  const [, schema] = types.find(([, each]) => keys.every((key) => keysOf(each).includes(key))) as [string, Schema];
  return settingsTable(schema, { without: keysOf(schema).filter((key) => !keys.includes(key)), closed });
}

function stepBlock([type, schema]: [string, Schema]): Block {
  const callsModel = MODEL.every((key) => keysOf(schema).includes(key));
  const table = settingsTable(schema, { without: ['type', 'next', ...(callsModel ? MODEL : [])], closed: CLOSED });
  const more = callsModel ? ' It also takes the [model settings](#model-settings).' : '';
  return [`step ${type}`, `${schema.description}${more}\n\n${table}`];
}

/** A table for an agent's file and a project's, and for each type of step, trigger and connection. */
export function definitionBlocks(): Block[] {
  const schemas = editorSchemas();
  const agent = schemas['agent.schema.json'] as Schema;
  const project = schemas['project.schema.json'] as Schema;
  const steps = byType(valuesAt(agent, 'nodes'));
  const triggers = byType(at(agent, 'trigger'));
  const connections = byType(valuesAt(project, 'connections'));
  const each = (kind: string, types: [string, Schema][], without: string[]): Block[] =>
    types.map(([type, schema]) => [
      `${kind} ${type}`,
      settingsTable(schema, { without: ['type', ...without], closed: CLOSED }),
    ]);
  return [
    ['agent', settingsTable(agent, { closed: ['trigger', 'nodes'] })],
    ['project', settingsTable(project, { closed: ['connections', 'stages'] })],
    ['stage', settingsTable(valuesAt(project, 'stages'), { without: keysOf(project) })],
    ['model settings', shared(steps, MODEL)],
    ['gate settings', shared(steps, ['approval'], [])],
    ['trigger settings', shared(triggers, TRIGGER)],
    ['price settings', shared(connections, PRICES)],
    ...steps.map(stepBlock),
    ...each('trigger', triggers, ['next', ...TRIGGER]),
    // `resolved` is made from an OpenAPI document, and is not for people to write.
    ...each('connection', connections, [...PRICES, 'resolved']),
  ];
}
