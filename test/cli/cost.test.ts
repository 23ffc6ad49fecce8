import { expect, test } from 'vitest';
import { agentFile, makeProject, PAY, SETTINGS } from '../support/cli.ts';

const CONNECTIONS = `connections:
  erp: { type: http, baseUrl: "http://127.0.0.1:1" }
  model: { type: scripted, replies: [x], price: { input: 1000, output: 0 } }
defaultModel: { credentialId: model }
`;
const files = {
  'stepwell.yaml': SETTINGS + CONNECTIONS,
  ...agentFile('pay', {
    first: { type: 'code', script: 'export const main = () => 1;', next: 'note' },
    note: { type: 'think', prompt: 'Sum it up.', next: 'review' },
    review: {
      ...{ type: 'approval', approvers: ['finance@example.com'], description: 'Pay?' },
      next: { approved: 'send', rejected: 'held', expired: 'held' },
    },
    send: PAY,
    held: { type: 'end' },
  }),
};
const approved = {
  name: 'approved',
  tools: [{ node: 'send', result: {} }],
  events: [{ approve: 'review' }],
  expect: { status: 'completed' },
};
const withCases = (...cases) =>
  makeProject({ ...files, 'tests/pay.yaml': JSON.stringify({ agent: 'pay', replies: ['Fine.'], cases }) });
const quantities = ({ charges }) =>
  Object.fromEntries(Object.entries(charges).map(([name, { quantity }]) => [name, quantity]));

test('prices a thousand runs of each case, with models apart, and counts nothing that only a test does', async () => {
  const look = { expect: { waits: ['review'], runs: 1, outputs: { first: 1 } } };
  const watched = { ...approved, name: 'watched', events: [look, look, ...approved.events] };
  const large = { ...approved, name: 'large', input: { text: 'x'.repeat(50_000) } };
  const late = { ...approved, name: 'late', events: [{ advance: '10h' }, ...approved.events] };
  const { code, value } = await (await withCases(approved, watched, large, late)).json(['cost', 'pay']);
  expect([code, value.runs]).toEqual([0, 1000]);
  const [plain, ...others] = value.cases.map(quantities);
  // The one listing is that of the run's deletion.
  expect(plain).toMatchObject({ sandboxInvocations: 1, httpRequests: 2, mails: 1, events: 2, s3Writes: 1, s3Reads: 0 });
  expect(others[0]).toEqual(plain);
  expect(others[1].s3Writes).toBeGreaterThan(1);
  expect(others[2].writeUnits).toBeGreaterThan(plain.writeUnits + 10);
  const [{ charges, awsUsd, models }] = value.cases;
  expect(charges.transitions.usd).toBeCloseTo(plain.transitions * 0.025);
  expect(awsUsd).toBeCloseTo(
    Object.values(charges).reduce((sum, { usd }) => sum + usd, 0),
    6,
  );
  expect(models).toMatchObject({ calls: 1, usd: models.inputTokens });
});

test('takes one case, says which leaves its run open, and does not price one that fails', async () => {
  const project = await withCases(
    { name: 'waits', expect: { waits: ['review'] } },
    { name: 'wrong', expect: { status: 'completed' } },
  );
  const waits = await project.run(['cost', 'pay', '--grep', 'waits']);
  expect(waits).toMatchObject({ code: 0, stdout: expect.stringMatching(/AWS in all +\$0\.\d+.*leaves a run open/s) });
  const wrong = await project.run(['cost', 'pay', '--grep', 'wrong']);
  expect(wrong).toMatchObject({ code: 1, stdout: expect.stringContaining('not priced') });
  expect(wrong.stdout).not.toContain('AWS in all');
});

test('says what to do with no case, or no such agent', async () => {
  const project = await makeProject(files);
  expect(await project.run(['cost', 'pay'])).toMatchObject({ code: 2, stderr: expect.stringContaining('--as-test') });
  expect(await project.run(['cost', 'pai'])).toMatchObject({ code: 2, stderr: expect.stringContaining('"pay"') });
});
