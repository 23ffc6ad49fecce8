import { withinLimit } from '../shared/api/body.ts';
import { problemResponse } from '../shared/api/responses.ts';
import { answerWebhook, NAME } from '../shared/api/webhook-answer.ts';
import { MAX_VALUE_BYTES } from '../shared/values/json.ts';
import { backend } from './support/backend.ts';
import {
  gatewayParts,
  gatewayRequest,
  type HttpEvent,
  type HttpResult,
  plainResult,
  resultOf,
} from './support/http.ts';
import { type Handler, lambda } from './support/lambda.ts';

const WEBHOOK_PATH = new RegExp(`^/hooks/(${NAME})/(${NAME})$`);

async function webhook(event: HttpEvent, organization: string, agent: string): Promise<HttpResult> {
  const { url, headers, body } = gatewayParts(event);
  const { pathname, search } = new URL(url);
  const readBody = async (): Promise<Uint8Array> => withinLimit(body, MAX_VALUE_BYTES);
  const request = { organization, agent, headers, target: pathname + search, readBody };
  try {
    const answer = await answerWebhook(backend, request);
    return plainResult(answer) ?? (await resultOf(gatewayRequest(event), new Response(answer.body, answer)));
  } catch (error) {
    return resultOf(gatewayRequest(event), problemResponse(backend.log, error));
  }
}

/** A webhook goes past the app, whose `Request` and `Response` take half as long to load as the AWS clients. */
export const handler: Handler<HttpEvent, HttpResult> = lambda(async (event) => {
  const [, organization, agent] = WEBHOOK_PATH.exec(event.rawPath) ?? [];
  if (organization && agent && event.requestContext.http.method === 'POST') return webhook(event, organization, agent);
  const { app } = await import('./support/ingress-app.ts');
  const request = gatewayRequest(event);
  return resultOf(request, await app.fetch(request, {}));
});
