import { z } from 'zod';
import { identifier } from '../../steps/fields.ts';
import { secretName } from '../../vendors/settings.ts';
import { access, automated } from './common.ts';

const origin = z
  .string()
  .refine(
    (text) => URL.canParse(text) && /^https?:/.test(text) && `${new URL(text).origin}/` === new URL(text).href,
    'Expected an origin such as https://shop.example.com',
  )
  .transform((text) => new URL(text).origin);

const channels = z.strictObject({
  widget: z.strictObject({ origins: z.array(origin).min(1).describe('The sites that may embed it.') }).optional(),
  telegram: z.strictObject({ botToken: secretName, secretToken: secretName }).optional(),
  whatsapp: z.strictObject({ accessToken: secretName, appSecret: secretName, verifyToken: secretName }).optional(),
});

export const chatTrigger = z.strictObject({
  type: z.literal('chat'),
  title: z.string().min(1).max(200).optional().describe("The page's heading."),
  channels: channels.optional().describe('Beside the hosted page. Each needs `access: public`.'),
  reply: identifier.optional().describe('The step whose `replyText` is sent when the run ends.'),
  ...access,
  ...automated,
});
export type ChatTrigger = z.output<typeof chatTrigger>;
