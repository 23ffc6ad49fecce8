import { z } from 'zod';

// What the settings of connections have in common.

export const secretName = z.string().regex(/^[A-Za-z_][A-Za-z0-9_]{0,127}$/, 'Expected the name of a secret');
export const secret = z.strictObject({ secret: secretName });
export type SecretReference = z.output<typeof secret>;

export const baseUrl = z.url({ protocol: /^https?$/ });

export const headers = z
  .record(z.string(), z.union([z.string(), secret]))
  .describe('Sent with each request. A value is text or a secret.');

export const concurrency = z.int().min(1).max(100).optional().describe('The most calls at once, across all runs.');

export const per = z
  .enum(['organization', 'member'])
  .optional()
  .describe("With `member`, each member connects their own account, and a run uses its member's.");
