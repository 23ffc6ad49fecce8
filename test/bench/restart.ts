import assert from 'node:assert/strict';
import { storeRuns } from './copies.ts';
import { writeProject } from './host.ts';
import { report, sample } from './measure.ts';
import { count, createKey, OWNER, whileServed } from './served.ts';

const next = { approved: 'paid', rejected: 'unpaid', expired: 'unpaid' };
export const APPROVAL = {
  nodes: {
    review: {
      type: 'approval',
      approvers: [OWNER],
      exclude: [],
      description: 'Pay?',
      data: '{{ trigger.input }}',
      next,
    },
    paid: { type: 'end', output: 'paid' },
    unpaid: { type: 'end', output: 'unpaid' },
  },
};

/** After so long, every open run is due to be looked at. */
const WEEKEND_MS = 2 * 86_400_000;

async function among(total) {
  const { dir, remove } = writeProject({ pay: APPROVAL });
  const key = createKey(dir);
  await storeRuns(dir, { total, agentAt: () => 'pay', agoMs: WEEKEND_MS });
  // The host answers while it catches up, so all of these are timed beside that work.
  const named = (what) => `With ${count(total)} waiting runs: ${what}`;
  await whileServed(dir, key, async ({ began, megabytes, get, post, awaitRun }) => {
    const page = (query) => async () => assert.equal((await get(`/v1/waits${query}`)).items.length, 50);
    await page('')();
    const ms = performance.now() - began;
    report(named('`stepwell dev` after two days off, to its first answer'), ms, `ms, ${Math.round(megabytes())} MB`);
    report(named('listing 50 waits'), await sample(page('')));
    report(named("listing 50 of one person's"), await sample(page('?mine=true')));
    const { items } = await get('/v1/waits');
    const approve = async () => {
      const { id, runId } = items.pop();
      await post(`/v1/waits/${id}/approve`, {});
      assert.equal((await awaitRun(runId)).output, 'paid');
    };
    report(named('approving one, to the end of its run'), await sample(approve));
  });
  remove();
}

export async function restart() {
  for (const total of [5000, 50_000]) await among(total);
}
