import { z } from 'zod';
import { httpArgs, type PreparedRequest, prepareRequest } from '../connectors/http/request.ts';
import { sendRequest } from '../connectors/http/send.ts';
import type { Config, HttpConnection } from '../definition/config.ts';
import { declareBuiltIn, type ToolDeclaration } from '../definition/tools.ts';
import { isWrite } from '../steps/http.ts';
import { StepError } from '../values/errors.ts';
import { isJsonObject, type Json, type JsonObject } from '../values/json.ts';
import { scrub } from '../workspace/scrub.ts';
import { readHeaders } from '../workspace/secrets.ts';
import { readConfig } from '../workspace/settings.ts';
import { judge, type Sent } from './http-attempt.ts';
import { inSlot } from './slots.ts';
import type { Tool, ToolPlace } from './tool.ts';

type ApiRequest = PreparedRequest & { credentialId: string | null; lookUp?: string };

const summaryOf = ({ method, url }: PreparedRequest): string => `${method} ${url.split('?')[0]}`;

/** Many servers let a header or a query key stand in for the method. */
function mayWrite({ method, url, headers }: PreparedRequest): boolean {
  const overridden = Object.keys(headers).some((name) => /^x-(http-)?method(-override)?$/i.test(name));
  return isWrite(method) || overridden || new URL(url).searchParams.has('_method');
}

export const sentAs = (request: PreparedRequest): Sent => ({ write: mayWrite(request), summary: summaryOf(request) });

const KEY_HEADER = 'idempotency-key';

function connectionNamed(config: Config, name: string | null | undefined): HttpConnection | undefined {
  if (!name) return undefined;
  const connection = config.connections?.[name];
  if (connection?.type === 'http') return connection;
  throw new StepError('unknown_connection', `stepwell.yaml has no http connection "${name}" on this stage.`);
}

async function credentialsOf({ backend, run }: ToolPlace, connection: HttpConnection) {
  const origin = new URL(connection.baseUrl).origin;
  return { origin, ...(await readHeaders(backend, run.organization, connection.headers)) };
}

export const apiCall: Tool<ApiRequest> = {
  name: 'api_call',
  async declare({ backend, run }) {
    const { connections = {} } = await readConfig(backend, run.organization);
    const known = Object.entries(connections).flatMap(([name, each]) =>
      each.type === 'http' ? `${name} (${each.baseUrl})` : [],
    );
    const declared = declareBuiltIn('api_call');
    return known.length > 0
      ? { ...declared, description: `${declared.description} Connections: ${known.join(', ')}.` }
      : declared;
  },
  async prepare({ backend, run }, { lookUp, ...given }) {
    const parsed = httpArgs.safeParse(given);
    if (!parsed.success) throw new StepError('invalid_request', z.prettifyError(parsed.error));
    const { credentialId = null, idempotent = false } = parsed.data;
    const connection = connectionNamed(await readConfig(backend, run.organization), credentialId);
    const request = prepareRequest(parsed.data, connection);
    return {
      request: {
        ...request,
        credentialId,
        ...(typeof lookUp === 'string' && {
          lookUp: prepareRequest(httpArgs.parse({ method: 'GET', url: lookUp }), connection).url,
        }),
      },
      access: mayWrite(request) ? 'write' : 'read',
      idempotent,
      policyName: credentialId ? `${credentialId}.api_call` : 'api_call',
      summary: summaryOf(request),
      timeoutMs: request.timeoutMs,
    };
  },
  async ready(place, { credentialId, lookUp: _lookUp, ...request }) {
    const config = await readConfig(place.backend, place.run.organization);
    const named = connectionNamed(config, credentialId);
    const connection = named && (await credentialsOf(place, named));
    const keyed = mayWrite(request) && !Object.keys(request.headers).some((name) => name.toLowerCase() === KEY_HEADER);
    const cap = { connection: credentialId ?? '', limit: named?.concurrency, timeoutMs: request.timeoutMs };
    return inSlot(place, cap, async (key) => {
      const headers = keyed ? { ...request.headers, [KEY_HEADER]: key } : request.headers;
      const delivery = await sendRequest(
        { ...request, headers },
        { allow: config.network?.allow ?? [], connection, write: mayWrite(request) },
      );
      return judge(scrub(delivery, connection?.secrets ?? []), sentAs(request), place.backend.clock.now());
    });
  },
  async lookUp(place, { lookUp: url, credentialId, timeoutMs }) {
    if (url === undefined) return undefined;
    const send = await apiCall.ready(place, { method: 'GET', url, headers: {}, body: null, timeoutMs, credentialId });
    const attempt = await send('', '');
    if (attempt.outcome === 'failed') return attempt.error.details?.status === 404 ? 'absent' : undefined;
    const body = attempt.outcome === 'done' && isJsonObject(attempt.result) ? attempt.result.body : null;
    // An empty list or a sign-in page is no proof of a record.
    return attempt.outcome === 'done' && isJsonObject(body) && Object.keys(body).length > 0
      ? { result: attempt.result }
      : undefined;
  },
  resultOfHappened: (supplied): Json =>
    isJsonObject(supplied) && typeof supplied.status === 'number' && 'body' in supplied
      ? { headers: {}, ...supplied }
      : { status: 200, headers: {}, body: supplied },
};

/** `<connection>.api_call`, which can reach that connection alone. */
export const apiCallAt = (credentialId: string): Tool<ApiRequest> => ({
  ...apiCall,
  name: `${credentialId}.api_call`,
  declare: async ({ backend, run }) => declareApiCallAt(await readConfig(backend, run.organization), credentialId),
  prepare: (place, args) => apiCall.prepare(place, { ...args, credentialId }),
});

export function declareApiCallAt(config: Config, name: string): ToolDeclaration {
  const { description, parameters, access } = declareBuiltIn('api_call');
  const { credentialId: _fixed, ...properties } = parameters.properties as JsonObject;
  const where = `\`url\` is a path under ${connectionNamed(config, name)?.baseUrl}.`;
  return {
    name: `${name}.api_call`,
    description: `${description} ${where}`,
    parameters: { ...parameters, properties },
    access,
  };
}
