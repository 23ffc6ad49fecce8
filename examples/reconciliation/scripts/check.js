import { readFileSync } from 'node:fs';

const ADVICE = 'Check the statement and the month. If both are right, retry the run from parse.';

const money = (cents) => (cents / 100).toFixed(2);

/** A model wrote the parser, so nothing that it gave is used until it adds up. */
export function main({ period, balances, lines: file }) {
  const lines = JSON.parse(readFileSync(file.path, 'utf8'));
  const stray = lines.find(({ date, cents }) => !Number.isSafeInteger(cents) || !String(date).startsWith(`${period}-`));
  if (stray) throw new Error(`${JSON.stringify(stray)} is no transaction of ${period}. ${ADVICE}`);
  const reached = lines.reduce((sum, { cents }) => sum + cents, balances.openingCents);
  if (reached !== balances.closingCents) {
    throw new Error(
      `The lines lead to ${money(reached)}, but the statement closes at ${money(balances.closingCents)}. ${ADVICE}`,
    );
  }
  return { lines: lines.length };
}
