import { expect, it } from 'vitest';
import { place } from '../../console/graph/place.ts';

function placed(targetsOf) {
  const pieces = Object.entries(targetsOf).map(([key, targets]) => ({ key, targets, width: 200, height: 50 }));
  return Object.fromEntries(place(pieces, {}));
}

it('lays branches out in the order of their exits, whatever their order in the file', () => {
  const { a, b, c } = placed({ sort: ['a', 'b', 'c'], c: ['end'], a: ['end'], b: ['end'], end: [] });
  expect(a.x).toBeLessThan(b.x);
  expect(b.x).toBeLessThan(c.x);
});

it('joins two branches below an end that lies between them', () => {
  const { limit, summary, held, pay } = placed({
    limit: ['summary', 'pay'],
    summary: ['review'],
    review: ['pay', 'held', 'held'],
    pay: ['paid'],
    paid: [],
    held: [],
  });
  expect(summary.x).toBeLessThan(limit.x);
  expect(pay.y).toBeGreaterThan(held.y);
});

it('lays out a draft that leads back to itself', () => {
  const { a, b } = placed({ a: ['b'], b: ['a', 'b', 'end'], end: [] });
  expect(a.y).toBeLessThan(b.y);
});
