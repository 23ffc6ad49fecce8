import { readFileSync, writeFileSync } from 'node:fs';
import { stringify } from 'csv';
import Decimal from 'decimal';

const keyOf = ({ reference, cents }) => `${cents} ${(reference ?? '').trim().toUpperCase()}`;

const rowOf = (side, { reference, cents, text }) => [side, reference, cents / 100, text];

/** Pairs each bank line with one ledger line of the same reference and amount. */
export function main({ lines: file, ledger }, ctx) {
  const open = new Map();
  for (const { id, reference, amount } of ledger) {
    const entry = { id, reference, cents: new Decimal(amount).times(100).toNumber() };
    const key = keyOf(entry);
    if (!open.has(key)) open.set(key, []);
    open.get(key).push(entry);
  }
  const lines = JSON.parse(readFileSync(file.path, 'utf8'));
  const bankOnly = lines.flatMap((line, at) => (open.get(keyOf(line))?.pop() ? [] : { ...line, line: at + 1 }));
  const ledgerOnly = [...open.values()].flat();
  const rows = [...bankOnly.map((line) => rowOf('Bank', line)), ...ledgerOnly.map((entry) => rowOf('Ledger', entry))];
  writeFileSync(`${ctx.outputDir}/unmatched.csv`, stringify([['Only in', 'Reference', 'Amount', 'Text'], ...rows]));
  return { matched: lines.length - bankOnly.length, left: rows.length, bankOnly, ledgerOnly };
}
