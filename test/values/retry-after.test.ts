import { expect, it } from 'vitest';
import { judge } from '../../shared/tools/http-attempt.ts';
import { retryAfterMs } from '../../shared/values/retry-after.ts';

const NOW = Date.UTC(2027, 0, 2, 12);

it.each([
  ['0', 0],
  ['120', 120_000],
  ['2.0', 2000],
  ['1.5', 1500],
  ['Sat, 02 Jan 2027 12:00:30 GMT', 30_000],
  ['Sat, 02 Jan 2027 11:00:00 GMT', 0],
  ['-1', undefined],
  ['soon', undefined],
  ['', undefined],
  [undefined, undefined],
])('reads Retry-After: %s as %s ms', (header, ms) => {
  expect(retryAfterMs(header, NOW)).toBe(ms);
});

it('holds a throttled write back for seconds that have a fraction', () => {
  const response = { status: 429, headers: { 'retry-after': '1.5' }, body: null };
  expect(judge({ outcome: 'answered', response }, { write: true, summary: 'POST /bills' }, NOW)).toMatchObject({
    outcome: 'retry',
    retryAfterMs: 1500,
  });
});
