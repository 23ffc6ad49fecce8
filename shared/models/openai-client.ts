import OpenAI from 'openai';
import type { JsonObject } from '../values/json.ts';
import { looseSchema, oncePerSchema } from './schema/shape.ts';
import { OPENAI, strictSchema } from './schema/strict.ts';
import { clientOptions, type Endpoint } from './transport.ts';

/** Each null keeps the SDK from reading that setting from the environment. */
export function openAiClient(endpoint: Endpoint): OpenAI {
  const unset = { adminAPIKey: null, organization: null, project: null, webhookSecret: null };
  return new OpenAI({ ...clientOptions(endpoint), ...unset });
}

export const openAiSchema: (schema: JsonObject) => { schema: JsonObject; strict: boolean } = oncePerSchema((schema) => {
  const strict = strictSchema(schema, OPENAI);
  return { schema: strict ?? looseSchema(schema), strict: strict !== undefined };
});
