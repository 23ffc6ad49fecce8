import { expect, it } from 'vitest';
import { checkTestFile } from '../../shared/definition/test-case-check.ts';
import { instantOf } from '../../shared/values/instant.ts';

it('reads a date, and a time in UTC unless it names a zone', () => {
  expect(instantOf('2028-02-29')).toBe(Date.UTC(2028, 1, 29));
  expect(instantOf('2027-01-31T09:00')).toBe(Date.UTC(2027, 0, 31, 9));
  expect(instantOf('2027-01-31T23:00:00-05:00')).toBe(Date.UTC(2027, 1, 1, 4));
});

it.each(['2027-02-29', '2027-04-31T09:00:00Z', '2027-13-01', '31/01/2027', 'tomorrow'])(
  'finds no time in %s',
  (text) => {
    expect(instantOf(text)).toBeNaN();
  },
);

it('refuses a test case whose `now` is no time', async () => {
  const faultsWith = async (now) => {
    const text = `agent: pay\nnow: ${now}\nexpect: { status: completed }\n`;
    return (await checkTestFile({ file: 'tests/pay.yaml', text }, ['pay'])).faults;
  };
  expect(await faultsWith('2027-01-31T09:00:00Z')).toEqual([]);
  expect(await faultsWith('next Monday')).toMatchObject([{ line: 2, fix: expect.stringContaining('Expected a time') }]);
});
