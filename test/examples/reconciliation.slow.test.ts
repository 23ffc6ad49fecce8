import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { exportOf } from '../scenarios/export.ts';
import { filesOfExample, openExample, startBooks } from './open-example.ts';

const AGENT = 'agents/reconciliation.yaml';
const ACCOUNTANT = 'accountant@example.com';
const CONTROLLER = 'controller@example.com';
const LINES = 26_000;

const own = filesOfExample('reconciliation');
const [parser] = parse(own['tests/reconciliation.yaml']).replies;

/** The ledger has all but the fee, which is the statement's last line. */
function month() {
  const ledger = Array.from({ length: LINES }, (_, at) => ({
    id: String(at),
    reference: `PAY-${at}`,
    amount: `${(at % 900) + 1}.10`,
  }));
  const text = 'Card settlement for the web shop with its batch and terminal as the acquirer reported them';
  const cents = ledger.reduce((sum, { amount }) => sum + Number(amount.replace('.', '')), -1250);
  const rows = [
    'Opening balance;;;0,00',
    ...ledger.map(({ reference, amount }) => `15.02.2027;${reference};${text};${amount.replace('.', ',')}`),
    '28.02.2027;FEE-2;Account fee;-12,50',
    `Closing balance;;;${(cents / 100).toFixed(2).replace('.', ',')}`,
  ];
  return { ledger, statement: rows.join('\r\n') };
}

async function submit(stage, statement) {
  const body = new FormData();
  body.set('period', '2027-02');
  body.set('statement', new File([statement], 'statement.csv', { type: 'text/csv' }));
  const headers = { authorization: `Bearer ${await stage.keyOf(ACCOUNTANT)}`, accept: 'application/json' };
  const response = await stage.host.fetch('/forms/acme/reconciliation', { method: 'POST', headers, body });
  expect(response.status).toBe(202);
  return (await response.json()).runId;
}

it('continues a failed run of a 3 MB statement on a fixed release, posts once, and exports it all', async () => {
  const { ledger, statement } = month();
  expect(statement.length).toBeGreaterThan(3_000_000);
  const { server, asErp } = await startBooks(() => ledger);
  server.state.records.journalEntry = [];
  server.state.fields.push('subsidiary', 'tranDate', 'line');
  const entries = [{ line: LINES + 1, account: 'fees', memo: 'Account fee' }];
  const replies = [parser, { json: { explanation: 'The fee is not booked.', entries } }];
  const faulty = own[AGENT].replace('Journal {{ previous.id }}', 'Journal {{ previous.number }}');
  const stage = await openExample('reconciliation', {
    model: () => replies.shift(),
    files: { [AGENT]: faulty },
    ...asErp,
  });

  const id = await submit(stage, statement);
  const { waits, error } = await stage.settled(id);
  expect(error).toBeNull();
  expect((await stage.decide(waits[0], 'approve', ACCOUNTANT)).status).toBe(403);
  await stage.decide(waits[0], 'approve', CONTROLLER);
  expect(await stage.ended(id)).toMatchObject({ status: 'failed', version: 1, error: { node: 'posted' } });

  await stage.change({ files: { [AGENT]: own[AGENT] } });
  expect((await stage.api('POST', `/v1/runs/${id}/retry`, {})).status).toBeLessThan(300);
  expect((await stage.ended(id)).output).toEqual({ matched: LINES, journalId: '1' });
  expect(server.requests.filter(({ method }) => method === 'PUT')).toHaveLength(1);
  expect(server.state.records.journalEntry).toMatchObject([{ line: { items: [{ credit: 12.5 }, { debit: 12.5 }] } }]);

  const exported = await exportOf(stage, id);
  const step = (node) => exported.steps.find((each) => each.node === node);
  expect(exported.trigger).toMatchObject({
    actor: { email: ACCOUNTANT },
    input: { period: '2027-02', statement: { name: 'statement.csv', size: statement.length } },
  });
  expect(step('parse').script.trim()).toBe(parser.trim());
  expect(exported).toMatchObject({ version: 2, release: expect.any(String), retries: [expect.anything()] });
  expect(step('review').output.by).toEqual([CONTROLLER]);
  expect(step('post').output.id).toBe('1');
});
