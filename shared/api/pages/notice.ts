import { html } from 'hono/html';
import type { Html } from '../../channels/wait-content.ts';
import { Refusal, StepError } from '../../values/errors.ts';
import { REFUSAL_STATUS } from '../responses.ts';
import { page } from './layout.ts';

/** A page that says one thing. */
export const notice = (title: string, text: string, status?: number, onward?: Html): Promise<Response> =>
  page(title, html`<h1>${title}</h1><p>${text}</p>${onward}`, status);

/** A refusal becomes a page. */
export async function shown(title: string, work: Promise<Response>, onward?: Html): Promise<Response> {
  try {
    return await work;
  } catch (error) {
    if (!(error instanceof Refusal || error instanceof StepError)) throw error;
    return notice(title, error.message, error instanceof Refusal ? REFUSAL_STATUS[error.kind] : 502, onward);
  }
}
