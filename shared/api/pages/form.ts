import { Refusal } from '../../values/errors.ts';
import { readBody } from '../body.ts';

export const MAX_FORM_BYTES = 1024 * 1024;

/** Starts the name of each input that edits a key of the data. */
export const EDIT_PREFIX = 'edit.';

export type Form = ReadonlyMap<string, string>;

export async function parseForm(request: Request, maxBytes: number): Promise<FormData> {
  const body = await readBody(request, maxBytes);
  return new Response(body, { headers: request.headers }).formData().catch(() => {
    throw new Refusal('invalid', 'Expected a form post. Send it URL-encoded or as multipart/form-data.');
  });
}

/** Those of its fields that were filled in, and every edit as it was typed, since an edit may empty a text. */
export async function readForm(request: Request): Promise<Form> {
  const form = await parseForm(request, MAX_FORM_BYTES);
  const filled = new Map<string, string>();
  for (const [name, value] of form) {
    if (typeof value !== 'string') continue;
    // Browsers send every line break as CRLF.
    const text = value.replaceAll('\r\n', '\n');
    if (name.startsWith(EDIT_PREFIX)) filled.set(name, text);
    else if (text.trim() !== '') filled.set(name, text.trim());
  }
  return filled;
}

/** What a post tries to do, as the history names it. */
export function attemptIn(form: Form): string {
  if (form.has('signIn')) return 'sign_in';
  return form.has('reassign.to') ? 'reassign' : (form.get('decision') ?? 'answer');
}
