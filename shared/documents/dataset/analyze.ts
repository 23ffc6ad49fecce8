import type { FileContent } from '../../values/file.ts';
import type { JsonObject } from '../../values/json.ts';
import { formatOf } from '../format.ts';
import { unreadable } from '../limits.ts';
import { reading } from '../read.ts';
import { decodeText } from '../text.ts';
import { csvGrid } from './csv.ts';
import { type Grid, type Query, rowText } from './grid.ts';
import { runQuery } from './query.ts';
import { tableOf } from './table.ts';

const MAX_LISTED = 20;

async function gridOf(file: FileContent, query: Query): Promise<Grid> {
  const format = await formatOf(file);
  if (format === 'office') return (await import('./workbook.ts')).workbookGrid(file.bytes, query.sheet);
  if (format !== 'text') throw unreadable('is not a table. Send a CSV or xlsx file.');
  const type = query.encoding ? `text/csv; charset=${query.encoding}` : file.type;
  return csvGrid(decodeText({ ...file, type }, 'give its `encoding`, such as windows-1252'), query);
}

/** Answers a query about a CSV file or a workbook, or throws a `StepError` that says what is unclear. */
export async function analyzeDataset(file: FileContent, query: Query): Promise<JsonObject> {
  const grid = await reading(file, () => gridOf(file, query));
  const table = tableOf(grid, query);
  const skipped = table.skipped.sort((a, b) => a.row.line - b.row.line).slice(0, MAX_LISTED);
  return {
    ...grid.source,
    headerLine: table.headerLine,
    skippedRows: table.skipped.length,
    skipped: skipped.map(({ row, as }) => ({ line: row.line, as, text: rowText(row).slice(0, 100).toWellFormed() })),
    ...runQuery(table, query),
  };
}
