import { expect, test, vi } from 'vitest';
import { Client } from '../../cli/clients/client.ts';
import { followRun } from '../../cli/follow-run.ts';
import { jsonResponse } from '../../shared/api/responses.ts';

vi.mock('node:timers/promises', () => ({ setTimeout: async () => {} }));

const run = (status) => ({ id: 'run', status, waits: [], steps: [], stepsCursor: null });

function follow(refusals) {
  const send = vi.fn(async () => {
    const status = refusals.shift();
    return status ? new Response('', { status }) : jsonResponse(run('completed'));
  });
  return { send, followed: followRun(new Client({ send }), run('running')) };
}

test('a run is followed past polls that are throttled or meet an outage', async () => {
  expect(await follow([429, 503, 429]).followed).toMatchObject({ status: 'completed' });
});

test.each([
  [429, 6],
  [403, 1],
])('polls that keep getting %i end after %i', async (status, polls) => {
  const { send, followed } = follow(Array(20).fill(status));
  await expect(followed).rejects.toMatchObject({ status });
  expect(send).toHaveBeenCalledTimes(polls);
});
