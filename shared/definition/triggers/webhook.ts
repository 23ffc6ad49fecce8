import { z } from 'zod';
import { duration, templated } from '../../steps/fields.ts';
import { parseDuration } from '../../values/duration.ts';
import { ruleSchema } from '../../values/rules.ts';
import { secretName } from '../../vendors/settings.ts';
import { automated } from './common.ts';

/** API Gateway gives up at 30 s. */
const MAX_REPLY_MS = 25_000;

const secret = z
  .union([secretName, z.array(secretName).min(1).max(5)])
  .describe('The name of the signing secret, or several while it is being changed.');

const verify = z.discriminatedUnion('scheme', [
  z.strictObject({ scheme: z.enum(['standard', 'github', 'stripe', 'slack', 'shopify']), secret }),
  z.strictObject({
    scheme: z.literal('twilio'),
    secret,
    baseUrl: z
      .url({ protocol: /^https?$/ })
      .optional()
      .describe('What comes before /hooks in the address that Twilio has, if a tunnel or proxy stands between.'),
  }),
  z.strictObject({
    scheme: z.literal('hmac'),
    secret,
    header: z.string().min(1).describe('With `hmac`: the header that holds the signature.'),
    encoding: z.enum(['hex', 'base64']).default('hex').describe('With `hmac`: how the signature is written.'),
    prefix: z.string().default('').describe('With `hmac`: what comes before it, such as `sha256=`.'),
  }),
  z.strictObject({ scheme: z.literal('none') }),
]);
export type Verify = z.output<typeof verify>;

const within = duration.refine((text) => (parseDuration(text) ?? 0) <= MAX_REPLY_MS, 'Give 25s or less');

export const webhookTrigger = z.strictObject({
  type: z.literal('webhook'),
  verify: verify.describe('How the sender signs its requests.'),
  filter: templated(ruleSchema({}).optional(), 'A delivery that fails this rule is acknowledged, and starts no run.'),
  reply: z.strictObject({ within }).optional().describe("Answers with the run's output, if it completes in time."),
  ...automated,
});
