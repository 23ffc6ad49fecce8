import assert from 'node:assert/strict';
import { chainOf, writeProject } from './host.ts';
import { report, sample, timed } from './measure.ts';
import { count, stepwell, withServed } from './served.ts';

export const STEPS_AN_ITEM = 3;

const loop = (node, more) => ({
  ...{ type: 'forEach', items: '{{ trigger.input }}', concurrency: 32, start: 's0' },
  ...{ nodes: chainOf(STEPS_AN_ITEM, () => node), ...more },
});
const say = { type: 'respond', text: 'Item {{ index }}' };
export const AGENTS = {
  long: { nodes: { all: loop(say, { next: 'last' }), last: { type: 'end', fail: 'Stopped at the end.' } } },
  early: { nodes: { all: loop({ type: 'transform', output: '{{ item.absent }}' }, { concurrency: 1 }) } },
  sleeping: { nodes: { all: loop(say, { next: 'rest' }), rest: { type: 'wait', for: '2d' } } },
};

async function ofLength({ dir, run, get, post, pages, settled }, steps) {
  const items = [...Array(steps / STEPS_AN_ITEM).keys()];
  const named = (what) => `A run of ${count(steps)} steps: ${what}`;
  const firstPage = ({ id }, least) =>
    sample(async () => assert.ok((await get(`/v1/runs/${id}`)).steps.length >= least), { count: 15 });
  const once = async (what, work) => report(named(what), await timed(work));
  const inLoop = (list) => assert.equal(new Set(list.map(({ path }) => path)).size, steps + 2);
  const long = await run('long', items, 'failed');
  const path = `/v1/runs/${long.id}`;
  report(named('its first page'), await firstPage(long, Math.min(steps, 150)));
  await once('every page', async () => inLoop((await pages(path, 'stepsCursor')).flatMap((page) => page.steps)));
  await once('`stepwell runs show`', () => inLoop(JSON.parse(stepwell(dir, 'runs', 'show', long.id, '--json')).steps));
  await once('`stepwell runs export`', () => inLoop(JSON.parse(stepwell(dir, 'runs', 'export', long.id)).steps));
  await once('a retry of its last step', async () =>
    assert.equal((await settled(await post(`${path}/retry`, {}), 'failed')).retries.length, 1),
  );
  report(
    named('its first page, if it failed at the first item'),
    await firstPage(await run('early', items, 'failed'), 2),
  );
  report(named('its first page, while it sleeps'), await firstPage(await run('sleeping', items, 'waiting'), 30));
}

export const longRuns = () =>
  withServed(writeProject(AGENTS), async (served) => {
    for (const steps of [30, 3000, 30_000]) await ofLength(served, steps);
  });
