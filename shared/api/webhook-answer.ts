import type { Backend } from '../runs/backend.ts';
import { receiveWebhook, type WebhookRequest } from '../triggers/webhook.ts';
import { NEVER_SNIFF_OR_STORE } from './responses.ts';

/** What a name in a path may be, so that nothing else reaches a key. */
export const NAME = '[A-Za-z0-9_-]{1,64}';

export interface PlainAnswer {
  status: number;
  headers: Record<string, string>;
  body: string;
}

/** In plain values, so that a function can answer a sender without loading `Request` and `Response`. */
export async function answerWebhook(backend: Backend, request: WebhookRequest): Promise<PlainAnswer> {
  const { status, type, body, runId } = await receiveWebhook(backend, request);
  const headers = { 'content-type': type, ...NEVER_SNIFF_OR_STORE, ...(runId && { 'stepwell-run-id': runId }) };
  return { status, headers, body };
}
