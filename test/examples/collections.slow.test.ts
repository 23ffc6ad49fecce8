import { expect, it } from 'vitest';
import { openExample, startBooks } from './open-example.ts';

const CUSTOMERS = 300;
const LARGE = ['12', '250'];
const TEAM = 'collections@example.com';

const addressOf = (customer) => `payables-${customer}@example.com`;

function overdueInvoices() {
  return Array.from({ length: 2400 }, (_, at) => {
    const customer = String((at % CUSTOMERS) + 1);
    const due = new Date(Date.now() - (5 + (at % 120)) * 86_400_000).toISOString().slice(0, 10);
    const unpaid = LARGE.includes(customer) ? '2000.05' : '100.10';
    const who = { customer, name: customer === '1' ? '=1+1' : `Customer ${customer}`, email: addressOf(customer) };
    return { id: String(at + 1), invoice: `INV-${at + 1}`, due, unpaid, ...who };
  });
}

it('mails nobody twice after a failure at customer 170, and does not chase one who pays during the wait', async () => {
  const invoices = overdueInvoices();
  const { server, asErp } = await startBooks((query) => {
    if (query.includes('JOIN customer')) return invoices;
    if (!query.includes('SUM(')) return [];
    const named = invoices.filter(({ id }) => query.includes(`'${id}'`));
    return [{ unpaid: named.reduce((sum, { unpaid }) => sum + Number(unpaid), 0).toFixed(2) }];
  });
  let broken = true;
  const model = ({ prompt, format }) => {
    if (broken && prompt.includes('"Customer 170"')) return { status: 400, message: 'Refused.' };
    if (!format) return 'Please settle your invoices.';
    return { json: { ...(format.schema.properties.tone ? { tone: 'firm' } : { holds: false }), reason: 'It fits.' } };
  };
  const stage = await openExample('collections', { model, ...asErp });
  const reminded = async () => (await stage.mails('Please settle')).map(({ to }) => to[0].address);
  const customersReminded = async () => (await reminded()).filter((address) => address.startsWith('payables-'));

  const { id, error } = await stage.run('collections', {}, { as: TEAM });
  expect(error).toMatchObject({ code: 'model_error' });
  expect(server.requests.filter(({ query }) => query.get('offset') === '2000')).toHaveLength(1);
  const before = await customersReminded();
  // Of the 169 before it, three may have been under way, and one waits for approval.
  expect(before.length).toBeGreaterThanOrEqual(165);
  expect(before).not.toContain(addressOf(170));

  broken = false;
  expect((await stage.api('POST', `/v1/runs/${id}/retry`, {})).status).toBeLessThan(300);
  const { waits } = await stage.settled(id);
  expect(waits.map(({ path }) => path).sort()).toEqual(['customers[11].review', 'customers[249].review']);
  for (const invoice of invoices) if (invoice.customer === '12') invoice.unpaid = '0';
  for (const wait of waits) await stage.decide(wait, 'approve', 'credit-manager@example.com');

  const { output } = await stage.ended(id);
  expect(output).toEqual({ reminded: CUSTOMERS - 1, paid: 1, held: 0, handedOver: 0, noAddress: [] });
  const owing = new Set(invoices.filter(({ unpaid }) => unpaid !== '0').map(({ email }) => email));
  expect((await customersReminded()).sort()).toEqual([...owing].sort());

  let tasks = 0;
  for (let cursor = ''; cursor !== undefined; ) {
    const { body } = await stage.api('GET', `/v1/tasks${cursor && `?cursor=${encodeURIComponent(cursor)}`}`);
    tasks += body.items.length;
    cursor = body.cursor ?? undefined;
  }
  expect(tasks).toBe(CUSTOMERS - 1);

  const [report] = await stage.mails('Paid in the meantime: 1');
  const rows = Buffer.from(report.attachments[0].content).toString().trim().split(/\r?\n/);
  expect(rows).toHaveLength(CUSTOMERS + 1);
  expect(rows[1]).toBe("'=1+1,400.40,0.00,400.40,0.00,800.80");
});
