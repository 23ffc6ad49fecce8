import { beforeAll, describe, expect, it } from 'vitest';
import { historyOf, reviewOf, signIn, spaceRequests } from '../support/approvals.ts';
import { modelledStage } from '../support/modelled-stage.ts';
import { DANA, eventually, KIM, LEE, VIC } from '../support/stage.ts';

const editable = ['amount', 'id', 'note', 'lines', 'urgent'];
const bill = { vendor: 'Acme', amount: 120, id: 9007199254740993n, note: ' a\nb ', lines: [{ n: 1 }], urgent: false };

const raced = reviewOf({ approvers: [LEE, KIM, VIC], quorum: 2, expiresIn: '5s' });
raced.nodes.review.next.approved = 'pay';
raced.nodes.pay = { type: 'http', credentialId: 'erp', method: 'POST', url: '/raced/{{ run.id }}' };

const agents = {
  raced,
  single: reviewOf({ approvers: [LEE], editable }),
  pair: reviewOf({ approvers: ['Dana@Example.com', LEE, KIM], quorum: 2, editable }),
  guarded: reviewOf({ approvers: [VIC], requireSignIn: true }),
  owned: reviewOf({ approvers: [DANA] }),
  gated: {
    nodes: {
      pay: {
        ...{ type: 'action', tool: 'erp.api_call', args: { method: 'POST', url: '/gated', body: { cents: 950 } } },
        approval: { approvers: [LEE], editable: ['method', 'url', 'body'] },
      },
    },
  },
};

export function approvalScenarios(openHost) {
  describe('an approval', () => {
    const world = modelledStage(openHost, 'openai', { agents });
    beforeAll(() => spaceRequests(world.stage));

    async function open(agent, as = DANA) {
      const { stage } = world;
      const { id, waits } = await stage.run(agent, bill, { as });
      const [wait] = waits;
      const status = async (verb, who, body) => (await stage.decide(wait, verb, who, body)).status;
      return { stage, id, wait, status, history: (...events) => historyOf(stage, wait, ...events) };
    }

    it('takes edits as they are typed on the page, and no untouched field for one', async () => {
      const { stage, id, wait, history } = await open('single');
      const link = await stage.linkOf(id, LEE);
      const form = {
        ...{ decision: 'approve', dataHash: wait.dataHash, 'edit.id': '9007199254740993', 'edit.note': ' a\r\nb ' },
        ...{ 'edit.lines': '[\r\n  {\r\n    "n": 1\r\n  }\r\n]', 'edit.urgent': 'false' },
      };
      const refused = await stage.post(link, { ...form, 'edit.amount': '1,200' });
      expect([refused.status, await refused.text()]).toEqual([400, expect.stringMatching(/value="1,200".*ambiguous/s)]);
      expect((await stage.post(link, { ...form, 'edit.amount': '1 200.5' })).status).toBe(200);
      expect((await stage.ended(id)).output.data).toEqual({ ...bill, amount: 1200.5 });
      const [edit] = await history('edited');
      expect([edit.by, edit.before, edit.after]).toEqual([LEE, { amount: 120 }, { amount: 1200.5 }]);
    });

    it('clears votes on an edit, asks again, and refuses a vote on the older data', async () => {
      const { stage, id, wait, status, history } = await open('pair');
      for (const edits of [{ vendor: 'Other' }, { amount: true }, { lines: [{ n: 'one' }] }, { note: null }]) {
        expect(await status('approve', LEE, { edits })).toBe(400);
      }
      await stage.api('GET', `/v1/waits/${wait.id}`, undefined, { as: LEE });
      expect(await status('approve', LEE, { edits: { amount: 120 } })).toBe(200);
      const edited = (await stage.decide(wait, 'approve', KIM, { edits: { id: 9007199254740995n } })).body;
      expect(edited).toMatchObject({ status: 'open', votes: [{ by: KIM }] });
      await stage.linkOf('9007199254740995', LEE);
      expect([await status('approve', LEE, { dataHash: wait.dataHash }), await status('approve', LEE)]).toEqual([
        409, 409,
      ]);
      await stage.api('GET', `/v1/waits/${wait.id}`, undefined, { as: LEE });
      expect(await status('approve', LEE)).toBe(200);
      expect((await stage.ended(id)).output).toMatchObject({ by: [KIM, LEE], data: { id: 9007199254740995n } });
      expect((await history('viewed', 'voted')).map(({ event, by, dataHash }) => [event, by, dataHash])).toEqual([
        ['viewed', LEE, wait.dataHash],
        ['voted', LEE, wait.dataHash],
        ['voted', KIM, edited.dataHash],
        ['viewed', LEE, edited.dataHash],
        ['voted', LEE, edited.dataHash],
      ]);
    });

    it("sends a gate's edited arguments, and never invalid ones", async () => {
      const { stage, id, status } = await open('gated');
      expect(await status('approve', LEE, { edits: { method: 'PAY' } })).toBe(400);
      expect(await status('approve', LEE, { edits: { body: '{"cents": 15}' } })).toBe(200);
      await stage.ended(id);
      const unusable = await open('gated');
      await unusable.status('approve', LEE, { edits: { url: 'http://' } });
      expect((await stage.ended(unusable.id)).status).toBe('failed');
      expect(world.erp.received('/gated').map(({ body }) => body)).toEqual(['{"cents":15}']);
    });

    it('refuses and records the requester by link, API and reassignment, and a second vote', async () => {
      const own = await open('owned', LEE);
      const { visit } = await signIn(own.stage, `${await own.stage.linkOf(own.id, DANA)}/inbox`, own.wait);
      const { stage, id, wait, status, history } = await open('pair');
      expect(wait.approvers).toEqual([LEE, KIM]);
      expect((await visit(await stage.linkOf(id, LEE), { decision: 'approve' })).status).toBe(403);
      expect(await status('approve', DANA)).toBe(403);
      expect(await status('reassign', DANA, { from: LEE, to: 'DANA@example.com' })).toBe(403);
      expect([await status('approve', LEE), await status('approve', LEE)]).toEqual([200, 409]);
      expect(await history('refused', 'voted')).toMatchObject([
        { by: DANA, via: 'link', attempt: 'approve', reason: expect.stringContaining('party to') },
        { by: DANA, via: 'api', attempt: 'approve' },
        { by: DANA, attempt: 'reassign' },
        { by: LEE, event: 'voted' },
        { by: LEE, reason: expect.stringContaining('already voted') },
      ]);
    });

    it('is handed to a member who is not yet asked, and the old link stays dead', async () => {
      const { stage, id, status } = await open('pair');
      const old = await stage.linkOf(id, LEE);
      expect(await status('reassign', LEE, { to: KIM })).toBe(409);
      expect(await status('reassign', LEE, { to: 'stranger@example.com' })).toBe(400);
      expect(await status('reassign', KIM, { from: LEE, to: VIC })).toBe(403);
      expect((await stage.post(old, { 'reassign.to': 'Vic@example.com' })).status).toBe(200);
      await stage.linkOf(id, VIC);
      expect(await status('approve', LEE)).toBe(403);
      expect(await status('reassign', DANA, { from: VIC, to: LEE })).toBe(200);
      expect((await stage.post(old, { decision: 'approve' })).status).toBe(403);
      expect([await status('approve', LEE), await status('approve', KIM)]).toEqual([200, 200]);
      expect((await stage.ended(id)).output.by).toEqual([LEE, KIM]);
    });

    it('shows and decides nothing before a sign-in, and then lists what waits', async () => {
      const [{ stage, id, wait, history }, other] = [await open('guarded'), await open('guarded')];
      const link = await stage.linkOf(id, VIC);
      for (const path of [link, `${link}/inbox`]) {
        expect(await (await stage.host.fetch(path)).text()).not.toMatch(/Acme|Pay the bill/);
      }
      expect((await stage.post(link, { decision: 'approve' })).status).toBe(403);
      expect((await stage.mails(id)).map(({ text }) => /Acme|Pay the bill/.test(text))).toEqual([false]);
      expect([await stage.mails(wait.id), await history('viewed')]).toEqual([[], []]);

      const { visit, cookie, code } = await signIn(stage, link, wait);
      for (const attribute of ['HttpOnly', 'SameSite=Lax']) expect(cookie).toContain(attribute);
      expect((await stage.post(link, { signIn: 'check', code })).status).toBe(403);
      expect(await (await visit(link)).text()).toContain('Acme');
      expect(await (await visit(`${link}/inbox`)).text()).toContain((await stage.linkOf(other.id, VIC)).split('/')[2]);

      const mine = async (query) =>
        (await stage.api('GET', `/v1/waits?mine=true&${query}`, undefined, { as: VIC })).body;
      const first = await mine('limit=1');
      const second = await mine(`limit=1&cursor=${encodeURIComponent(first.cursor)}`);
      expect([first.items[0].id, second.items[0].id, second.cursor]).toEqual([wait.id, other.wait.id, null]);
      expect((await visit(link, { decision: 'approve' })).status).toBe(200);
      expect((await mine('')).items.map(({ id }) => id)).toEqual([other.wait.id]);
    });

    it.each([1500, 30])('has one outcome when two approve and one rejects %i ms before its expiry', async (lead) => {
      await Promise.all([LEE, KIM, VIC].map(world.stage.keyOf));
      const { stage, id, wait, status, history } = await open('raced');
      await new Promise((resolve) => setTimeout(resolve, Date.parse(wait.expiresAt) - lead - Date.now()));
      const statuses = await Promise.all([status('approve', LEE), status('approve', KIM), status('reject', VIC)]);
      const { decision } = (await stage.ended(id)).steps[0].output;
      const [lee, kim, vic] = statuses.map((code) => code === 200);
      expect(statuses.filter((code) => code !== 200 && code !== 409)).toEqual([]);
      expect([lee && kim, vic]).toEqual([decision === 'approved', decision === 'rejected']);
      await eventually(async () => expect(await history('closed')).toMatchObject([{ outcome: decision }]));
      expect(await history('voted', 'refused')).toHaveLength(3);
      expect(world.erp.received(`/raced/${id}`)).toHaveLength(decision === 'approved' ? 1 : 0);
    });
  });
}
