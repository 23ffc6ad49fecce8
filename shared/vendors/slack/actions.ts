import { z } from 'zod';
import { StepError } from '../../values/errors.ts';
import { FILE_ID } from '../../values/file.ts';
import type { Json, JsonObject } from '../../values/json.ts';
import { FORM_TYPE } from '../../values/media-type.ts';
import { type Api, actionsOf, type Vendor } from '../connector.ts';
import type { Settings } from './index.ts';
import {
  escapeText,
  faultOf,
  JSON_HEADERS,
  MAX_SECTION_LENGTH,
  originOf,
  plainMessage,
  plainSection,
  unescapeText,
  urlOf,
} from './web-api.ts';

/** Slack cuts a longer message short, and still answers `ok`. */
const MAX_MESSAGE_LENGTH = 40_000;

const action = actionsOf<Settings>();

const textOf = (most: number) =>
  z
    .string()
    .min(1)
    .refine(
      (text) => escapeText(text).length <= most,
      `Slack takes ${most} characters, counting "&" as 5, and "<" and ">" as 4. Shorten it, or upload a file`,
    )
    .describe('Plain text: it formats nothing and mentions nobody.');

const destination = z.string().min(1).max(100).describe("A channel's id or name, or a user's id.");
const channelId = z
  .string()
  .refine((id) => /^[CDG][A-Z0-9]{2,30}$/.test(id), "Expected a channel's id, such as C0123456789, and not its name")
  .describe("A channel's id.");
const thread = z
  .string()
  .regex(/^\d{1,12}\.\d{6}$/)
  .describe("The `ts` of the thread's first message.");
const instant = z.string().regex(/^\d{1,12}(\.\d{1,6})?$/);

const posted = z.object({ channel: z.string(), ts: z.string() });

async function post(api: Api<Settings>, message: JsonObject): Promise<Json> {
  const url = urlOf(api.settings, 'chat.postMessage');
  return posted.parse((await api.write({ method: 'POST', url, headers: JSON_HEADERS, body: message })).body);
}

const postMessage = action({
  description: 'Posts a message, and gives `{ channel, ts }`.',
  args: z.strictObject({ channel: destination, text: textOf(MAX_MESSAGE_LENGTH) }),
  summary: ({ channel, text }) => `Post to ${channel}: ${text}`,
  run: (api, { channel, text }) => post(api, { channel, ...plainMessage(text) }),
});

const reply = action({
  description: 'Replies in a thread, and gives `{ channel, ts }`.',
  args: z.strictObject({ channel: destination, thread, text: textOf(MAX_MESSAGE_LENGTH) }),
  summary: ({ channel, text }) => `Reply in a thread of ${channel}: ${text}`,
  run: (api, { channel, thread, text }) => post(api, { channel, thread_ts: thread, ...plainMessage(text) }),
});

const message = z
  .object({
    ts: z.string(),
    text: z.string().default(''),
    user: z.string().optional(),
    bot_id: z.string().optional(),
    subtype: z.string().optional(),
    thread_ts: z.string().optional(),
    reply_count: z.number().default(0),
    files: z.array(z.object({ id: z.string(), name: z.string().nullable().default(null) })).default([]),
  })
  .transform(({ ts, text, user, bot_id, subtype, thread_ts, reply_count, files }) => ({
    ...{ ts, text: unescapeText(text), user: user ?? null, bot: bot_id ?? null, subtype: subtype ?? null },
    ...{ thread: thread_ts ?? null, replies: reply_count, files },
  }));

const page = z.object({
  messages: z.array(message),
  has_more: z.boolean().optional(),
  response_metadata: z.object({ next_cursor: z.string().optional() }).optional(),
});

const readHistory = action({
  description:
    'Gives `{ messages, cursor }`: a page of a channel, newest first, or of a thread, oldest first. There is more until `cursor` is null.',
  args: z.strictObject({
    channel: channelId,
    thread: thread.optional(),
    after: instant.optional().describe('Only messages after this `ts`.'),
    before: instant.optional().describe('Only messages before this `ts`.'),
    limit: z.int().min(1).max(999).default(100).describe('A page may hold fewer.'),
    cursor: z.string().max(1000).nullish().describe('From the page before.'),
  }),
  summary: ({ channel, thread }) => `Read ${thread ? 'a thread of ' : ''}${channel}`,
  async run(api, { channel, thread, after, before, limit, cursor }) {
    const { body } = await api.read({
      url: urlOf(api.settings, thread ? 'conversations.replies' : 'conversations.history'),
      query: {
        channel,
        limit,
        ts: thread ?? null,
        oldest: after ?? null,
        latest: before ?? null,
        cursor: cursor || null,
      },
    });
    const { messages, has_more, response_metadata } = page.parse(body);
    const next = response_metadata?.next_cursor || null;
    if (has_more && !next)
      throw new StepError('unexpected_answer', 'Slack has more, but gave no cursor. Narrow `after` and `before`.');
    return { messages, cursor: next };
  },
});

const ticket = z.object({ upload_url: z.url(), file_id: z.string() });
const completed = z.object({ ok: z.literal(true) });

const uploadFile = action({
  description: "Shares one of the run's files in a channel or a thread, and gives `{ id, name }`.",
  args: z.strictObject({
    channel: channelId,
    file: z.object({ id: z.string().regex(FILE_ID), name: z.string(), type: z.string(), size: z.number() }),
    thread: thread.optional(),
    comment: textOf(MAX_SECTION_LENGTH).optional(),
  }),
  summary: ({ channel, file }) => `Share ${file.name} in ${channel}`,
  async run(api, { channel, file, thread, comment }) {
    const { name, bytes } = await api.readFile(file);
    if (bytes.length === 0) throw new StepError('invalid_arguments', `${name} is empty. Post a message instead.`);
    // Slack discards an upload that is not completed, so only the last request takes effect.
    const { body } = await api.read({
      method: 'POST',
      url: urlOf(api.settings, 'files.getUploadURLExternal'),
      headers: { 'content-type': FORM_TYPE },
      body: { filename: name, length: bytes.length },
    });
    const { upload_url: url, file_id: id } = ticket.parse(body);
    const headers = { 'content-type': 'application/octet-stream' };
    await api.read({ method: 'POST', url, headers, body: bytes, anonymous: true });
    const shared = await api.write({
      method: 'POST',
      url: urlOf(api.settings, 'files.completeUploadExternal'),
      headers: JSON_HEADERS,
      body: {
        ...{ files: [{ id }], channel_id: channel, ...(thread && { thread_ts: thread }) },
        // `initial_comment` has no switch for formatting or unfurling.
        ...(comment && { blocks: [plainSection(comment)] }),
      },
    });
    completed.parse(shared.body);
    return { id, name };
  },
});

export const slackVendor = (settings: Settings): Vendor<Settings> => ({
  origins: [originOf(settings)],
  auth: { kind: 'key', headers: {}, bearer: settings.botToken },
  actions: { post_message: postMessage, reply, read_history: readHistory, upload_file: uploadFile },
  faultOf,
});
