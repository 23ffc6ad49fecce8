import type { AgentInputView } from '../../shared/api/outline/views.ts';
import { isJsonObject, type Json } from '../../shared/values/json.ts';

const BLANKS: Record<string, Json> = { string: '', number: 0, integer: 0, boolean: false, object: {}, array: [] };

/** A value of the schema's shape, for a person to fill in. */
function sampleOf(schema: Json | undefined): Json {
  if (!isJsonObject(schema)) return null;
  const first = (list: Json | undefined): Json | undefined => (Array.isArray(list) ? list[0] : undefined);
  const given = schema.default ?? schema.const ?? first(schema.examples) ?? first(schema.enum);
  if (given !== undefined) return given;
  if (isJsonObject(schema.properties)) {
    return Object.fromEntries(Object.entries(schema.properties).map(([name, inner]) => [name, sampleOf(inner)]));
  }
  if (isJsonObject(schema.items)) return [sampleOf(schema.items)];
  const option = first(schema.anyOf) ?? first(schema.oneOf);
  return option ? sampleOf(option) : (BLANKS[String(first(schema.type) ?? schema.type)] ?? null);
}

/** What the input box holds at first: what the trigger itself would give. */
export function firstInput({ trigger, schema, fields }: AgentInputView): Json {
  if (schema) return sampleOf(schema) ?? {};
  if (fields) {
    const typed = fields.filter(({ type }) => type !== 'file');
    return Object.fromEntries(typed.map(({ name, type, options }) => [name, options?.[0] ?? BLANKS[type] ?? '']));
  }
  if (trigger === 'schedule') return { scheduledAt: new Date().toISOString() };
  if (trigger === 'chat') return { message: '', files: [] };
  return trigger === 'email' ? { from: '', to: '', subject: '', text: '', attachments: [] } : {};
}

export function fileFieldsOf({
  trigger,
  fields,
}: AgentInputView): { name: string; label: string; required: boolean }[] {
  if (fields) return fields.filter(({ type }) => type === 'file');
  const name = { chat: 'files', email: 'attachments' }[trigger];
  return name ? [{ name, label: 'Files', required: false }] : [];
}
