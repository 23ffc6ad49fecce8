import { expect, onTestFinished, test } from 'vitest';
import { MeteredTable } from '../../cli/cost/metered-table.ts';
import { SqliteTable } from '../../shared/platform/local/table.ts';
import { itemBytes } from '../../shared/platform/local/table-limits.ts';

const key = (sk) => ({ pk: 'p', sk });

function put(sk, bytes, ifRev) {
  const item = { ...key(sk), rev: 1, body: '' };
  return { put: { ...item, body: 'x'.repeat(bytes - itemBytes(item)) }, ifRev };
}

function metered() {
  const real = new SqliteTable(':memory:');
  onTestFinished(() => real.close());
  const requests = [];
  const table = new MeteredTable(real, (request) => requests.push(request));
  return { table, unitsOf: (call) => call.then(() => requests.at(-1).units) };
}

test('a write is billed by the KB of the larger item, double in a transaction, and also when it fails', async () => {
  const { table, unitsOf } = metered();
  expect(await unitsOf(table.write([put('a', 1024)]))).toBe(1);
  expect(await unitsOf(table.write([put('a', 3073)]))).toBe(4);
  expect(await unitsOf(table.write([put('a', 100, 0)]))).toBe(4);
  expect(await unitsOf(table.write([put('a', 1025)]))).toBe(4);
  expect(await unitsOf(table.write([put('b', 100), { check: key('a'), ifRev: 1 }]))).toBe(6);
  expect(await unitsOf(table.write([{ delete: key('a') }]))).toBe(2);
  expect(await unitsOf(table.write([{ delete: key('a') }]))).toBe(1);
  expect(table.storedBytes).toBe(200);
});

test('a batch rounds up each item, a query their total, and a miss costs a unit', async () => {
  const { table, unitsOf } = metered();
  await table.write([put('a', 1536), put('b', 6656)]);
  expect(await unitsOf(table.get(key('b')))).toBe(2);
  expect(await unitsOf(table.getMany(['a', 'b', 'b', 'none'].map(key)))).toBe(4);
  expect(await unitsOf(table.query({ pk: 'p' }))).toBe(2);
  expect(await unitsOf(table.query({ pk: 'empty' }))).toBe(1);
});
