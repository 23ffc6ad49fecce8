import { gunzipSync } from 'node:zlib';
import { InvokeCommand, LambdaClient } from '@aws-sdk/client-lambda';
import type { APIGatewayProxyStructuredResultV2 } from 'aws-lambda';
import { isNamed } from '../../shared/platform/aws/client.ts';
import type { DirectRequest } from '../../shared/platform/aws/direct-request.ts';
import { messageOf } from '../../shared/values/errors.ts';
import { clientOptions, type Target } from '../aws/stage.ts';
import { CommandError } from '../errors.ts';
import { EXIT } from '../output.ts';
import { afterLostAnswer, type Outgoing, type Transport } from './client.ts';

function eventOf({ config }: Target, { method, path, headers, body }: Outgoing): DirectRequest {
  return {
    caller: { organization: config.organization },
    method,
    path,
    headers: { ...headers, 'accept-encoding': 'gzip' },
    body: body && Buffer.from(body).toString('base64'),
  };
}

function responseOf({ statusCode, headers = {}, body = '' }: APIGatewayProxyStructuredResultV2): Response {
  const bytes = Buffer.from(body, 'base64');
  return new Response(headers['content-encoding'] === 'gzip' ? gunzipSync(bytes) : bytes, {
    status: statusCode,
    headers: { 'content-type': String(headers['content-type']), location: String(headers.location ?? '') },
  });
}

function explain({ name, region, apiFunction }: Target, { method }: Outgoing, error: unknown): CommandError {
  if (isNamed(error, 'ResourceNotFoundException')) {
    const message = `Stage ${name} is not deployed in ${region}. Run \`stepwell deploy --stage ${name}\`.`;
    return new CommandError('not_deployed', message, EXIT.usage);
  }
  if (isNamed(error, 'AccessDeniedException')) {
    const message = `These credentials may not act on stage ${name}. Allow them lambda:InvokeFunction on ${apiFunction}.`;
    return new CommandError('forbidden', message, EXIT.usage);
  }
  if (isNamed(error, 'TooManyRequestsException')) {
    return new CommandError(
      'throttled',
      'Lambda is at its concurrency limit, and did not take the request. Try again.',
    );
  }
  const next = afterLostAnswer(method);
  return new CommandError('unreachable', `The function ${apiFunction} did not answer (${messageOf(error)}). ${next}`);
}

/** Calls a stage's api function with the caller's AWS credentials, so it needs no key. */
export function directTransport(target: Target): Transport {
  const reads = new LambdaClient(clientOptions(target));
  // A request whose answer was lost may have started a run or made a key.
  const writes = new LambdaClient({ ...clientOptions(target), maxAttempts: 1 });

  async function invoke(request: Outgoing): Promise<Response> {
    const input = { FunctionName: target.apiFunction, Payload: JSON.stringify(eventOf(target, request)) };
    const { Payload, FunctionError } = await (request.method === 'GET' ? reads : writes).send(new InvokeCommand(input));
    const result = JSON.parse(new TextDecoder().decode(Payload));
    if (FunctionError) throw new Error(`${result.errorMessage}; its log in CloudWatch says more`);
    return responseOf(result);
  }

  return {
    send: (request) =>
      invoke(request).catch((error) => {
        throw explain(target, request, error);
      }),
  };
}
