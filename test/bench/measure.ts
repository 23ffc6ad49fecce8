const quantile = (sorted, q) => sorted[Math.min(sorted.length - 1, Math.floor(sorted.length * q))];

export const median = (values) =>
  quantile(
    values.toSorted((a, b) => a - b),
    0.5,
  );

export function spread(times) {
  const sorted = times.toSorted((a, b) => a - b);
  return { median: quantile(sorted, 0.5), p95: quantile(sorted, 0.95) };
}

export async function timed(work) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** Milliseconds for each of `count` calls in turn, after `warmUp` that are not counted. */
export async function sample(work, { count = 30, warmUp = 3 } = {}) {
  for (let round = 0; round < warmUp; round++) await work();
  const times = [];
  for (let round = 0; round < count; round++) times.push(await timed(work));
  return spread(times);
}

export async function perSecond(work, { count, inFlight }) {
  let left = count;
  const lane = async () => {
    while (left-- > 0) await work();
  };
  return (1000 * count) / (await timed(() => Promise.all(Array.from({ length: inFlight }, lane))));
}

export const figure = (value) => (value >= 10 ? Math.round(value).toLocaleString('en') : value.toPrecision(2));

export const printRow = (cells) => console.log(`| ${cells.join(' | ')} |`);

export function printHead(cells) {
  console.log();
  printRow(cells);
  printRow(cells.map(() => '---'));
}

export function report(name, result, unit = 'ms') {
  const text =
    typeof result === 'number'
      ? `${figure(result)} ${unit}`
      : `${figure(result.median)} ms, p95 ${figure(result.p95)} ms`;
  printRow([name, text]);
}
