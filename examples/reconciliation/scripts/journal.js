function lastDayOf(period) {
  const [year, month] = period.split('-').map(Number);
  return new Date(Date.UTC(year, month, 0)).toISOString().slice(0, 10);
}

const posting = (id, cents, memo) => ({
  account: { id },
  [cents > 0 ? 'debit' : 'credit']: Math.abs(cents) / 100,
  memo,
});

/** The model chooses accounts. Each amount is the bank's, and is booked on both sides, so the journal balances. */
export function main({ period, books, bankOnly, entries }) {
  const open = new Map(bankOnly.map(({ line, cents }) => [line, cents]));
  const items = entries.flatMap(({ line, account, memo }) => {
    const cents = open.get(line);
    if (!open.delete(line)) throw new Error(`Line ${line} is not left to book. Retry the run from explain.`);
    return [posting(books.bank, cents, memo), posting(books.accounts[account], -cents, memo)];
  });
  return {
    subsidiary: { id: books.subsidiary },
    tranDate: lastDayOf(period),
    memo: `Bank reconciliation ${period}`,
    line: { items },
  };
}
