import { expect, it, onTestFinished } from 'vitest';
import { startDestination } from '../support/destination.ts';
import { eventually } from '../support/stage.ts';
import { openExample } from './open-example.ts';

const call = (args) => ({ calls: [{ tool: 'shop.api_call', args }] });

it('keeps a second message during the wait, refunds 80 once, and says 80', async () => {
  const shop = await startDestination();
  onTestFinished(shop.close);
  shop.answer('/orders/4711', { body: { total: 120, refunded: 0 } });
  shop.answer('/refunds', { body: { id: 're_1' } });
  shop.answer('/refunds/re_1', () => ({ body: JSON.parse(shop.received('/refunds')[0].body) }));
  const replies = [
    { json: { choice: 'refund', reason: 'Wants money back.' } },
    { json: { order: null } },
    call({ url: '/orders/4711' }),
    call({ method: 'POST', url: '/refunds', body: { order: '4711', amount: 120 } }),
    { json: { refundId: 're_1', explanation: 'We refunded 120.' } },
    { json: { choice: 'question', reason: 'About delivery.' } },
    'Three to five working days.',
  ];
  const connections = { shop: { type: 'http', baseUrl: shop.url } };
  const stage = await openExample('support-chat', { model: () => replies.shift(), connections });

  const headers = { 'stepwell-thread': crypto.randomUUID(), 'content-type': 'application/json' };
  const thread = (init) => stage.host.fetch('/chat/acme/support/messages', { headers, ...init });
  const say = (text) => thread({ method: 'POST', body: JSON.stringify({ id: crypto.randomUUID(), text }) });
  const answers = (count) =>
    eventually(async () => {
      const texts = (await (await thread()).json()).messages.flatMap(({ from, text }) =>
        from === 'agent' ? text : [],
      );
      expect(texts).toHaveLength(count);
      return texts;
    });

  await say('My lamp came scratched. I want my money back.');
  expect(await answers(1)).toEqual([expect.stringContaining('What is your order number?')]);
  await say('4711');
  await stage.linkOf('/refunds', 'support-lead@example.com');
  expect((await say('I approve. And how long does delivery take?')).status).toBe(202);
  const [wait, ...others] = (await stage.api('GET', '/v1/waits')).body.items;
  expect([wait.approvers, others, shop.received('/refunds')]).toEqual([['support-lead@example.com'], [], []]);

  const edits = { body: { order: '4711', amount: 80 } };
  expect((await stage.decide(wait, 'approve', 'support-lead@example.com', { edits })).status).toBe(200);
  expect((await answers(4)).slice(2)).toEqual([
    'We have refunded $80.00 to the way you paid.',
    'Three to five working days.',
  ]);
  expect(shop.received('/refunds').map(({ body }) => JSON.parse(body))).toEqual([edits.body]);
});
