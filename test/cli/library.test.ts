import { expect, it } from 'vitest';
import { createClient, defineAgent, StepwellError, writeAgent } from '../../cli/library/index.ts';
import { echoFile, makeProject, OWNER, SETTINGS } from '../support/cli.ts';

const ID = 9_007_199_254_740_993_123n;

const review = defineAgent({
  name: 'review',
  trigger: { type: 'manual', next: 'ask' },
  nodes: {
    ask: {
      type: 'approval',
      approvers: [OWNER],
      exclude: [],
      description: 'Pay?',
      data: { id: ID },
      next: { approved: 'done', rejected: 'done', expired: 'done' },
    },
    done: { type: 'end' },
  },
});

async function all(items) {
  const found = [];
  for await (const item of items) found.push(item);
  return found;
}

it('drives runs, waits and agents, keeping every digit', async () => {
  const project = await makeProject({ 'stepwell.yaml': SETTINGS, ...echoFile() });
  await writeAgent(review, project.dir);
  const { url } = await project.dev();
  const { stdout: apiKey } = await project.run(['keys', 'create', '--member', OWNER]);
  const { runs, waits, agents } = createClient({ url, apiKey });
  const settled = async (run, busy = ['running']) =>
    busy.includes(run.status) ? settled(await runs.get(run.id, { waitSeconds: 5 }), busy) : run;

  const first = await settled(await runs.start('echo', { id: ID }, { idempotencyKey: 'once' }));
  expect([first.output, await runs.output(first.id)]).toEqual([{ id: ID }, { id: ID }]);
  expect((await runs.start('echo', { id: ID }, { idempotencyKey: 'once' })).id).toBe(first.id);
  expect(await all(runs.steps(first.id))).toEqual(first.steps);
  expect(await runs.step(first.id, 'first')).toMatchObject({ output: { id: ID } });

  const waiting = await settled(await runs.start('review'));
  expect(await all(runs.list({ limit: 1 }))).toHaveLength(2);
  const [wait] = await all(waits.list({ mine: true }));
  await waits.approve(wait.id, { dataHash: wait.dataHash });
  expect((await settled(waiting, ['running', 'waiting'])).output).toMatchObject({
    decision: 'approved',
    data: { id: ID },
  });

  expect(await agents.pause('echo')).toMatchObject({ paused: true });
  await expect(runs.start('echo')).rejects.toMatchObject({ code: 'paused' });
  await expect(runs.get('none')).rejects.toMatchObject({ name: 'StepwellError', code: 'not_found', status: 404 });
  await expect(all(createClient({ url, apiKey: 'wrong' }).agents.list())).rejects.toMatchObject({ status: 401 });
});

it('refuses a missing key, and a name that is a path', async () => {
  expect(() => createClient({ url: 'http://127.0.0.1:9', apiKey: undefined })).toThrow(StepwellError);
  const { dir } = await makeProject({});
  await expect(writeAgent({ ...review, name: '../review' }, dir)).rejects.toThrow('cannot be the name');
});
