import type { ModelConnection } from '../definition/config.ts';
import { StepError } from '../values/errors.ts';
import { BASE_URLS } from './base-urls.ts';
import type { Provider } from './model.ts';
import { scriptedProvider } from './scripted.ts';
import type { Endpoint } from './transport.ts';

const MAX_OPEN = 64;

const ADAPTERS = {
  openai: () => import('./openai.ts'),
  'openai-compatible': () => import('./openai-compatible.ts'),
  anthropic: () => import('./anthropic.ts'),
  bedrock: () => import('./bedrock.ts'),
};

type Served = Exclude<ModelConnection, { type: 'scripted' }>;

const opened = new Map<string, Provider>();

function checkedKey(connection: Exclude<Served, { type: 'bedrock' }>, given: string): string {
  // A key that was pasted or piped often ends in a line break.
  const key = given.trim();
  if (/^[\x20-\x7e]+$/.test(key) || (!key && !connection.apiKey)) return key;
  const name = connection.apiKey?.secret ?? 'NAME';
  const fault = key ? 'holds characters that no API key has' : 'is empty';
  throw new StepError('model_error', `The secret ${name} ${fault}. Set it with \`stepwell secrets set ${name}\`.`);
}

function endpointOf(connection: Served, apiKey: string): Endpoint {
  if (connection.type !== 'bedrock') {
    const baseUrl =
      connection.type === 'openai-compatible' ? connection.baseUrl : (connection.baseUrl ?? BASE_URLS[connection.type]);
    return { baseUrl, apiKey: checkedKey(connection, apiKey) };
  }
  const region = connection.region ?? (process.env.AWS_REGION || process.env.AWS_DEFAULT_REGION);
  if (!region)
    throw new StepError('model_error', 'Bedrock needs a region. Give the connection `region`, or set AWS_REGION.');
  return { baseUrl: connection.baseUrl ?? `https://bedrock-mantle.${region}.api.aws/anthropic`, apiKey: '', region };
}

/** Loads the connection's SDK on first use, and keeps one client for each address and key. */
export async function openProvider(connection: ModelConnection, apiKey: string | undefined): Promise<Provider> {
  if (connection.type === 'scripted') {
    return scriptedProvider(connection.replies, Boolean(connection.price ?? connection.prices));
  }
  const endpoint = endpointOf(connection, apiKey ?? '');
  const id = JSON.stringify([connection.type, endpoint]);
  const provider = opened.get(id) ?? (await ADAPTERS[connection.type]()).connect(endpoint);
  if (opened.size >= MAX_OPEN) opened.clear();
  opened.set(id, provider);
  return provider;
}
