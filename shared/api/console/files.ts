import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { getMimeType } from 'hono/utils/mime';
import { Refusal } from '../../values/errors.ts';
import { NEVER_SNIFF_OR_STORE } from '../responses.ts';

const policy = (nonce: string): string =>
  [
    "default-src 'none'",
    "script-src 'self'",
    `style-src 'self' 'nonce-${nonce}'`,
    "img-src 'self' data:",
    "connect-src 'self'",
    "form-action 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ].join('; ');

/** `folder` holds the built console. */
export async function consolePage(folder: string): Promise<Response> {
  const nonce = randomBytes(18).toString('base64');
  const built = await readFile(join(folder, 'index.html'), 'utf8');
  const headers = {
    ...NEVER_SNIFF_OR_STORE,
    'content-type': 'text/html; charset=utf-8',
    'content-security-policy': policy(nonce),
    'cross-origin-opener-policy': 'same-origin',
    'referrer-policy': 'same-origin',
    'x-robots-tag': 'noindex',
  };
  return new Response(built.replace('<head>', `<head><meta property="csp-nonce" nonce="${nonce}">`), { headers });
}

/** Its name holds a hash of its contents, so it never changes. */
export async function consoleAsset(folder: string, name: string): Promise<Response> {
  const bytes = await readFile(join(folder, '_assets', name)).catch((error: NodeJS.ErrnoException) => {
    throw error.code === 'ENOENT' ? new Refusal('not_found', 'There is no such file. Reload the console.') : error;
  });
  const headers = {
    'content-type': getMimeType(name) ?? 'application/octet-stream',
    'cache-control': 'public, max-age=31536000, immutable',
    'x-content-type-options': 'nosniff',
    vary: 'Accept-Encoding',
  };
  return new Response(bytes, { headers });
}
