agent: reconciliation
as: accountant@example.com
input: { period: 2027-02 }
files: { statement: files/statement.csv }

replies:
  - &parser |
    import { readFileSync, writeFileSync } from 'node:fs';
    export function main({ statement }, ctx) {
      const rows = readFileSync(statement.path, 'utf8').trim().split(/\r?\n/).map((row) => row.split(';'));
      const centsOf = (row) => Number(row[3].replace(',', ''));
      const lines = rows.slice(1, -1).map((row) => (
        { date: row[0].split('.').reverse().join('-'), reference: row[1], text: row[2], cents: centsOf(row) }
      ));
      writeFileSync(`${ctx.outputDir}/lines.json`, JSON.stringify(lines));
      return { openingCents: centsOf(rows[0]), closingCents: centsOf(rows.at(-1)) };
    }
  - explanation: The account fee is not booked. Cheque 3 has not cleared.
    entries: [{ line: 3, account: fees, memo: Account fee }]

cases:
  - name: posts once, though the run fails afterwards and is retried
    tools:
      - &ledger
        node: ledger
        result:
          rows:
            - &paid { id: "1", reference: PAY-1, amount: "250.1" }
            - &rent { id: "2", reference: CHK-2, amount: "-900" }
            - &cheque { id: "3", reference: CHK-3, amount: "-40" }
      - { node: post, result: { id: "9001" } }
      - { node: tell, calls: [{ error: The mail was refused. }, { result: {} }] }
    events:
      - { approve: review, as: accountant@example.com, refused: may not decide }
      - { approve: review, as: controller@example.com }
      - expect: { status: failed, error: { node: tell } }
      - retry: true
    expect:
      output: { matched: 2, journalId: "9001" }
      prompts: { explain: [FEE-2, CHK-3] }
      writes:
        - node: post
          args:
            externalId: bank-101-2027-02
            fields:
              tranDate: "2027-02-28"
              line: { items: [{ account: { id: "101" }, credit: 12.5 }, { account: { id: "640" }, debit: 12.5 }] }
        - { node: tell }
        - { node: tell, args: { to: accountant@example.com, attachments: [{ name: unmatched.csv }] } }

  - name: does not let the controller approve their own submission
    as: controller@example.com
    tools: [*ledger]
    expect:
      error: { node: review }
      writes: []

  - name: posts nothing that is rejected
    tools: [*ledger, &tell { node: tell, result: {} }]
    events: [{ reject: review, comment: The bank is refunding that fee. }]
    expect:
      output: { journalId: null }
      writes: [{ node: tell, args: { text: { $contains: The bank is refunding that fee. } } }]

  - name: alerts the accountant when nobody decides
    tools: [*ledger]
    events: [{ advance: 6d }]
    expect:
      error: { node: expired }
      mail: [{ to: [accountant@example.com], subject: { $contains: A run failed } }]
      writes: []

  - name: asks nobody when everything matches
    replies: [*parser]
    tools:
      - { node: ledger, result: { rows: [*paid, *rent, &fee { id: "4", reference: fee-2, amount: "-12.5" }] } }
      - *tell
    expect:
      output: { matched: 3, journalId: null }

  - name: needs no journal for a difference of timing
    replies: [*parser, { explanation: Cheque 3 has not cleared., entries: [] }]
    tools: [{ node: ledger, result: { rows: [*paid, *rent, *fee, *cheque] } }, *tell]
    expect:
      writes: [{ node: tell, args: { text: { $contains: No journal is needed. } } }]

  - name: gives the reviewer no way to write
    replies:
      - *parser
      - calls: [{ tool: erp.upsert_record, args: { type: journalEntry, fields: {} } }]
      - $stop: refused
    tools: [*ledger]
    expect:
      error: { node: unexplained }
      writes: []

  - name: stops when the parsed lines miss the closing balance
    replies:
      - |
        export function main(inputs, ctx) {
          fs.writeFileSync(`${ctx.outputDir}/lines.json`, '[]');
          return { openingCents: 100000, closingCents: 33760 };
        }
    expect:
      error: { node: check, message: { $contains: closes at 337.60 } }

  - name: stops at the statement of another month
    input: { period: 2027-01 }
    replies: [*parser]
    expect:
      error: { node: check, message: { $contains: no transaction of 2027-01 } }

  - name: says how to write the month
    input: { period: February }
    replies: []
    expect:
      error: { node: noMonth }
