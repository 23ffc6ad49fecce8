import assert from 'node:assert/strict';
import { sampleDocx, samplePdf, sampleXlsx } from '../support/documents.ts';
import { writeProject } from './host.ts';
import { report, sample } from './measure.ts';
import { count, withServed } from './served.ts';

const file = '{{ trigger.input }}';
const using = (tool, args) => ({ nodes: { use: { type: 'action', tool: `workspace.${tool}`, args } } });
const AGENTS = {
  read: using('load_file', { file }),
  total: using('analyze_dataset', { file, totals: [{ of: 'sum', column: 'cents', as: 'sum' }] }),
};

const ROUNDS = { count: 3, warmUp: 1 };
const LINES_A_PAGE = 40;
const listOf = (length, make) => Array.from({ length }, (_, at) => make(at));
const sentence = (at) => `Clause ${at}: the buyer pays each invoice within thirty days of its date.`;
const clauses = (lines, first) => listOf(lines, (at) => sentence(first + at));
const table = (rows) => [
  ['invoice', 'vendor', 'due', 'cents'],
  ...listOf(rows, (at) => [`INV-${at}`, `Vendor ${at % 97}`, `2027-01-${10 + (at % 19)}`, at]),
];

const totalled = {
  agent: 'total',
  unit: 'rows',
  check: ({ rows }, size) => assert.equal(Number(rows[0].sum), (size * (size - 1)) / 2),
};
const read = {
  ...{ agent: 'read', unit: 'pages' },
  check: ({ text, remaining }, size) => assert.ok(text.length + remaining > size * LINES_A_PAGE * sentence(0).length),
};
const FORMATS = {
  csv: { ...totalled, usual: 10_000, make: (rows) => table(rows).join('\r\n') },
  xlsx: { ...totalled, usual: 5000, make: (rows) => sampleXlsx({ Bills: table(rows) }) },
  pdf: {
    ...read,
    usual: 20,
    make: (pages, round) => samplePdf(listOf(pages, () => clauses(LINES_A_PAGE, round).join('\n'))),
  },
  docx: { ...read, usual: 20, make: (pages, round) => sampleDocx(clauses(pages * LINES_A_PAGE, round)) },
};

export const documents = () =>
  withServed(writeProject(AGENTS), async ({ send, run }) => {
    for (const [format, { agent, unit, usual, make, check }] of Object.entries(FORMATS)) {
      for (const size of [usual, usual * 10]) {
        // No two are alike, since the text of a recent file is remembered.
        const bodies = listOf(ROUNDS.count + ROUNDS.warmUp, (round) => make(size, round));
        const use = async () => {
          const uploaded = await (
            await send(`/v1/files?name=sample.${format}`, { method: 'POST', body: bodies.pop() })
          ).json();
          check((await run(agent, uploaded)).output, size);
        };
        const name = `${format.toUpperCase()} of ${count(size)} ${unit}: upload and ${agent}`;
        report(name, await sample(use, ROUNDS));
      }
    }
  });
