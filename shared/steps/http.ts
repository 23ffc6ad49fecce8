import { z } from 'zod';
import type { JsonObject } from '../values/json.ts';
import { anyObject, anyValue, duration, identifier, templated } from './fields.ts';
import { approvedBy, gateOf } from './gate-fields.ts';
import { idempotencyKey, renderKey } from './idempotency.ts';
import { defineStep, onlyDone } from './step.ts';

const READ_METHODS = ['GET', 'HEAD', 'OPTIONS'] as const;
const HTTP_METHODS = [...READ_METHODS, 'POST', 'PUT', 'PATCH', 'DELETE'] as const;

export const isWrite = (method: string): boolean => !(READ_METHODS as readonly string[]).includes(method.toUpperCase());

export const httpMethod = z.preprocess(
  (method) => (typeof method === 'string' ? method.toUpperCase() : method),
  z.enum(HTTP_METHODS),
);

export const http = defineStep({
  type: 'http',
  summary: 'Calls an HTTP endpoint. Any method but GET, HEAD and OPTIONS is a write, and is never repeated blindly.',
  settings: z.strictObject({
    method: httpMethod.default('GET').describe('GET if left out.'),
    url: templated(z.string().min(1), "Absolute, or a path under the connection's `baseUrl`."),
    query: templated(anyObject.optional(), 'Query parameters. A list repeats its key.'),
    headers: templated(anyObject.optional(), 'Request headers.'),
    body: templated(anyValue.optional(), 'Text is sent as it is, anything else as JSON.'),
    credentialId: identifier.optional().describe('An `http` connection.'),
    idempotent: z.boolean().optional().describe('The destination dedupes on `Idempotency-Key`.'),
    timeout: duration.optional().describe('30s if left out; at most 5m.'),
    idempotencyKey,
    lookUp: templated(
      z.string().min(1).optional(),
      'A URL that gives the written record, and 404 if there is none. It settles an unknown write.',
    ),
    approvedBy,
  }),
  exits: onlyDone,
  needs: () => ['connections', 'wait'],
  uses: () => ({ tools: { named: [[[], 'api_call']], caller: 'authored' } }),
  async run({ url, query, headers, body, lookUp, idempotencyKey: key, approvedBy: approval, ...fixed }, step) {
    const args = { ...fixed, url: step.renderUrl(url) } as JsonObject;
    if (lookUp !== undefined) args.lookUp = step.renderUrl(lookUp);
    for (const [name, setting] of Object.entries({ query, headers, body })) {
      if (setting !== undefined) args[name] = step.render(setting);
    }
    return {
      input: args,
      output: await step.callTool({
        tool: 'api_call',
        args,
        idempotencyKey: renderKey(key, step),
        gate: gateOf('authored', { approvedBy: approval }, step),
      }),
    };
  },
});
