import { expect } from 'vitest';
import { saveConfig } from '../../shared/workspace/settings.ts';
import { reviewOf } from '../support/approvals.ts';
import { startDestination } from '../support/destination.ts';
import { embeddedHost } from '../support/embedded.ts';
import { DANA, eventually, KIM, LEE, openStage, VIC } from '../support/stage.ts';

export const HOLDERS = { viewer: VIC, operator: LEE, builder: KIM, owner: DANA };
/** A builder whom no wait names. */
export const ZOE = 'zoe@example.com';
export const SECRET_VALUE = 'a value that no log may hold';

const end = { type: 'end' };
const named = Object.values(HOLDERS);
const members = [...Object.entries(HOLDERS).map(([role, email]) => ({ email, role })), { email: ZOE, role: 'builder' }];

const agentsFor = (url) => ({
  asks: reviewOf({ approvers: named }),
  wonders: {
    nodes: { ask: { type: 'ask', to: named, question: 'Why?', next: { answered: 'end', expired: 'end' } }, end },
  },
  pays: { nodes: { pay: { type: 'http', method: 'POST', url: `${url}/pay` } } },
  notes: {
    writePolicy: { 'workspace.create_document': 'allow' },
    nodes: { save: { type: 'action', tool: 'workspace.create_document', args: { title: 'Notes', content: 'Text' } } },
  },
  fails: { nodes: { end: { ...end, fail: 'No.' } } },
  loops: { nodes: { all: { type: 'forEach', items: [1], start: 'end', nodes: { end } } } },
  idles: { nodes: { end } },
  delegates: { nodes: { child: { type: 'delegate', agent: 'asks' } } },
  other: { trigger: { type: 'form', fields: { note: { type: 'text' } } }, nodes: { end } },
});

/** Acme, with a way to make each kind of record, and beside it an organization that Acme's owner also owns. */
export async function openWorld() {
  const destination = await startDestination();
  destination.answer('/pay', 'drop');
  const crm = {
    type: 'salesforce',
    baseUrl: destination.url,
    clientId: 'id',
    clientSecret: { secret: 'CRM' },
    auth: 'oauth',
  };
  const stage = await openStage(embeddedHost(), {
    config: {
      members,
      network: { allow: ['127.0.0.1'] },
      connections: { crm },
    },
    agents: agentsFor(destination.url),
    secrets: { CRM: SECRET_VALUE },
  });
  await saveConfig(stage.host.backend, { organization: 'rival', members: [{ email: DANA, role: 'owner' }] });

  async function send(key, method, path, body) {
    const headers = { accept: 'application/json, text/event-stream', 'content-type': 'application/json' };
    if (key) headers.authorization = `Bearer ${key}`;
    const response = await stage.host.fetch(path, {
      method: method.toUpperCase(),
      headers,
      body: JSON.stringify(body),
    });
    const text = await response.text();
    return { status: response.status, type: response.headers.get('content-type'), text, json: () => JSON.parse(text) };
  }

  async function made(...request) {
    const { status, body } = await stage.admin(...request);
    expect(status, body.detail).toBeLessThan(300);
    return body;
  }

  const newKey = (settings) => made('POST', '/v1/keys', { member: DANA, ...settings });
  const run = async (agent, input = {}) =>
    stage.settled((await made('POST', `/v1/agents/${agent}/runs`, { input })).id);
  const [revoked, expired] = [await newKey(), await newKey({ expiresIn: '1ms' })];
  await made('DELETE', `/v1/keys/${revoked.id}`);
  await eventually(() => expect(Date.now()).toBeGreaterThan(Date.parse(expired.expiresAt)));
  const init = { method: 'POST', body: JSON.stringify({ member: DANA }) };
  const rival = await (await stage.host.app.request('/v1/keys', init, { caller: { organization: 'rival' } })).json();
  return {
    ...{ stage, send, made, newKey, run },
    keys: {
      revoked: revoked.key,
      expired: expired.key,
      rival: rival.key,
      other: (await newKey({ agent: 'other' })).key,
    },
    async close() {
      await stage.close();
      destination.close();
    },
  };
}
