import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { loadProject } from '../../shared/releases/project.ts';
import { releaseAgent } from '../../shared/releases/release-files.ts';
import { readNextTick } from '../../shared/runs/next-tick.ts';
import { findRun } from '../../shared/runs/run.ts';
import { embeddedHost } from '../support/embedded.ts';
import { writeOrganization } from '../support/organizations.ts';
import { eventually, openStage } from '../support/stage.ts';

const GIL = 'gil@globex.example';
const next = { approved: 'end', rejected: 'end', expired: 'end' };
const YEARLY = {
  name: 'yearly',
  trigger: { type: 'schedule', cron: '0 0 1 1 *', timezone: 'UTC', next: 'ask' },
  nodes: { ask: { type: 'approval', approvers: [GIL], description: 'Go on?', next }, end: { type: 'end' } },
};

test('a guest that is taken off the list stops, loses nothing, and comes back as it was', async () => {
  const stage = await openStage(embeddedHost({ ticking: true }), {});
  onTestFinished(stage.close);
  const dir = join(stage.dir, 'globex');
  await writeOrganization(dir, 'globex');
  writeFileSync(join(dir, 'agents/yearly.json'), JSON.stringify(YEARLY));
  await releaseAgent(await loadProject(dir), 'yearly');
  const list = (...organizations) => stage.change({ config: { organizations } });
  await list('globex');
  const asHost = async (path, body = {}) => {
    const init = { method: 'POST', body: JSON.stringify(body) };
    return (await stage.host.app.request(path, init, { caller: { organization: 'globex' } })).json();
  };
  const headers = { authorization: `Bearer ${(await asHost('/v1/keys', { member: GIL })).key}` };
  await asHost('/v1/agents/inbox/pause');
  const { id } = await asHost('/v1/agents/yearly/runs', { input: {} });
  const link = await stage.linkOf('Go on?', GIL);
  const state = async () => ({
    key: (await stage.host.fetch(`/v1/runs/${id}`, { headers })).status,
    hook: (await stage.host.fetch('/hooks/globex/hello', { method: 'POST', body: '{}' })).status,
    ticks: (await readNextTick(stage.host.backend, { organization: 'globex', agent: 'yearly' })).value !== null,
  });
  const [served, stopped] = [
    { key: 200, hook: 202, ticks: true },
    { key: 403, hook: 503, ticks: false },
  ];
  expect(await state()).toEqual(served);
  await list();
  expect(await state()).toEqual(stopped);
  await list('globex');
  expect(await state()).toEqual(served);
  expect((await (await stage.host.fetch('/v1/agents/inbox', { headers })).json()).paused).toBe(true);

  await list();
  await stage.host.restart();
  expect(await state()).toEqual(stopped);
  await stage.post(link, { decision: 'approve' });
  const status = async () => (await findRun(stage.host.backend, { organization: 'globex', id })).value.status;
  await eventually(async () => expect(await status()).toBe('completed'));
});
