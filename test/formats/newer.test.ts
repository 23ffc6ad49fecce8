import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { SIGNALS } from '../../shared/compiler/position.ts';
import { handleTask } from '../../shared/worker/task.ts';
import { CURRENT } from './fixtures.ts';
import { databaseOf, inDatabase, itemsIn } from './host.ts';
import { openFixture } from './open-fixture.ts';
import { paymentsAt } from './runs.ts';

const NEWER = /newer.*format 99.*Upgrade Stepwell|format 99.*newer.*Upgrade Stepwell/s;

const raiseRecords = (dir, pk) =>
  inDatabase(dir, (db) =>
    db
      .prepare(`UPDATE items SET body = json_set(body, '$.format', 99) WHERE body LIKE '{"format":%' AND pk LIKE ?`)
      .run([pk]),
  );

async function expectFault(host, payload) {
  const handled = handleTask({ backend: host.backend, deadline: Infinity }, payload);
  await expect(handled).rejects.toMatchObject({ name: SIGNALS.fault });
  expect(host.logged.at(-1)).toMatchObject({ run: payload.position.run, error: expect.stringMatching(NEWER) });
}

describe('data from a newer version is refused, and stays as it is', () => {
  it('a database', async () => {
    const { dir, open } = await openFixture(CURRENT);
    inDatabase(dir, (db) => db.exec('PRAGMA user_version = 99; PRAGMA wal_checkpoint(TRUNCATE)'));
    const before = readFileSync(databaseOf(dir));
    await expect(open()).rejects.toThrow(NEWER);
    expect(readFileSync(databaseOf(dir)).equals(before)).toBe(true);
  });

  it('every record, when the project is loaded', async () => {
    const { dir, open } = await openFixture(CURRENT);
    raiseRecords(dir, '%');
    const before = itemsIn(dir);
    await expect((await open()).load()).rejects.toThrow(NEWER);
    expect(itemsIn(dir)).toEqual(before);
  });

  it("a run's records, by the API and by a worker", async () => {
    const { dir, open, runs, parked, erp } = await openFixture(CURRENT);
    raiseRecords(dir, `%${runs.approval}%`);
    const host = await open();
    const before = itemsIn(dir);
    await expect(host.admin('GET', `/v1/runs/${runs.approval}`)).rejects.toThrow(NEWER);
    await expect(host.admin('POST', `/v1/runs/${runs.approval}/cancel`, {})).rejects.toThrow(NEWER);
    await expectFault(host, parked.find(({ payload }) => payload.position.run === runs.approval).payload);
    expect([itemsIn(dir), paymentsAt(erp)]).toEqual([before, []]);
  });

  it('a release file', async () => {
    const { dir, open } = await openFixture(CURRENT);
    const folder = join(dir, 'releases', 'timer');
    writeFileSync(join(folder, '2.json'), '{ "format": 99, "unheardOf": true }');
    const before = itemsIn(dir);
    await expect((await open()).load()).rejects.toThrow(NEWER);
    expect([itemsIn(dir), readdirSync(folder)]).toEqual([before, ['1.json', '2.json']]);
  });

  it('a Task', async () => {
    const { dir, open, parked, erp } = await openFixture(CURRENT);
    const host = await open();
    const before = itemsIn(dir);
    for (const { payload } of parked) {
      const position = { ...payload.position, format: 99 };
      await expectFault(host, { ...payload, position });
      await expectFault(host, { token: 'a token', attempt: 0, position });
    }
    expect([itemsIn(dir), paymentsAt(erp)]).toEqual([before, []]);
  });
});
