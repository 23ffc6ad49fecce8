import { describe, expect, it } from 'vitest';
import { historyOf, reviewOf } from '../support/approvals.ts';
import { modelledStage } from '../support/modelled-stage.ts';
import { DANA, KIM, LEE, VIC } from '../support/stage.ts';

const nodes = { end: { type: 'end' } };
const think = { type: 'think', prompt: 'Well?' };
const agents = {
  bill: reviewOf({ approvers: [LEE, VIC], quorum: 2, editable: ['amount'] }),
  priced: { description: 'Thinks.', nodes: { think: { ...think, credentialId: 'demo' } } },
  parent: { nodes: { child: { type: 'delegate', agent: 'priced' } } },
  unpriced: { nodes: { think: { ...think, next: 'end' }, end: { type: 'end', fail: 'No.' } } },
  yearly: { trigger: { type: 'schedule', cron: '0 9 1 7 *', timezone: 'Europe/Paris' }, nodes },
  hook: { trigger: { type: 'webhook', verify: { scheme: 'none' } }, nodes },
  shop: {
    trigger: { type: 'chat', access: 'public', channels: { widget: { origins: ['https://shop.example.com'] } } },
    nodes: { say: { type: 'respond', text: 'Hello.' } },
  },
};

export function overviewScenarios(openHost) {
  describe('what the console reads of agents and waits', () => {
    const connections = { demo: { type: 'scripted', replies: ['Fine.'], price: { input: 1000, output: 1000 } } };
    const world = modelledStage(openHost, 'anthropic', { agents, connections });
    const get = async (path, as = VIC) => (await world.stage.api('GET', path, undefined, { as })).body;

    it('tells each member what they may do about a wait, as it moves on', async () => {
      const [wait] = (await world.stage.run('bill', { amount: 5 })).waits;
      const may = async (as) => (await get(`/v1/waits/${wait.id}/progress`, as)).may;
      expect(await may(VIC)).toEqual({ decide: true, reassign: [VIC] });
      expect(await may(KIM)).toEqual({ decide: false, whyNot: expect.stringContaining('not one of'), reassign: [] });
      expect(await may(DANA)).toMatchObject({ decide: false, reassign: [LEE, VIC] });
      const voted = await world.stage.decide(wait, 'approve', VIC);
      expect(voted.body.may).toEqual({ decide: false, whyNot: `${VIC} has already voted.`, reassign: [] });
      expect((await may(DANA)).reassign).toEqual([LEE]);
      await world.stage.decide(wait, 'reject', LEE);
      expect(await may(DANA)).toEqual({ decide: false, whyNot: 'This request is closed: rejected.', reassign: [] });
      expect(await historyOf(world.stage, wait, 'viewed', 'refused')).toEqual([]);
    });

    it("shows no data in a wait's progress, so that it does not stand for having seen an edit", async () => {
      const [wait] = (await world.stage.run('bill', { amount: 5 })).waits;
      await world.stage.decide(wait, 'approve', LEE, { edits: { amount: 123456.789 } });
      const progress = await get(`/v1/waits/${wait.id}/progress`);
      expect(progress.dataHash).not.toBe(wait.dataHash);
      expect(JSON.stringify(progress)).not.toContain('123456.789');
      expect((await world.stage.decide(wait, 'approve', VIC)).status).toBe(409);
    });

    it('gives what a release holds', async () => {
      const { version, bundle } = await get('/v1/agents/parent/releases/1');
      expect([version, bundle.children.priced.bundle.agent.description]).toEqual([1, 'Thinks.']);
      const refusals = await Promise.all(
        ['2', 'draft', '1.0'].map((name) => get(`/v1/agents/parent/releases/${name}`)),
      );
      expect(refusals.map(({ status }) => status)).toEqual([404, 404, 400]);
    });

    it("gives a trigger's type and addresses, and its firings unless it is paused", async () => {
      expect((await get('/v1/agents')).items.find(({ name }) => name === 'hook').trigger).toBe('webhook');
      const { webhook } = (await get('/v1/agents/hook/trigger')).addresses;
      const init = { method: 'POST', headers: { 'content-type': 'application/json' }, body: '{}' };
      expect((await world.stage.host.fetch(new URL(webhook).pathname, init)).status).toBe(202);
      expect((await get('/v1/agents/shop/trigger')).addresses.widget).toContain('/widget.js" data-chat="acme/shop"');
      const { nextFirings } = await get('/v1/agents/yearly/trigger');
      expect(nextFirings.map((at) => at.slice(5))).toEqual(Array(5).fill('07-01T07:00:00.000Z'));
      await world.stage.api('POST', '/v1/agents/yearly/pause');
      expect((await get('/v1/agents/yearly/trigger')).nextFirings).toEqual([]);
    });

    it("counts runs, failures and cost, a child's too, and says when a cost is unknown", async () => {
      const { usage } = await world.stage.ended(await world.stage.start('parent'));
      const { total, periods, seenSince } = await get('/v1/agents/parent/statistics?days=30&timezone=Asia/Tokyo');
      expect(usage.costUsd).toBeGreaterThan(0);
      expect(total).toMatchObject({ runs: 1, failed: 0, costUsd: usage.costUsd, unpriced: 0, p95Ms: total.medianMs });
      expect([periods.length, periods.filter(({ runs }) => runs === 1).length, seenSince]).toEqual([30, 1, null]);
      await world.run('unpriced', {}, 'Fine.');
      const unknown = await get('/v1/agents/unpriced/statistics?days=1');
      expect(unknown.total).toMatchObject({ runs: 1, failed: 1, medianMs: null, costUsd: 0, unpriced: 1 });
      expect((await get('/v1/agents/parent/statistics?timezone=Paris')).detail).toContain('Europe/Paris');
    });
  });
}
