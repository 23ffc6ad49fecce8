import { parseJson, stringifyJson } from '../../shared/values/json.ts';

export const ORGANIZATION: string = location.pathname.split('/')[2] ?? '';
export const BASE = `/console/${ORGANIZATION}`;

export type Method = 'GET' | 'POST' | 'PUT' | 'DELETE';

/** `status` is 0 if the server was not reached. */
export class ApiError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export const hasStatus = (error: unknown, status: number): boolean =>
  error instanceof ApiError && error.status === status;

/** A path whose values stay one segment each. */
export const path = (parts: TemplateStringsArray, ...values: (string | number)[]): string =>
  String.raw({ raw: parts }, ...values.map(encodeURIComponent));

export function withQuery(route: string, query: Record<string, string | number | null | undefined>): string {
  const given = Object.entries(query).flatMap(([name, value]) => ((value ?? '') === '' ? [] : [[name, String(value)]]));
  return given.length === 0 ? route : `${route}${route.includes('?') ? '&' : '?'}${new URLSearchParams(given)}`;
}

/** For a link, which can carry no header. */
export const downloadUrl = (route: string): string => withQuery(route, { organization: ORGANIZATION });

async function refusalIn(response: Response): Promise<ApiError> {
  const problem: { detail?: string } = await response.json().catch(() => ({}));
  return new ApiError(response.status, problem.detail ?? `The server answered ${response.status}. Try again.`);
}

/** A `Blob` is sent as it is, and any other body as JSON. Numbers keep their digits. */
export async function send(method: Method, route: string, body?: unknown, init: RequestInit = {}): Promise<Response> {
  const isJson = body !== undefined && !(body instanceof Blob);
  const response = await fetch(route, {
    ...init,
    method,
    headers: {
      'stepwell-organization': ORGANIZATION,
      ...(isJson && { 'content-type': 'application/json' }),
      ...init.headers,
    },
    body: isJson ? stringifyJson(body) : body,
  }).catch((error: unknown) => {
    throw init.signal?.aborted ? error : new ApiError(0, 'Stepwell cannot be reached. Check your connection.');
  });
  if (!response.ok) throw await refusalIn(response);
  return response;
}

export async function api<Answer>(...request: Parameters<typeof send>): Promise<Answer> {
  return parseJson(await (await send(...request)).text()) as Answer;
}
