import { afterAll, beforeAll, expect, it } from 'vitest';
import { sample } from '../functions/lambda.ts';
import { startDestination } from '../support/destination.ts';
import { echoing, INBOX_TOKEN, inboxAt, messages, outputIds, polling, runsOf } from '../support/polling.ts';
import { openStage } from '../support/stage.ts';
import { motoHost } from './host/index.ts';
import { putOnBus } from './host/rules.ts';

const filing = (suffix) => echoing({ type: 'event', pattern: { detail: { object: { key: [{ suffix }] } } } });
const created = (id, key) => ({ ...sample('event').event, id, detail: { object: { key } } });

let server;
let stage;

beforeAll(async () => {
  server = await startDestination();
  const mends = echoing({ type: 'event', bus: 'stepwell', pattern: { detail: { status: ['failed', null] } } });
  stage = await openStage(motoHost(), {
    config: { connections: inboxAt(server.url) },
    secrets: { INBOX_TOKEN },
    agents: { inbox: polling(), files: filing('.pdf'), mends },
  });
});

afterAll(() => stage?.close().finally(server.close));

it('a poll opens its secret, and m1 and m3, then m1, m2 and m3, give three runs', async () => {
  server.answer('/messages', messages(['m1', 'm3'], { sync: 'a' }), messages(['m1', 'm2', 'm3']));
  for (let ticks = 0; ticks < 2; ticks += 1) await stage.host.tick('inbox');
  expect(await outputIds(stage, 'inbox')).toEqual(['m1', 'm2', 'm3']);
  expect(server.received('/messages')[1]).toMatchObject({
    url: '/messages?since=a',
    headers: { authorization: INBOX_TOKEN },
  });
});

it("events follow the live release's pattern through a rollback and a pause, with no deploy", async () => {
  await stage.change({ agents: { files: filing('.csv') } });
  const put = (id, key) => putOnBus(stage.host, undefined, created(id, key));
  const fired = [await put('a', 'a.pdf'), await put('b', 'b.csv'), await put('b', 'b.csv'), await put('c', 'c.txt')];
  expect(fired).toEqual([1, 1, 1, 0]);
  expect((await stage.api('POST', '/v1/agents/files/rollback', { version: 1 })).status).toBe(200);
  await put('d', 'd.pdf');
  await put('e', 'e.csv');
  await stage.api('POST', '/v1/agents/files/pause', {});
  await put('f', 'f.pdf');
  expect(await outputIds(stage, 'files')).toEqual(['b', 'd']);
});

it("a rule on the stage's own bus may invoke the function", async () => {
  const [{ Name }] = stage.host.stack.all('AWS::Events::EventBus');
  await putOnBus(stage.host, Name, { ...sample('event').event, source: 'stepwell', detail: { status: 'failed' } });
  expect(await runsOf(stage, 'mends')).toMatchObject([{ status: 'completed' }]);
});

it('POST /v1/events points to PutEvents', async () => {
  const { body } = await stage.api('POST', '/v1/events', sample('event').event);
  expect(body.detail).toContain('put-events');
});
