import assert from 'node:assert/strict';
import { storeRuns } from './copies.ts';
import { writeProject } from './host.ts';
import { report, sample } from './measure.ts';
import { count, createKey, stepwell, whileServed } from './served.ts';

const ending = (settings) => ({ nodes: { end: { type: 'end', ...settings } } });
const AGENTS = { usual: ending(), rare: ending(), failing: ending({ fail: 'No.' }) };
const RARE = 5;

async function among(total) {
  const { dir, remove } = writeProject(AGENTS);
  const key = createKey(dir);
  await storeRuns(dir, { total, agentAt: (index) => ['failing', 'rare'][index % (total / RARE)] ?? 'usual' });
  const named = (what) => `Among ${count(total)} runs: ${what}`;
  await whileServed(dir, key, async ({ get, pages }) => {
    const page = (query) => async () => assert.equal((await get(`/v1/runs${query}`)).items.length, 50);
    const all = (query, expected) => async () =>
      assert.equal((await pages(`/v1/runs${query}`)).flatMap(({ items }) => items).length, expected);
    const { items } = await get('/v1/runs?limit=20');
    const [failed] = (await get('/v1/runs?agent=failing')).items;
    report(named('the newest 50'), await sample(page(''), { warmUp: 30 }));
    report(named('50 that completed'), await sample(page('?status=completed')));
    report(named('the 20 since an instant'), await sample(all(`?since=${items.at(-1).createdAt}`, 20)));
    report(named(`the ${RARE} of one agent`), await sample(all('?agent=rare', RARE)));
    const few = { count: 3, warmUp: 0 };
    report(named(`the ${RARE} that failed`), await sample(all('?status=failed', RARE), few));
    report(named(`the ${RARE} with one error`), await sample(all(`?error=${failed.error.code}`, RARE), few));
    report(named('finding that none waits'), await sample(all('?status=waiting', 0), { count: 1, warmUp: 0 }));
  });
  const list = () => assert.equal(JSON.parse(stepwell(dir, 'runs', 'list', '--json')).items.length, 50);
  report(named('`stepwell runs list`'), await sample(list, { count: 3, warmUp: 0 }));
  remove();
}

export async function listing() {
  for (const total of [10_000, 100_000]) await among(total);
}
