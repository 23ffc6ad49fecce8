import { Hono } from 'hono';
import type { Backend } from '../runs/backend.ts';
import { MAX_VALUE_BYTES } from '../values/json.ts';
import { readBody } from './body.ts';
import { noSuchRoute, problemResponse } from './responses.ts';
import { answerWebhook, NAME } from './webhook-answer.ts';

export const NAME_PATTERN = `{${NAME}}` as const;

/** Apart from the rest, so that the function which answers senders stays small. */
export function createHooksApp(backend: Backend): Hono {
  return new Hono()
    .post(`/hooks/:organization${NAME_PATTERN}/:agent${NAME_PATTERN}`, async ({ req }) => {
      const { organization = '', agent = '' } = req.param() as Record<string, string>;
      const { pathname, search } = new URL(req.url);
      const { body, ...head } = await answerWebhook(backend, {
        organization,
        agent,
        headers: req.header(),
        target: pathname + search,
        readBody: () => readBody(req.raw, MAX_VALUE_BYTES),
      });
      return new Response(body, head);
    })
    .on(['GET', 'POST'], `/hooks/:organization${NAME_PATTERN}/:agent${NAME_PATTERN}/:via`, async ({ req }) =>
      (await import('./messenger-hooks.ts')).serveMessenger(backend, req),
    )
    .notFound(noSuchRoute)
    .onError((error) => problemResponse(backend.log, error));
}
