import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import Database from 'libsql';
import { expect, it, onTestFinished, vi } from 'vitest';
import { systemClock } from '../../../shared/platform/clock.ts';
import { FileBlobs } from '../../../shared/platform/local/blobs.ts';
import { LocalEvents } from '../../../shared/platform/local/events.ts';
import { FileKeys } from '../../../shared/platform/local/keys.ts';
import { tryLock } from '../../../shared/platform/local/lock.ts';
import { Rows } from '../../../shared/platform/local/rows.ts';
import { SqliteTable } from '../../../shared/platform/local/table.ts';
import { scratch } from './support.ts';

const put = (sk: string, body = '') => ({ put: { pk: 'p', sk, rev: 1, body } });

it('shares one commit among concurrent writes', async () => {
  const table = new SqliteTable(':memory:');
  const commits = vi.spyOn(Rows.prototype, 'transaction');
  onTestFinished(() => commits.mockRestore());
  const writes = [[put('a', 'x'.repeat(5000))], [put('b'), { ...put('a'), ifRev: 0 }], [put('c')]];
  expect(await Promise.all(writes.map((each) => table.write(each)))).toEqual([true, false, true]);
  expect(commits).toHaveBeenCalledOnce();
});

it('answers as a plain map does, however much it has forgotten', async () => {
  const key = fc.record({ pk: fc.constantFrom('p', 'q', 'r'), sk: fc.constantFrom('a', 'b', 'c') });
  const move = fc.tuple(fc.constantFrom('get', 'put', 'big', 'create', 'delete'), key);
  const agrees = fc.asyncProperty(fc.array(move, { maxLength: 60, size: 'max' }), async (moves) => {
    const table = new SqliteTable(':memory:');
    const revs = new Map();
    for (const [rev, [kind, at]] of moves.entries()) {
      const id = at.pk + at.sk;
      const item = { ...at, rev: rev + 1, body: kind === 'big' ? 'x'.repeat(390_000) : '' };
      if (kind === 'get') expect((await table.get(at))?.rev).toBe(revs.get(id));
      else if (kind === 'delete') await table.write([{ delete: at }]).then(() => revs.delete(id));
      else if (await table.write([{ put: item, ifRev: kind === 'create' ? 0 : undefined }])) {
        expect(kind === 'create' && revs.has(id)).toBe(false);
        revs.set(id, item.rev);
      } else expect(revs.has(id)).toBe(true);
    }
    table.close();
  });
  await fc.assert(agrees, { seed: 1, numRuns: 60 });
});

it('holds a condition against a writer that it has not heard of', async () => {
  const path = join(scratch(), 'table.db');
  const [one, other] = [new SqliteTable(path), new SqliteTable(path)];
  expect(await one.get(put('a').put)).toBeUndefined();
  await other.write([put('a', 'theirs')]);
  expect(await one.write([{ ...put('a', 'mine'), ifRev: 0 }])).toBe(false);
  expect((await one.get(put('a').put))?.body).toBe('theirs');
  for (const table of [one, other]) table.close();
});

it('rejects every write of a commit that fails, and then works again', async () => {
  const path = join(scratch(), 'table.db');
  const table = new SqliteTable(path);
  new Database(path).exec(
    "CREATE TRIGGER fault BEFORE INSERT ON items WHEN new.sk = 'b' BEGIN SELECT RAISE(ROLLBACK, 'disk full'); END",
  );
  const outcomes = await Promise.allSettled([table.write([put('a')]), table.write([put('b')])]);
  expect(outcomes.map(({ status }) => status)).toEqual(['rejected', 'rejected']);
  expect(await table.write([put('c')])).toBe(true);
  expect((await table.query({ pk: 'p' })).items).toEqual([put('c').put]);
  table.close();
  await expect(table.write([put('d')])).rejects.toThrow('closed');
});

it('refuses a newer format', () => {
  const path = join(scratch(), 'table.db');
  new Database(path).exec('PRAGMA user_version = 99');
  expect(() => new SqliteTable(path)).toThrow('Upgrade Stepwell');
});

it('frees the lock of a process that is killed', async () => {
  const dir = scratch();
  const script = `const { tryLock } = await import('./shared/platform/local/lock.ts');
    console.log(Boolean(tryLock(process.argv[1]))); process.stdin.resume();`;
  const child = spawn(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', script, dir]);
  onTestFinished(() => void child.kill('SIGKILL'));
  expect(String(await once(child.stdout, 'data'))).toContain('true');
  expect(tryLock(dir)).toBeUndefined();
  child.kill('SIGKILL');
  await once(child, 'exit');
  const lock = tryLock(dir);
  expect([Boolean(lock), tryLock(dir)]).toEqual([true, undefined]);
  lock?.release();
  expect(tryLock(dir)).toBeDefined();
});

it('creates one private key when several start together', async () => {
  const path = join(scratch(), 'new', 'key');
  const context = { organization: 'acme', purpose: 'secret', name: 'A' } as const;
  const sealed = await Promise.all([1, 2, 3, 4].map(() => new FileKeys(path).seal('text', context)));
  for (const value of sealed) expect(await new FileKeys(path).open(value, context)).toBe('text');
  expect(statSync(path).mode & 0o777).toBe(0o600);
});

it.each(['../a', 'a//b', ''])('refuses the blob key "%s"', async (key) => {
  await expect(new FileBlobs(join(scratch(), 'blobs')).put(key, Uint8Array.of(1))).rejects.toThrow('blob key');
});

it('tells every listener, and reports one that fails', async () => {
  const [events, heard] = [new LocalEvents(), vi.fn()];
  const unsubscribe = events.subscribe(() => Promise.reject(new Error('down')));
  events.subscribe(heard);
  await expect(events.publish({ type: 'a', detail: '{}' })).rejects.toThrow('down');
  unsubscribe();
  await events.publish({ type: 'a', detail: '{}' });
  expect(heard).toHaveBeenCalledTimes(2);
});

it('keeps a timer further off than setTimeout reaches', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const callback = vi.fn();
  systemClock.at(Date.now() + 2 ** 31 + 1, callback);
  vi.advanceTimersByTime(2 ** 31);
  expect(callback).not.toHaveBeenCalled();
  vi.advanceTimersByTime(1);
  expect(callback).toHaveBeenCalledOnce();
});
