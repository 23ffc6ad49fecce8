import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { chainOf, openBenchHost } from './host.ts';
import { report, timed } from './measure.ts';

const reply = () => ({ type: 'respond', text: '{{ item }}' });

/** In a process of its own, so that its peak memory is its own. */
async function measure(count) {
  const all = { type: 'forEach', items: '{{ previous }}', concurrency: 32, start: 's0', nodes: chainOf(3, reply) };
  const host = await openBenchHost({ each: { nodes: { all } } });
  const run = async (length) => {
    const output = await host.run('each', [...Array(length).keys()]);
    assert.equal(output.at(-1).replyText, String(length - 1));
  };
  await run(1000);
  const ms = await timed(() => run(count));
  await host.close();
  console.log(JSON.stringify({ ms, megabytes: process.resourceUsage().maxRSS / 1024 }));
}

const self = fileURLToPath(import.meta.url);
const inOwnProcess = (count) =>
  JSON.parse(execFileSync(process.execPath, [...process.execArgv, self, String(count)], { encoding: 'utf8' }));

export function loops() {
  for (const count of [1000, 10_000]) {
    const { ms, megabytes } = inOwnProcess(count);
    report(`For-each of ${count.toLocaleString('en')}, three steps, 32 at once`, ms, `ms, ${Math.round(megabytes)} MB`);
  }
}

if (process.argv[1] === self) await measure(Number(process.argv[2]));
