import { expect, it, onTestFinished, vi } from 'vitest';
import { startSweeping } from '../../cli/sweeper.ts';
import { SqliteTable } from '../../shared/platform/local/table.ts';
import { VirtualClock } from '../../shared/platform/local/virtual-clock.ts';
import { DUE_PARTITIONS, due, owe } from '../../shared/runs/due.ts';
import { readAll } from '../../shared/workspace/records.ts';

async function withBacklog(length) {
  const [table, clock] = [new SqliteTable(':memory:'), new VirtualClock()];
  onTestFinished(() => table.close());
  const watch = (_, at) => owe(due({ kind: 'watch', organization: 'acme', run: `run_${at}` }, clock.now() - 1));
  await Promise.all(Array.from({ length }, watch).map((write) => table.write([write])));
  const left = async () => (await Promise.all(DUE_PARTITIONS.map((pk) => readAll(table, { pk })))).flat().length;
  return { left, stop: await startSweeping({ table, clock, log: console }, () => {}) };
}

it('does a short backlog before the host serves', async () => {
  const { left, stop } = await withBacklog(100);
  expect(await left()).toBe(0);
  await stop();
});

it('neither starts nor stops more slowly for a long backlog', async () => {
  const { left, stop } = await withBacklog(2000);
  await stop();
  expect(await left()).toBeGreaterThan(1600);
});

it('catches up on a long backlog without waiting for the next sweep', async () => {
  const { left, stop } = await withBacklog(1000);
  await vi.waitFor(async () => expect(await left()).toBe(0), { timeout: 30_000 });
  await stop();
});
