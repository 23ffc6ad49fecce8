import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import { namedSecrets } from '../../cli/checks/secrets.ts';
import { splitText } from '../../shared/channels/messenger.ts';
import { sendReply } from '../../shared/channels/replies.ts';
import { readReleases } from '../../shared/releases/release-files.ts';
import { readRun } from '../../shared/runs/run.ts';
import { listDeliveries } from '../../shared/workspace/deliveries.ts';
import { derivedId } from '../../shared/workspace/ids.ts';
import { startDestination } from '../support/destination.ts';
import { embeddedHost } from '../support/embedded.ts';
import {
  graphError,
  MESSENGER_SECRETS,
  messengerSenders,
  startMessengers,
  telegramError,
  telegramUpdate,
  whatsAppBatch,
  whatsAppMessage,
} from '../support/messengers.ts';
import { eventually, openStage } from '../support/stage.ts';

const services = await startMessengers();
const trigger = { type: 'chat', access: 'public', channels: services.channels };
const nodes = { say: { type: 'respond', text: '{{ trigger.input.message }}' } };
const agents = { echo: { trigger, nodes }, scarce: { trigger: { ...trigger, limits: { perMinute: 2 } }, nodes } };
const open = (config) => openStage(embeddedHost(), { config, agents, secrets: MESSENGER_SECRETS });
let stage: Awaited<ReturnType<typeof open>>;
let send: ReturnType<typeof messengerSenders>;

beforeAll(async () => {
  stage = await open(services.config);
  send = messengerSenders(stage);
});
afterAll(async () => {
  await stage.close();
  services.close();
});

const notes = async ({ host } = stage) => (await listDeliveries(host.backend, 'acme', { limit: 100 })).items;
const codesOf = async (source) => (await notes()).filter((note) => note.source === source).map(({ code }) => code);
const reads = (chat, ...texts) => eventually(() => expect(services.textsTo(chat)).toEqual(texts));
const whatsApp = (...message) => send.whatsapp('echo', whatsAppBatch({ messages: [whatsAppMessage(...message)] }));

async function latestRun() {
  const [{ id }] = (await stage.api('GET', '/v1/runs?agent=echo')).body.items;
  await stage.ended(id);
  return readRun(stage.host.backend, { organization: 'acme', id });
}
const tryAgain = (run) => sendReply(stage.host.backend, run, derivedId(run.id, 'say'));

it('refuses a wrong token or signature, and shakes hands with Meta', async () => {
  expect(await send.telegram('echo', telegramUpdate(1, { text: 'Hi' }), 'wrong')).toBe(401);
  expect(await send.whatsapp('echo', whatsAppBatch(), 'wrong')).toBe(401);
  const shake = (token) =>
    stage.host.fetch(`/hooks/acme/echo/whatsapp?hub.mode=subscribe&hub.challenge=42&hub.verify_token=${token}`);
  expect((await shake('wrong')).status).toBe(403);
  expect(await (await shake(MESSENGER_SECRETS.WA_VERIFY)).text()).toBe('42');
  expect(await codesOf(undefined)).toEqual(Array(3).fill('bad_signature'));
  expect((await stage.api('GET', '/v1/runs')).body.items).toEqual([]);
});

it('lets nobody in while a secret is blank', async () => {
  const secrets = { ...MESSENGER_SECRETS, BOT_SECRET: ' ', WA_VERIFY: ' ' };
  const blank = await openStage(embeddedHost(), { config: services.config, agents, secrets });
  try {
    expect(await messengerSenders(blank).telegram('echo', telegramUpdate(1, { text: 'Hi' }), '')).toBe(401);
    expect((await blank.host.fetch('/hooks/acme/echo/whatsapp?hub.mode=subscribe')).status).toBe(403);
  } finally {
    await blank.close();
  }
});

it('acknowledges and notes what is no message, and says nothing', async () => {
  const statuses = [
    await send.telegram('echo', { update_id: 9000, edited_message: telegramUpdate(2, { text: 'Hi' }).message }),
    await send.telegram('echo', telegramUpdate(2, { new_chat_title: 'Ours' })),
    await whatsApp('2', 'reaction', { emoji: '👍' }),
    await send.whatsapp('echo', whatsAppBatch({ statuses: [{ status: 'sent' }] })),
  ];
  expect(statuses).toEqual([200, 200, 200, 200]);
  expect((await notes()).filter(({ code }) => code === 'not_a_message')).toHaveLength(3);
  expect(services.textsTo(2)).toEqual([]);
});

it('tells the person once of what it cannot take', async () => {
  const elsewhere = await startDestination();
  services.files
    .set('big', { size: 21 * 1024 * 1024 })
    .set('understated', { size: 1, bytes: Buffer.alloc(21 * 1024 * 1024) });
  services.files
    .set('601', { url: `${elsewhere.url}/file` })
    .set('602', { size: 31 * 1024 * 1024 })
    .set('603', {});
  const voice = telegramUpdate(3, { voice: { file_id: 'v' } });
  const documents = ['big', 'understated'].map((file_id) => telegramUpdate(3, { document: { file_id } }));
  for (const update of [voice, voice, ...documents]) expect(await send.telegram('echo', update)).toBe(200);
  for (const id of ['601', '602', '603']) expect(await whatsApp('4403', 'image', { id })).toBe(200);
  expect(await whatsApp('4403', 'text', { body: 'x'.repeat(8001) })).toBe(200);
  const holding = (...texts) => texts.map((text) => expect.stringContaining(text));
  expect(services.textsTo(3)).toEqual(holding('only text', '20 MB', '20 MB'));
  expect(services.textsTo(4403)).toEqual(holding('did not reach', '30 MB', 'did not reach', '8000'));
  expect((await codesOf('whatsapp:4403')).sort()).toEqual([
    'file_not_fetched',
    'file_not_fetched',
    'file_too_large',
    'too_large',
  ]);
  expect(elsewhere.received('/file')).toEqual([]);
  elsewhere.close();
});

it('limits each sender, and neither counts nor loses a redelivery', async () => {
  const now = vi.spyOn(stage.host.backend.clock, 'now').mockReturnValue(Date.now());
  const [one, two, three] = ['one', 'two', 'three'].map((text) => telegramUpdate(4, { text }));
  for (const _ of [1, 2, 3]) expect(await send.telegram('scarce', one)).toBe(200);
  expect((await stage.api('POST', '/v1/agents/scarce/pause', {})).status).toBe(200);
  for (const _ of [1, 2]) expect(await send.telegram('scarce', two)).toBe(503);
  expect((await stage.api('POST', '/v1/agents/scarce/resume', {})).status).toBe(200);
  for (const update of [three, two, telegramUpdate(5, { text: 'other' })])
    expect(await send.telegram('scarce', update)).toBe(200);
  now.mockRestore();
  await reads(5, 'other');
  await eventually(() => expect(services.textsTo(4).sort()).toEqual([expect.stringContaining('later'), 'one', 'two']));
  expect(await codesOf('telegram:4')).toContain('rate_limited');
});

it.each([
  [
    6,
    (text) => send.telegram('echo', telegramUpdate(6, { text })),
    telegramError(429, 'Too Many Requests: retry after 1'),
  ],
  [4406, (body) => whatsApp('4406', 'text', { body }), graphError(400, 131056, 'Pair rate limit hit')],
])('goes on from the part that was put off (%s)', async (chat, say, busy) => {
  services.upset(chat, null, busy);
  await say(`${'a'.repeat(4000)} ${'b'.repeat(200)}`);
  await tryAgain(await latestRun());
  await reads(chat, `${'a'.repeat(4000)} `, 'b'.repeat(200));
});

it.each([
  [7, 'drop', 'reply_unknown', ['Hi']],
  [8, telegramError(502, 'Bad Gateway'), 'reply_unknown', []],
  [9, telegramError(403, `Forbidden: /bot${MESSENGER_SECRETS.BOT_TOKEN}/sendMessage`), 'reply_refused', []],
])('never resends a reply that was refused or may have gone (%s)', async (chat, fault, code, texts) => {
  services.upset(chat, fault);
  await send.telegram('echo', telegramUpdate(chat, { text: 'Hi' }));
  const run = await latestRun();
  await tryAgain(run);
  expect([await codesOf(run.id), services.textsTo(chat)]).toEqual([[code], texts]);
  expect(JSON.stringify([await notes(), stage.host.logged])).not.toContain(MESSENGER_SECRETS.BOT_TOKEN.split(':')[1]);
});

it('keeps to the address guard', async () => {
  const guarded = await open({ messengers: services.config.messengers });
  services.files.set('kept', { bytes: Buffer.from('x') });
  await messengerSenders(guarded).telegram('echo', telegramUpdate(10, { document: { file_id: 'kept' } }));
  expect((await notes(guarded)).map(({ reason }) => reason)).toEqual(
    Array(2).fill(expect.stringContaining('network.allow')),
  );
  expect(services.textsTo(10)).toEqual([]);
  await guarded.close();
});

it('splits between characters, and leaves no part blank', () => {
  expect(splitText('a😀😀😀', 4)).toEqual(['a😀', '😀😀']);
  expect(splitText(`abcd${' '.repeat(8)}e`, 4)).toEqual(['abcd', 'e']);
});

it('names its secrets to doctor', async () => {
  const named = namedSecrets({}, await readReleases(stage.dir), []);
  expect(named.map(({ secret }) => secret)).toEqual(Object.keys(MESSENGER_SECRETS));
});
