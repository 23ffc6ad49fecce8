import { fileURLToPath } from 'node:url';
import { createApp } from '../shared/api/app.ts';
import type { DirectRequest } from '../shared/platform/aws/direct-request.ts';
import { variable } from '../shared/platform/aws/environment.ts';
import { backend } from './support/backend.ts';
import { directRequest, gatewayRequest, type HttpEvent, type HttpResult, resultOf } from './support/http.ts';
import { type Handler, lambda } from './support/lambda.ts';

const app = createApp(backend, fileURLToPath(new URL('browser', import.meta.url)), () =>
  variable('STEPWELL_ORGANIZATION'),
);

export const handler: Handler<HttpEvent | DirectRequest, HttpResult> = lambda(async (event) => {
  // Every event from API Gateway has a `requestContext`, and none of those is given a caller.
  const [request, env] =
    'requestContext' in event
      ? [gatewayRequest(event), { address: event.requestContext.http.sourceIp }]
      : [directRequest(backend.publicUrl, event), { caller: event.caller }];
  return resultOf(request, await app.fetch(request, env));
});
