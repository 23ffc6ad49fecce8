import { z } from 'zod';
import { FILE_ID } from '../../values/file.ts';
import type { Json, JsonObject } from '../../values/json.ts';
import { type Api, actionsOf } from '../connector.ts';
import type { Settings } from './index.ts';

export type GoogleApi = Api<Settings>;

export const action = actionsOf<Settings>();

export const originOf = ({ baseUrl }: Settings, host: 'gmail' | 'sheets' | 'www' | 'oauth2'): string =>
  new URL(baseUrl ?? `https://${host}.googleapis.com`).origin;

/** Safe in a path as it is. */
export const id = z.string().regex(/^[\w-]{1,256}$/, 'Expected an id, of letters, digits, "-" and "_", and not a link');

export const cursor = z.string().min(1).nullish().describe('From the last answer, with the same other arguments.');

export const instant = z.iso.datetime({ offset: true, error: 'Expected a time such as 2027-03-01T09:00:00+01:00' });

export const address = z.email({ pattern: z.regexes.html5Email, error: 'Expected one mail address, with no name' });

export const runFile = z
  .object({ id: z.string().regex(FILE_ID), name: z.string(), type: z.string(), size: z.int() })
  .describe('A file of this run.');

/** A file's type is its sender's text, and goes into headers. */
export const headerType = (type: string): string =>
  /^[\w.+-]+\/[\w.+-]+(; ?charset=[\w-]+)?/.exec(type)?.[0] ?? 'application/octet-stream';

interface Upload {
  url: string;
  query?: JsonObject;
  metadata: JsonObject;
  type: string;
  bytes: Uint8Array;
}

/** A resumable upload, which takes any size. Opening its session has no effect: only the bytes are the write. */
export async function upload(api: GoogleApi, { url, query, metadata, type, bytes }: Upload): Promise<Json> {
  const opened = await api.read({
    ...{ method: 'POST', url, query: { ...query, uploadType: 'resumable' }, body: metadata },
    headers: { 'x-upload-content-type': type, 'x-upload-content-length': bytes.length },
  });
  const { location } = z.object({ location: z.url() }).parse(opened.headers);
  return (await api.write({ method: 'PUT', url: location, headers: { 'content-type': type }, body: bytes })).body;
}
