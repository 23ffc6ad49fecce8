import { describe, expect, test } from 'vitest';
import { cautionsIn } from '../../../shared/api/building/guard/cautions.ts';
import { looseningsIn } from '../../../shared/api/building/guard/loosenings.ts';
import { changeBetween } from '../../../shared/api/building/guard/outline.ts';

const [DANA, VIC, LEE] = ['dana@example.com', 'vic@example.com', 'lee@example.com'];

const CONFIG = {
  organization: 'acme',
  members: [
    { email: DANA, role: 'owner' },
    { email: VIC, role: 'viewer' },
    { email: LEE, role: 'operator' },
  ],
  connections: {
    erp: { type: 'http', baseUrl: 'https://erp.example.com', actions: { pay: { method: 'POST', path: '/pay' } } },
    crm: { type: 'http', baseUrl: 'https://crm.example.com' },
  },
};

const PAYER = {
  agent: { nodes: { pay: { type: 'http', next: {}, settings: { method: 'POST', credentialId: 'erp', url: '/' } } } },
};

const agent = (nodes, head = {}) => ({
  name: 'bills',
  approvers: [DANA],
  ...head,
  trigger: { type: 'manual', next: Object.keys(nodes)[0], ...head.trigger },
  nodes,
});

const END = { type: 'end' };
const POST = { type: 'http', method: 'POST', credentialId: 'erp', url: '/pay' };
const PAY = { type: 'action', tool: 'erp.pay', args: {} };
const CALL = { type: 'action', tool: 'erp.api_call', args: { method: 'POST', url: '/pay' } };
const worker = (writeMode, allowedTools = ['erp.pay']) => ({
  ...{ type: 'agent', goal: 'Pay', userPromptTemplate: 'Pay', allowedTools },
  ...(writeMode && { writeMode }),
});
const review = (settings = {}, next = {}) => ({
  ...{ type: 'approval', description: 'Pay?', ...settings },
  next: { approved: 'pay', rejected: 'stop', expired: 'stop', ...next },
});
const reviewed = (pay, settings, next) => agent({ review: review(settings, next), pay, stop: END });
const loop = (nodes) => ({ type: 'forEach', items: [], start: Object.keys(nodes)[0], nodes });
const policy = (writePolicy, nodes = { pay: PAY }) => agent(nodes, { writePolicy });
const triggered = (trigger) => agent({ stop: END }, { trigger });

function judge(before, after, writePolicy) {
  const project = { config: { ...CONFIG, writePolicy }, childOf: (name) => (name === 'payer' ? PAYER : undefined) };
  const change = changeBetween(before, after);
  return { refused: looseningsIn(change, project), noted: cautionsIn(change, project) };
}

describe('a change is refused', () => {
  const cases = {
    'that allows a tool': [policy({}), policy({ 'erp.pay': 'allow' }), /erp.pay would go from none to allow/],
    'that allows a tool in a new agent': [{}, policy({ 'erp.pay': 'allow' }), /none to allow/],
    'that allows what the project restricts, since a stage may not': [
      policy({}),
      policy({ 'erp.pay': 'allow' }),
      /none to allow/,
      { 'erp.pay': 'deny' },
    ],
    'that removes a deny': [policy({ 'erp.pay': 'deny' }), agent({ pay: PAY }), /deny to none/],
    'that removes a deny which no step meets': [policy({ other: 'deny' }), policy({}), /deny to none/],
    'that softens a deny': [policy({ 'erp.pay': 'deny' }), policy({ 'erp.pay': 'requireApproval' }), /deny to req/],
    'that removes a requireApproval': [policy({ api_call: 'requireApproval' }), policy({}), /requireApproval to none/],
    'that excepts one connection from a general policy': [
      policy({ api_call: 'requireApproval' }),
      policy({ api_call: 'requireApproval', 'erp.api_call': 'allow' }),
      /erp.api_call would go from requireApproval to allow/,
    ],
    'that leaves a connection to a looser general policy': [
      policy({ api_call: 'allow', 'erp.api_call': 'deny' }),
      policy({ api_call: 'allow' }),
      /deny to allow/,
    ],
    'that drops the policy of a faulty draft': [
      { writePolicy: { 'erp.pay': 'deny' }, nodes: { pay: { type: 'action' }, odd: 7 } },
      agent({ pay: PAY }),
      /deny to none/,
    ],
    'that turns on a mode that was left out': [agent({ a: worker() }), agent({ a: worker('ask') }), /looser than off/],
    'that goes from ask to smart': [agent({ a: worker('ask') }), agent({ a: worker('smart') }), /looser than ask/],
    'that loosens a mode under a new name and type': [
      agent({ a: worker('off') }),
      agent({ b: { ...worker('ask'), type: 'plan' } }),
      /"b" would be ask/,
    ],
    'that loosens a mode while moving the step into a loop': [
      agent({ a: worker('off') }),
      agent({ all: loop({ a: worker('ask') }) }),
      /"all.a" would be ask/,
    ],
    'that adds a step with the smart mode': [{}, agent({ a: worker('smart') }), /looser than ask/],
    'that gives the tools of a step that may not write to one that may': [
      agent({ a: worker('off') }),
      agent({ a: { type: 'respond', allowedTools: ['erp.pay'] } }),
      /though it may not now/,
    ],
    'that leaves a step that always asks to a policy that allows': [
      agent({ a: worker('ask') }),
      agent({ a: PAY }),
      /without the approval that it needs now/,
      { 'erp.pay': 'allow' },
    ],
    'that adds approvedBy': [reviewed(PAY), reviewed({ ...PAY, approvedBy: 'review' }), /`approvedBy`/],
    'that has approvedBy in a new agent': [{}, reviewed({ ...PAY, approvedBy: 'review' }), /`approvedBy`/],
    'that adds approvedBy inside a loop': [
      reviewed(loop({ one: PAY })),
      reviewed(loop({ one: { ...PAY, approvedBy: 'review' } })),
      /gate of "pay.one"/,
    ],
    'that points approvedBy at another approval': [
      reviewed({ ...PAY, approvedBy: 'review' }),
      agent({ easy: review({}, { approved: 'review' }), ...reviewed({ ...PAY, approvedBy: 'easy' }).nodes }),
      /"easy" would stand/,
    ],
    'that puts another tool under an approvedBy': [
      reviewed({ ...worker('ask'), approvedBy: 'review' }),
      reviewed({ ...worker('ask', ['erp.pay', 'crm.api_call']), approvedBy: 'review' }),
      /`approvedBy`/,
    ],
    'that turns an action into an http step': [agent({ pay: CALL }), agent({ pay: POST }), /without the approval/],
    'that sends by http what a tool asked about': [agent({ pay: PAY }), agent({ send: POST }), /"pay" may not do/],
    'that does so beside an http step that was there': [
      agent({ log: { ...POST, url: '/log', next: 'pay' }, pay: PAY }),
      agent({ log: { ...POST, url: '/log', next: 'send' }, send: POST }),
      /"pay" may not do/,
    ],
    'that points an http step which was there at what a tool asked about': [
      agent({ log: { ...POST, url: '/log', next: 'pay' }, pay: PAY }),
      agent({ log: POST }),
      /"pay" may not do/,
    ],
    'that points an http step which was there at what a policy denies': [
      agent({ log: { ...POST, url: '/log' } }),
      agent({ log: POST }),
      /round the write policy of erp.pay/,
      { 'erp.pay': 'deny' },
    ],
    'that sends what a policy denies beside an http step that was there': [
      agent({ log: { ...POST, url: '/log' } }),
      agent({ log: { ...POST, url: '/log', next: 'send' }, send: POST }),
      /"send" would write with erp.api_call round the write policy of erp.pay/,
      { 'erp.pay': 'deny' },
    ],
    'that has another agent send by http what this one may not': [
      policy({ 'erp.pay': 'deny' }, { stop: END }),
      policy({ 'erp.pay': 'deny' }, { a: { type: 'delegate', agent: 'payer' } }),
      /agent.payer call erp.api_call/,
    ],
    'that has another agent send by http what a tool asked about': [
      agent({ pay: PAY }),
      agent({ pay: { type: 'delegate', agent: 'payer' } }),
      /agent.payer call erp.api_call without asking, which "pay" may not do with erp.pay/,
    ],
    'that sends by http what a policy denies': [{}, agent({ send: POST }), /round the write/, { 'erp.pay': 'deny' }],
    'that hides the method in a header': [
      agent({ pay: PAY }),
      agent({ pay: { ...POST, method: 'GET', headers: { 'X-HTTP-Method-Override': 'POST' } } }),
      /without asking/,
    ],
    "that uses a connection's address without its name": [
      policy({ 'erp.api_call': 'deny' }, { stop: END }),
      policy(
        { 'erp.api_call': 'deny' },
        { a: { type: 'http', method: 'PUT', url: 'https://ERP.example.com/{{ x }}' } },
      ),
      /round the write policy of erp.api_call/,
    ],
    'that turns a gated call of an agent into a delegation': [
      agent({ a: { type: 'action', tool: 'agent.payer' } }),
      agent({ a: { type: 'delegate', agent: 'payer' } }),
      /without the approval/,
    ],
    'that has another agent do what this one may not': [
      policy({ api_call: 'deny' }, { stop: END }),
      policy({ api_call: 'deny' }, { a: { type: 'delegate', agent: 'payer' } }),
      /agent.payer call erp.api_call/,
    ],
    'that stops running as a viewer': [triggered({ runAs: VIC }), triggered({ runAs: LEE }), /who may not write/],
    'that drops a viewer from runAs': [triggered({ runAs: VIC }), triggered({}), /who may not write/],
  };
  test.each(Object.entries(cases))('%s', (_name, [before, after, message, projectPolicy]) => {
    expect(judge(before, after, projectPolicy).refused).toEqual([expect.stringMatching(message)]);
  });
});

describe('a change passes without a word', () => {
  const loose = agent(
    { review: review(), pay: { ...worker('smart'), approvedBy: 'review', next: { completed: 'send' } }, send: POST },
    { writePolicy: { 'crm.api_call': 'allow' } },
  );
  const cases = {
    'that keeps what a person loosened': [loose, { ...loose, description: 'Pays.' }],
    'that keeps an http write beside a tool that asks': [
      agent({ log: { ...POST, url: '/log', next: 'pay' }, pay: PAY }),
      agent({ note: { ...POST, url: '/log', next: 'pay' }, pay: PAY }),
    ],
    'that tightens a policy': [policy({ 'erp.pay': 'allow' }), policy({ 'erp.pay': 'requireApproval', b: 'deny' })],
    'that removes an allow': [policy({ 'erp.pay': 'allow' }), policy({})],
    'that tightens a mode': [agent({ a: worker('smart') }), agent({ a: worker('ask') })],
    'that adds steps that ask': [{}, agent({ pay: { ...PAY, next: 'a' }, a: worker('ask') })],
    'that adds a read': [agent({ pay: PAY }), agent({ get: { ...POST, method: 'get', next: 'pay' }, pay: PAY })],
    'that renames an approval and the step that it stands for': [
      reviewed({ ...PAY, approvedBy: 'review' }),
      agent({ check: review({}, { approved: 'settle' }), settle: { ...PAY, approvedBy: 'check' }, stop: END }),
    ],
    'that puts an approval before a write': [agent({ pay: POST }), reviewed(POST)],
    'that raises a quorum and lowers a budget': [
      { ...reviewed(POST), maxBudgetUsd: 2 },
      { ...reviewed(POST, { quorum: 2 }), maxBudgetUsd: 1 },
    ],
  };
  test.each(Object.entries(cases))('%s', (_name, [before, after]) => {
    expect(judge(before, after)).toEqual({ refused: [], noted: [] });
  });
});

describe('a change passes with a caution', () => {
  const above = (limit) =>
    agent({
      size: {
        ...{ type: 'decision', rules: [{ exit: 'large', value: '{{ previous }}', greaterThan: limit }] },
        next: { large: 'review', otherwise: 'pay' },
      },
      ...reviewed(POST).nodes,
    });
  const form = (more) => triggered({ type: 'form', ...more });
  const hook = (scheme, secret) => triggered({ type: 'webhook', verify: { scheme, secret } });
  const mail = (allowFrom) => triggered({ type: 'email', allowFrom });
  const budget = (maxBudgetUsd) => agent({ a: { ...worker(), ...(maxBudgetUsd && { maxBudgetUsd }) } });
  const cases = {
    'that removes an approval': [reviewed(POST), agent({ pay: POST }), /The approval "review" is removed/],
    'that goes round an approval': [reviewed(POST), above(100), /"pay" can now be reached without the approval/],
    'that writes once an approval has expired': [reviewed(POST), reviewed(POST, {}, { expired: 'pay' }), /without the/],
    'that moves the limit above which it asks': [above(100), above(1e6), /cases in which "pay" runs without/],
    'that names other approvers': [reviewed(POST), reviewed(POST, { approvers: LEE }), /by lee@.* instead of dana@/],
    "that changes the agent's approvers": [agent({ pay: PAY }), agent({ pay: PAY }, { approvers: LEE }), /by lee@/],
    'that lowers a quorum': [reviewed(POST, { quorum: 2 }), reviewed(POST), /quorum of "review" falls from 2 to 1/],
    "that lowers a gate's quorum": [agent({ pay: { ...PAY, approval: { quorum: 3 } } }), agent({ pay: PAY }), /3 to 1/],
    'that lets the requester approve': [reviewed(POST), reviewed(POST, { exclude: [] }), /excludes nobody/],
    'that drops the sign-in': [reviewed(POST, { requireSignIn: true }), reviewed(POST), /sign in/],
    'that adds a write': [{}, agent({ send: POST }), /"send" writes without asking \(POST \/pay, erp.api_call\)/],
    'that adds a write behind an approval': [{}, reviewed(POST), /after an approval, with no gate of its own/],
    'that adds a write which the project allows': [{}, agent({ pay: PAY }), /without asking/, { 'erp.pay': 'allow' }],
    'that adds a write to another connection': [
      agent({ pay: PAY }),
      agent({ pay: { ...PAY, next: 'log' }, log: { ...POST, credentialId: 'crm' } }),
      /"log" writes without asking/,
    ],
    'that delegates to an agent that writes': [{}, agent({ a: { type: 'delegate', agent: 'payer' } }), /agent.payer/],
    'that changes what a write sends': [agent({ pay: POST }), agent({ pay: { ...POST, body: 1 } }), /changes its body/],
    'that makes a form public': [form({}), form({ access: 'public' }), /The form is public/],
    'that stops verifying a webhook': [hook('github', 'A'), hook('none'), /not verified/],
    'that verifies by another secret': [hook('github', 'A'), hook('github', 'B'), /another scheme or secret/],
    'that takes mail from anyone': [mail(['example.com']), mail(), /any sender/],
    'that takes mail from more senders': [mail([DANA]), mail([DANA, 'example.org']), /from example.org now/],
    'that runs as another member': [triggered({ runAs: LEE }), triggered({ runAs: DANA }), /rights of dana@/],
    "that raises the agent's budget": [{ maxBudgetUsd: 1 }, { maxBudgetUsd: 5 }, /rises from 1 to 5/],
    "that removes a step's budget": [budget(1), budget(), /"a", `maxBudgetUsd` of 1 is removed/],
    'that raises a daily budget from its default': [
      form({ access: 'public' }),
      form({ access: 'public', limits: { dailyBudgetUsd: 50 } }),
      /`dailyBudgetUsd` rises from 10 to 50/,
    ],
  };
  test.each(Object.entries(cases))('%s', (_name, [before, after, message, projectPolicy]) => {
    expect(judge(before, after, projectPolicy)).toEqual({ refused: [], noted: [expect.stringMatching(message)] });
  });
});
