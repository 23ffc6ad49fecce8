import { isJsonObject, type Json, type JsonObject, objectOf } from '../../../shared/values/json.ts';
import type { Schema } from './schema.ts';

export const having = (properties: Record<string, Schema>): Schema => ({ type: 'object', properties });
export const named = (names: string, more: Record<string, Schema> = {}): Schema =>
  having({ ...Object.fromEntries(names.split(' ').map((name) => [name, {}])), ...more });
export const listOf = (items: Schema): Schema => ({ type: 'array', items });

export const FILE: Schema = named('id name type size');
export const FAILURE: Schema = named('code message');

const given = (schema: Json | undefined): Schema => objectOf(schema) as Schema;

/** The fields of a form, a question or an answer, written as a list or as a map. */
function fieldsOf(fields: Json | undefined): Schema {
  const entries = Array.isArray(fields)
    ? fields.map((field) => [objectOf(field).name, field] as const)
    : Object.entries(objectOf(fields));
  const known = entries.flatMap(([name, field]) => {
    const type = isJsonObject(field) ? field.type : field;
    return typeof name === 'string' ? [[name, type === 'file' ? FILE : { type }]] : [];
  });
  return having(Object.fromEntries(known));
}

export function inputOf(trigger: JsonObject): Schema {
  switch (trigger.type) {
    case 'form':
      return fieldsOf(trigger.fields);
    case 'schedule':
      return named('scheduledAt');
    case 'email':
      return named('from to subject text', { attachments: listOf(FILE) });
    case 'chat':
      return named('message thread', { files: listOf(FILE) });
    case 'event':
      return named('id source detail-type time detail');
    default:
      return given(trigger.schema);
  }
}

const AGENT_OUTPUT =
  'answer replyText agentOutcome terminalReason stepsExecuted toolCallCount transcriptRef answerIssues answerRef';

export interface Surroundings {
  previous(): Schema;
  /** What a setting gives once its templates are rendered. */
  rendered(setting: Json | undefined): Schema;
}

/** What is known of a step's output before it runs. */
export function outputOf(node: JsonObject, { previous, rendered }: Surroundings): Schema {
  const answer = node.answerSchema ? given(node.answerSchema) : fieldsOf(node.outputSchema);
  switch (node.type) {
    case 'think':
      return named('replyText', { answer });
    case 'respond':
      return named('replyText citations declined');
    case 'branch':
      return named('choice reason');
    case 'extract':
      return given(node.schema);
    case 'code':
      return given(node.outputSchema);
    case 'agent':
      return named(AGENT_OUTPUT, { answer });
    case 'plan':
      return named(AGENT_OUTPUT, { answer, plan: named('steps updates') });
    case 'ask':
      return fieldsOf(node.fields);
    case 'approval':
      return named('decision by comment', { data: rendered(node.data) });
    case 'http':
      return named('status headers body');
    case 'transform':
      return rendered(node.output);
    case 'forEach':
      return listOf({});
    case 'parallel':
      return having(Object.fromEntries(Object.keys(objectOf(node.branches)).map((name) => [name, {}])));
    case 'decision':
    case 'guardrail':
    case 'skill':
    case 'wait':
      return previous();
    default:
      return {};
  }
}
