import { DANA } from '../support/stage.ts';
import { ZOE } from './access-world.ts';

// What each route should allow, written apart from the routes so that a mistake in one does not hide in the other.
// `least` is the lowest role that may use it. `limited` is what a key that is limited to an agent gets: `own` for its
// agent's records alone, `filtered` for an answer without the others', and 403 if left out. `request` makes records on
// which the route succeeds, with `status` where a key never does.

const onAgent = (least, body) => ({
  least,
  limited: 'own',
  request: () => ({ agent: 'idles', params: { agent: 'idles' }, body }),
});

const onRun = (least, agent, params) => ({
  least,
  limited: 'own',
  request: async ({ run }) => ({ agent, params: { id: (await run(agent)).id, ...params } }),
});

const onWait = (least, agent, body) => ({
  least,
  limited: 'own',
  request: async ({ run }) => ({ agent, params: { id: (await run(agent)).waits[0].id }, body }),
});

const filtered = (least, request = {}) => ({ least, limited: 'filtered', request: () => request });
const plain = (least, request = {}) => ({ least, request: () => request });

/** Only `stepwell dev` has files to serve, and test/cli/drafts.slow.test.ts tries these there. */
const onDraft = (rest) => ({ ...plain('builder', { params: { agent: 'idles' }, ...rest }), status: 404 });

const onKnowledge = (least, rest) => ({
  least,
  async request({ made }) {
    await made('PUT', '/v1/knowledge/handbook/documents/refunds.txt', 'Refunds take a week.');
    return { params: { base: 'handbook', name: 'refunds.txt' }, ...rest };
  },
});

async function runWithFile({ made, run }) {
  const file = await made('POST', '/v1/files?name=bill.txt', 'A bill');
  return { agent: 'idles', params: { id: (await run('idles', { file })).id, file: file.id } };
}

async function document({ made, run }) {
  await run('notes');
  return { params: { id: (await made('GET', '/v1/documents')).items[0].id } };
}

export const RULES = {
  'get /v1/agents': filtered('viewer'),
  'get /v1/agents/{agent}': onAgent('viewer'),
  'get /v1/agents/{agent}/statistics': onAgent('viewer'),
  'get /v1/agents/{agent}/trigger': onAgent('viewer'),
  'get /v1/agents/{agent}/releases/{version}': {
    ...onAgent('viewer'),
    request: () => ({ agent: 'idles', params: { agent: 'idles', version: '1' } }),
  },
  'post /v1/agents/{agent}/promote': onAgent('builder', { version: 1 }),
  'post /v1/agents/{agent}/rollback': onAgent('builder', { version: 1 }),
  'post /v1/agents/{agent}/pause': {
    ...onAgent('builder'),
    undo: ({ made }) => made('POST', '/v1/agents/idles/resume'),
  },
  'post /v1/agents/{agent}/resume': onAgent('builder'),
  'post /v1/agents/{agent}/runs': onAgent('operator', { input: {} }),
  'post /v1/agents/{agent}/mail': { ...plain('operator', { params: { agent: 'idles' } }), status: 400 },
  'get /v1/runs': filtered('viewer'),
  'get /v1/runs/{id}': onRun('viewer', 'idles'),
  'get /v1/runs/{id}/output': onRun('viewer', 'idles'),
  'get /v1/runs/{id}/export': onRun('viewer', 'idles'),
  'get /v1/runs/{id}/steps/{path}': onRun('viewer', 'notes', { path: 'save' }),
  'get /v1/runs/{id}/steps/{path}/transcript': onRun('viewer', 'notes', { path: 'save' }),
  'get /v1/runs/{id}/steps/{path}/output': onRun('viewer', 'notes', { path: 'save' }),
  'get /v1/runs/{id}/steps/{path}/input': onRun('viewer', 'notes', { path: 'save' }),
  'get /v1/runs/{id}/steps/{path}/items': onRun('viewer', 'loops', { path: 'all' }),
  'get /v1/runs/{id}/outline': onRun('viewer', 'idles'),
  'get /v1/runs/{id}/definition': onRun('viewer', 'idles'),
  'get /v1/runs/{id}/trigger': onRun('viewer', 'idles'),
  'get /v1/runs/{id}/children': onRun('viewer', 'delegates'),
  'get /v1/agents/{agent}/input': onAgent('viewer'),
  'post /v1/runs/{id}/retry': onRun('operator', 'fails'),
  'post /v1/runs/{id}/cancel': onRun('operator', 'asks'),
  'get /v1/runs/{id}/files': { least: 'viewer', limited: 'own', request: runWithFile },
  'get /v1/runs/{id}/files/{file}': { least: 'viewer', limited: 'own', request: runWithFile },
  'post /v1/files': filtered('operator', { query: '?name=bill.txt', body: 'A bill' }),
  'post /v1/uploads': filtered('operator', { body: { name: 'bill.txt', size: 6 } }),
  'get /v1/waits': filtered('viewer'),
  'get /v1/waits/{id}': onWait('viewer', 'asks'),
  'get /v1/waits/{id}/progress': onWait('viewer', 'asks'),
  'post /v1/waits/{id}/approve': { ...onWait('viewer', 'asks'), namedOnly: true },
  'post /v1/waits/{id}/reject': { ...onWait('viewer', 'asks'), namedOnly: true },
  'post /v1/waits/{id}/reassign': { ...onWait('viewer', 'asks', { to: ZOE }), namedOnly: true },
  'post /v1/waits/{id}/answer': { ...onWait('viewer', 'wonders', { answer: 'Because.' }), namedOnly: true },
  'post /v1/waits/{id}/resolve': onWait('operator', 'pays', { decision: 'fail' }),
  'get /v1/deliveries': plain('viewer'),
  'post /v1/events': plain('operator', { body: { source: 'shop', 'detail-type': 'Sold', detail: {} } }),
  'get /v1/documents': plain('viewer'),
  'get /v1/documents/{id}': { least: 'viewer', request: document },
  'get /v1/tasks': plain('viewer'),
  'get /v1/projects': plain('viewer'),
  'get /v1/knowledge': plain('viewer'),
  'get /v1/knowledge/{base}/documents': onKnowledge('viewer'),
  'get /v1/knowledge/{base}/search': onKnowledge('viewer', { query: '?query=refunds' }),
  'put /v1/knowledge/{base}/documents/{name}': {
    ...plain('builder', { params: { base: 'drafts', name: 'terms.txt' }, body: 'Terms' }),
    creates: true,
  },
  'delete /v1/knowledge/{base}/documents/{name}': onKnowledge('builder'),
  'get /v1/me': filtered('viewer'),
  'delete /v1/session': { ...plain('viewer'), status: 400 },
  'get /v1/members': plain('viewer'),
  'get /v1/keys': plain('owner'),
  'post /v1/keys': plain('owner', { body: { member: DANA } }),
  'delete /v1/keys/{id}': { least: 'owner', request: async ({ newKey }) => ({ params: { id: (await newKey()).id } }) },
  'get /v1/audit': plain('owner'),
  'get /v1/secrets': plain('owner'),
  'put /v1/secrets/{name}': { ...plain('owner', { params: { name: 'TOKEN' }, body: { value: 'x' } }), creates: true },
  'get /v1/connections': plain('viewer'),
  'post /v1/connections/{name}/authorizations': plain('owner', { params: { name: 'crm' } }),
  'delete /v1/connections/{name}/tokens': plain('owner', { params: { name: 'crm' } }),
  'post /v1/drafts-proposals': { ...plain('builder', { body: { request: 'Greet people' } }), status: 404 },
  'get /v1/drafts': { ...plain('builder'), status: 404 },
  'get /v1/drafts-context': { ...plain('builder'), status: 404 },
  'get /v1/drafts/{agent}': onDraft(),
  'put /v1/drafts/{agent}': onDraft({ body: { text: '', revision: null } }),
  'post /v1/drafts/{agent}/check': onDraft({ body: { text: '' } }),
  'post /v1/drafts/{agent}/release': onDraft({ body: { revision: 'a' } }),
  'get /v1/drafts/{agent}/script': onDraft({ query: '?file=a.js' }),
  'put /v1/drafts/{agent}/script': onDraft({ query: '?file=a.js', body: { text: '', revision: null } }),
  'get /v1/tools': plain('viewer'),
  'post /mcp': filtered('viewer', { body: { jsonrpc: '2.0', id: 1, method: 'tools/list' } }),
  'get /mcp': { ...filtered('viewer'), status: 405 },
};
