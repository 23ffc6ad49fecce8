import { expect, it, onTestFinished } from 'vitest';
import { startDestination } from '../support/destination.ts';
import { embeddedHost, intercept } from '../support/embedded.ts';
import { openStage } from '../support/stage.ts';

it("keeps the last step's outcome when the run's end cannot be stored with it", async () => {
  const erp = await startDestination();
  onTestFinished(() => erp.close());
  let refusals = 0;
  const refuseOnce = {
    write(real, writes) {
      const endsRun = writes.some(({ put }) => put?.body.includes('"kind":"close"'));
      return endsRun && refusals++ === 0 ? Promise.reject(new Error('throttled')) : real();
    },
  };
  const wrap = (platform) => ({ ...platform, table: intercept(platform.table, refuseOnce) });
  const stage = await openStage(embeddedHost({ wrap }), {
    config: { connections: { erp: { type: 'http', baseUrl: erp.url } } },
    agents: { reads: { nodes: { get: { type: 'http', credentialId: 'erp', url: '/balance' } } } },
  });
  onTestFinished(() => stage.close());
  expect((await stage.run('reads')).status).toBe('completed');
  expect([refusals, erp.received('/balance').length]).toEqual([2, 1]);
});
