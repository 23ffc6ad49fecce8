import { describe, expect, it, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { parseJson } from '../../shared/values/json.ts';
import { MCP_TOKEN, startMcpDouble } from '../connectors/mcp/servers.ts';
import { filesOfExample } from '../examples/open-example.ts';
import { startDestination } from '../support/destination.ts';
import { samplePdf } from '../support/documents.ts';
import { compose } from '../support/mail.ts';
import { MODEL_KEY, startModelServer } from '../support/model-server.ts';
import { runsOf } from '../support/polling.ts';
import { DANA, eventually, openStage, WEBHOOK_SECRET } from '../support/stage.ts';
import { startNetSuite } from '../vendors/netsuite/server.ts';
import { tokenise } from '../vendors/query-tokens.ts';
import { startSlack, TOKEN } from '../vendors/slack/server.ts';

const TIMEOUT = 300_000;

async function closing(opening) {
  const opened = await opening;
  onTestFinished(() => opened.close());
  return opened;
}

/** The example's own files. Each of its connections takes `addresses[name]`, so none leaves the machine. */
async function openExample(openHost, name, addresses, secrets) {
  const { 'stepwell.yaml': settings, ...files } = filesOfExample(name);
  const { members, connections, ...config } = parse(settings);
  expect(Object.keys(addresses).sort()).toEqual(Object.keys(connections).sort());
  for (const [id, address] of Object.entries(addresses)) Object.assign(connections[id], address);
  const project = {
    config: { ...config, connections, members: [...members, { email: DANA, role: 'owner' }] },
    secrets: { OPENAI_API_KEY: MODEL_KEY, ...secrets },
    files,
  };
  return { files, stage: await closing(openStage((dir) => openHost(dir, { ticking: true }), project)) };
}

const BILLS = 'bills@agents.example.com';
const INVOICE = {
  ...{ vendor: "O'Hara, Ltd", number: 'INV-1042', order: 'PO-881', currency: 'USD', total: 6380.3 },
  lines: [
    { description: 'Copy paper', amount: 6000.1 },
    { description: 'Delivery', amount: 380.2 },
  ],
  iban: 'GB82 WEST 1234 5698 7654 32',
};
const ORDER = {
  ...{ vendor_id: '7', vendor: "O'Hara, Ltd", iban: 'GB82WEST12345698765432', account: '58' },
  ...{ currency_id: '1', currency: 'USD', total: '6380.3' },
};

async function vendorBills(openHost) {
  const netsuite = await closing(startNetSuite());
  netsuite.state.fields.push('currency', 'tranId', 'expense');
  netsuite.state.rowsOf = (query) => {
    const [type, key] = tokenise(query, 'suiteql').flatMap((token) => token.text ?? []);
    if (type === 'PurchOrd') return key === INVOICE.order ? [ORDER] : [];
    const bills = netsuite.state.records.vendorBill.filter(({ entity }) => entity.id === key);
    return bills.map(({ id, tranId }) => ({ id, tranid: tranId }));
  };
  const slack = await closing(startSlack());
  const model = await closing(startModelServer('openai', [{ json: INVOICE }]));
  const { clientId, certificateId, baseUrl } = netsuite.setup.connection;
  const { stage } = await openExample(
    openHost,
    'vendor-bills',
    {
      openai: { baseUrl: model.baseUrl },
      netsuite: { clientId, certificateId, baseUrl },
      slack: { baseUrl: slack.url },
    },
    { NETSUITE_KEY: netsuite.setup.secrets.KEY, SLACK_BOT_TOKEN: TOKEN },
  );

  const pdf = Buffer.from(samplePdf(['Invoice INV-1042 for PO-881: 6,380.30 USD']));
  const attachments = [{ filename: 'invoice.pdf', content: pdf }];
  const original = await compose({ from: 'billing@example.com', to: BILLS, attachments });
  const forwarded = await compose({
    ...{ from: 'purchasing@example.com', to: BILLS, subject: 'Fwd: Invoice' },
    attachments: [{ contentType: 'message/rfc822', content: original }],
  });
  await stage.host.receiveMail(forwarded, BILLS);
  const [{ id }] = (await stage.api('GET', '/v1/runs?agent=bills')).body.items;
  const { waits, error } = await stage.settled(id);
  expect(waits, error?.message).toMatchObject([{ path: 'bills[0].two_approvers' }]);
  expect(model.requests[0].prompt).toContain('Invoice INV-1042 for PO-881');

  netsuite.drop = true;
  const edited = await stage.decide(waits[0], 'approve', 'payables@example.com', { edits: { ledgerCode: '64' } });
  expect(edited.status).toBe(200);
  const link = await stage.linkOf('Enter this bill?', 'controller@example.com');
  await stage.host.fetch(link);
  expect((await stage.post(link, { decision: 'approve' })).status).toBeLessThan(400);
  expect((await stage.ended(id)).output).toEqual([{ outcome: 'entered', bill: '1' }]);

  await stage.host.receiveMail(original, BILLS);
  const outputs = (await runsOf(stage, 'bills')).flatMap(({ output }) => output);
  expect(outputs.map(({ outcome }) => outcome).sort()).toEqual(['duplicate', 'entered']);
  expect(netsuite.requests.filter(({ method }) => method === 'PUT')).toHaveLength(2);
  expect(netsuite.state.records.vendorBill).toMatchObject([
    {
      externalId: 'bill-7-INV1042',
      memo: 'Approved by payables@example.com and controller@example.com',
      expense: { items: [{ account: { id: '64' }, amount: 6380.3 }] },
    },
  ]);
  expect(slack.messages).toMatchObject([{ text: expect.stringContaining('as bill 1') }]);
}

const CHARGE = 9007199254740993123n;
const dispute = (id) => `{"id":"${id}","chargeId":${CHARGE},"reason":"The parcel never came.","dueBy":"2027-02-01"}`;
const opened = (id) => `{"type":"dispute.opened","dispute":${dispute(id)}}`;
const plan = (status) => ({ tool: 'update_plan', args: { steps: [{ title: 'Gather and draft', status }] } });

function disputeModel({ tools, format, results }) {
  if (tools.length === 0)
    return format ? { json: { choice: 'not_received', reason: 'Missing' } } : 'It was signed for.';
  if (results.length > 0 && results.length < 5) {
    return { calls: [{ tool: 'helpdesk.save_draft', args: { text: 'Signed for.' } }, plan('done')] };
  }
  if (results.length > 0) return { json: { summary: 'It was signed for.', statement: 'The customer signed.' } };
  const calls = [
    plan('pending'),
    { tool: 'helpdesk.search_tickets', args: { order: 'A-1001' } },
    { tool: 'web.search', args: { query: 'carrier delays' } },
    { tool: 'agent.shipping', args: { input: { tracking: 'TR-55' } } },
  ];
  return { calls };
}

async function paymentDisputes(openHost) {
  const outside = await closing(startDestination());
  outside.answer(`/charges/${CHARGE}`, { body: `{"id":${CHARGE},"amount":240,"currency":"USD","tracking":"TR-55"}` });
  // Empty for now, since the host's own timer may poll at any time.
  outside.answer('/disputes', { body: { disputes: [] } });
  outside.answer('/disputes/dp_71/evidence', { body: { id: 'sub_1' } });
  outside.answer('/res/v1/web/search', { body: { type: 'search' } });
  const done = () => ({ structuredContent: { ok: true } });
  const helpdesk = await closing(startMcpDouble({ search_tickets: done, save_draft: done, refund_order: done }));
  const model = await closing(startModelServer('openai', [disputeModel]));
  const at = { baseUrl: outside.url };
  const { stage, files } = await openExample(
    openHost,
    'payment-disputes',
    { openai: { baseUrl: model.baseUrl }, helpdesk: { url: helpdesk.url }, payments: at, carrier: at, web: at },
    {
      ...{ PAYMENTS_WEBHOOK_SECRET: WEBHOOK_SECRET, HELPDESK_TOKEN: MCP_TOKEN, BRAVE_API_KEY: 'a-search-key' },
      ...{ PAYMENTS_TOKEN: 'Bearer for-payments', CARRIER_TOKEN: 'Bearer for-the-carrier' },
    },
  );
  const deliver = async (id) => (await stage.deliver('disputes', opened('dp_71'), { id })).body.runId;

  const id = await deliver('first');
  const [wait] = await eventually(async () => {
    const { waits, error, output } = await stage.settled(id);
    expect(waits, JSON.stringify(error ?? output)).toMatchObject([{ kind: 'approval', path: 'submit' }]);
    return waits;
  }, 120_000);
  expect(wait.description).toContain(`charge ${CHARGE}, for 240 USD? It was signed for.`);
  expect(helpdesk.calls.map(({ name }) => name)).toEqual(['search_tickets', 'save_draft']);
  expect(['/parcels/TR-55', '/res/v1/web/search'].map((path) => outside.received(path).length)).toEqual([1, 1]);
  expect(await deliver('first')).toBe(id);

  // The new release's approvals expire at once, and the waiting one's must not.
  const hasty = files['agents/disputes.yaml'].replace('expiresIn: 3d, remindEvery: 1d', 'expiresIn: 1s');
  await stage.change({ files: { 'agents/disputes.yaml': hasty } });
  expect(await deliver('under another id')).toBe(id);

  outside.answer('/disputes', { body: `{"disputes":[${dispute('dp_71')},${dispute('dp_72')}]}` });
  await stage.host.tick('backstop');
  const polled = await eventually(() => runsOf(stage, 'backstop'), 120_000);
  expect(polled.map(({ output, error }) => output?.outcome ?? error).sort()).toEqual(['already_taken', 'handed_over']);
  expect(await stage.mails('No submission is confirmed')).toMatchObject([
    { to: [{ address: 'finance-lead@example.com' }], subject: 'Dispute dp_72 needs a person' },
  ]);

  await stage.decide(wait, 'approve', 'disputes@example.com');
  expect(await stage.ended(id)).toMatchObject({ version: 1, output: { outcome: 'submitted', submission: 'sub_1' } });
  const submissions = ['dp_71', 'dp_72'].flatMap((each) => outside.received(`/disputes/${each}/evidence`));
  expect(submissions.map(({ body }) => parseJson(body))).toEqual([
    { chargeId: CHARGE, statement: 'The customer signed.' },
  ]);
  expect(model.rejections).toEqual([]);
}

export function jobScenarios(openHost) {
  describe('the example jobs', () => {
    it(
      'make one bill of an invoice that is mailed twice, though an answer is lost',
      () => vendorBills(openHost),
      TIMEOUT,
    );
    it('submit a dispute once through redeliveries, a poll and a release', () => paymentDisputes(openHost), TIMEOUT);
  });
}
