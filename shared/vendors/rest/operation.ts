import type { Json, JsonObject } from '../../values/json.ts';
import { FORM_TYPE } from '../../values/media-type.ts';

export const METHODS = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE'] as const;
export type Method = (typeof METHODS)[number];

export const BODY_TYPES = { json: 'application/json', form: FORM_TYPE } as const;

export type Parameter = {
  in: 'path' | 'query' | 'header';
  name: string;
  /** In which `{name}` stands for an argument. */
  value: Json;
  /** One of OpenAPI's, or `json`. */
  style?: string | undefined;
  explode?: boolean | undefined;
};

/** One call of a REST API, whether a document or stepwell.yaml declared it. It is stored with the settings. */
export type Operation = {
  description: string;
  method: Method;
  /** Under the connection's `baseUrl`. */
  path: string;
  access: 'read' | 'write';
  idempotent: boolean;
  /** A JSON Schema of an object. */
  args: JsonObject;
  parameters: Parameter[];
  body?: { type: string; value: Json } | undefined;
};

export const PLACEHOLDER = /\{([^{}]+)\}/g;

export const placeholdersIn = (text: string): string[] => [...text.matchAll(PLACEHOLDER)].map(([, name = '']) => name);

/** The argument that a whole value stands for. */
export const argumentOf = (value: Json): string | undefined =>
  typeof value === 'string' ? /^\{([^{}":]+)\}$/.exec(value)?.[1] : undefined;

export const accessBy = (method: Method): Operation['access'] =>
  method === 'GET' || method === 'HEAD' ? 'read' : 'write';

/** Also as read by servers that decode a path before they resolve it, or that end a segment at ";". */
export const hasDotSegment = (path: string): boolean =>
  /(^|[/\\]|%2f|%5c)(\.|%2e){1,2}($|[/\\;]|%2f|%5c|%3b)/i.test(path);

export const isPlainPath = (path: string): boolean => /^\/[^?#\\\s]*$/.test(path) && !hasDotSegment(path);
