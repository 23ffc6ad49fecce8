import {
  chmodSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Script } from 'node:vm';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { readCodeCache, writeCodeCache } from '../../cli/code-cache.ts';

const SOURCE = '6 * 7';
const scripts = () =>
  new Map<string, Script | Buffer>([['new.js', new Script(SOURCE)]]).set('old.js', Buffer.from('\n'));
let dir: string;
let file: string;

beforeEach(() => {
  dir = mkdtempSync(join(tmpdir(), 'stepwell-code-'));
  file = join(dir, 'code', 'run');
  writeCodeCache(file, 'one', scripts());
});
afterEach(() => {
  vi.restoreAllMocks();
  rmSync(dir, { recursive: true });
});

test('V8 takes the bytecode that was kept', () => {
  const code = readCodeCache(file, 'one');
  const script = new Script(SOURCE, { cachedData: code.get('new.js') });
  expect([script.cachedDataRejected, script.runInThisContext()]).toEqual([false, 42]);
  expect(code.get('old.js')).toEqual(Buffer.from('\n'));
  expect(readdirSync(join(dir, 'code'))).toEqual(['run']);
});

test.each([
  ['missing', () => rmSync(file)],
  ['cut short', () => truncateSync(file, statSync(file).size - 1)],
  ['damaged inside', () => writeFileSync(file, readFileSync(file).fill(0, statSync(file).size - 40))],
  ['not a cache', () => writeFileSync(file, 'text')],
  ['from another build', () => writeCodeCache(file, 'two', scripts())],
  ['writable by its group', () => chmodSync(file, 0o620)],
  ["another user's", () => vi.spyOn(process, 'geteuid').mockReturnValue(statSync(file).uid + 1)],
])('a file that is %s is not used', (_, spoil) => {
  spoil();
  expect(readCodeCache(file, 'one').size).toBe(0);
});

test('a place that cannot be written is no fault', () => {
  expect(() => writeCodeCache(join(file, 'below-a-file'), 'one', scripts())).not.toThrow();
});
