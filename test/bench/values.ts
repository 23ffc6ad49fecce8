import assert from 'node:assert/strict';
import { chainOf, writeProject } from './host.ts';
import { report, sample } from './measure.ts';
import { withServed } from './served.ts';

// Each script changes the value, so that every step has a new one to store.
const script = 'export function main(rows) { rows[0].id += 1; return rows; }';
const AGENTS = {
  scripts: { nodes: chainOf(5, () => ({ type: 'code', script })) },
  transforms: { nodes: chainOf(5, () => ({ type: 'transform', output: '{{ previous | reverse }}' })) },
};

export const rowsOf = (megabytes) =>
  Array.from({ length: megabytes * 9500 }, (_, id) => ({ id, text: 'x'.repeat(80) }));

export const values = () =>
  withServed(writeProject(AGENTS), async ({ run }) => {
    for (const megabytes of [0.4, 4]) {
      const rows = rowsOf(megabytes);
      for (const [agent, firstId] of Object.entries({ scripts: 5, transforms: rows.length - 1 })) {
        const relay = async () => {
          const { output } = await run(agent, rows);
          assert.deepEqual([output.length, output[0].id], [rows.length, firstId]);
        };
        report(`${megabytes} MB through five ${agent}, over HTTP`, await sample(relay, { count: 3, warmUp: 1 }));
      }
    }
  });
