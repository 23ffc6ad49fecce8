import { DANA, LEE } from '../support/stage.ts';

export const MARKUP = '<img src=x onerror="document.title=1"><b>Acme</b>';

const end = { type: 'end' };
const scripted = (...replies) => ({ type: 'scripted', replies, price: { input: 3, output: 15 } });
const get = (url) => ({ tool: 'api_call', args: { credentialId: 'erp', method: 'GET', url } });
const planned = (...statuses) => ({
  tool: 'update_plan',
  args: { steps: ['Find the order', 'Compare the amounts'].map((title, at) => ({ title, status: statuses[at] })) },
});
const review = (next) => ({
  ...{ type: 'approval', approvers: [DANA, LEE], exclude: [], description: 'Pay this invoice?' },
  ...{ data: '{{ previous }}', next },
});

const TOTAL = `import fs from 'fs';
export function main({ vendor, lines }, ctx) {
  const cents = lines.reduce((sum, line) => sum + line.cents, 0);
  console.log('Added', lines.length, 'lines');
  fs.writeFileSync(ctx.outputDir + '/total.csv', 'cents\\n' + cents);
  return { vendor, cents };
}`;

const LINES = { type: 'array', items: { type: 'object', properties: { cents: { type: 'integer' } } } };

const invoice = {
  trigger: {
    schema: { type: 'object', required: ['lines'], properties: { vendor: { type: 'string' }, lines: LINES } },
  },
  nodes: {
    total: { type: 'code', script: TOTAL, next: 'limit' },
    limit: {
      type: 'decision',
      rules: [{ exit: 'above', value: '{{ nodes.total.output.cents }}', greaterThan: 500_000 }],
      next: { above: 'summary', otherwise: 'pay' },
    },
    summary: { type: 'think', prompt: 'Say what is odd about {{ trigger.input }}', next: 'review' },
    review: { ...review({ approved: 'pay', rejected: 'held', expired: 'held' }), data: '{{ nodes.total.output }}' },
    pay: {
      ...{ type: 'http', credentialId: 'erp', method: 'POST', url: '/payments' },
      ...{ body: '{{ nodes.total.output }}', next: 'paid' },
    },
    paid: { ...end, output: { paid: true } },
    held: { ...end, output: { paid: false } },
  },
};

const batch = {
  nodes: {
    bills: {
      ...{ type: 'forEach', items: '{{ trigger.input }}', concurrency: 8, onItemError: 'collect', start: 'sort' },
      nodes: {
        sort: {
          type: 'decision',
          rules: ['bad', 'large'].map((exit) => ({ exit, value: '{{ item.kind }}', equals: exit })),
          next: { bad: 'refuse', large: 'review', otherwise: 'booked' },
        },
        refuse: { ...end, fail: 'This bill has no order.' },
        review: review({ approved: 'booked', rejected: 'booked', expired: 'booked' }),
        booked: end,
      },
      next: 'booked',
    },
    booked: end,
  },
};

const check = {
  ...{ type: 'plan', credentialId: 'planner', model: 'demo-large', goal: 'Check the invoice against its order.' },
  ...{
    userPromptTemplate: 'Invoice INV-1007 is for order 7.',
    allowedTools: ['api_call'],
    next: { completed: 'end', stopped: 'end' },
  },
};

/** `url` is that of a destination. */
export const runsProject = (url) => ({
  config: {
    connections: {
      erp: { type: 'http', baseUrl: url },
      model: scripted('Twelve laptops, at the usual price. Nothing is odd.'),
      planner: scripted(
        { calls: [planned('pending', 'pending')] },
        { calls: [get('/orders/7')] },
        { calls: [get('/slow')] },
        { calls: [planned('done', 'done')] },
        'The invoice agrees with its order.',
      ),
    },
    defaultModel: { credentialId: 'model', model: 'demo-small' },
  },
  agents: {
    'pay-invoice': invoice,
    batch,
    audit: { nodes: { check, end } },
    month: { nodes: { child: { type: 'delegate', agent: 'pay-invoice' } } },
    echo: { nodes: { copy: { type: 'transform', output: '{{ trigger.input }}' } } },
    expenses: { trigger: { type: 'form', fields: { note: 'text', receipt: 'file' } }, nodes: { end } },
  },
});
