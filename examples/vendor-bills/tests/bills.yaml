agent: bills
input:
  from: billing@example.com
  subject: Invoice INV-1042
  skipped: []
files: { attachments: [files/invoice.txt] }
replies:
  - &invoice
    vendor: Paper Ltd
    number: INV-1042
    order: PO-881
    currency: USD
    lines: [{ description: Copy paper, amount: 6000.10 }, { description: Delivery, amount: 380.20 }]
    total: 6380.30
    iban: GB82 WEST 1234 5698 7654 32
tools:
  - &order
    node: order
    result:
      count: 1
      rows:
        - {
            vendor_id: "7",
            vendor: Paper Ltd,
            iban: GB82WEST12345698765432,
            account: "58",
            currency_id: "1",
            currency: USD,
            total: "6380.3",
          }
  - &none { node: earlier, result: { count: 0, rows: [] } }
  - &slack { tool: slack.post_message, result: { channel: C0FINANCE, ts: "1.1" } }

cases:
  - name: the same invoice mailed twice, with one lost answer, makes one bill that names its approvers
    replies: [*invoice, *invoice]
    tools:
      - *order
      - *slack
      - node: earlier
        calls: [{ result: { count: 0, rows: [] } }, { result: { count: 1, rows: [{ id: "501", tranid: inv 1042 }] } }]
      - { node: enter, calls: [{ lost: true }, { result: { id: "501" } }] }
    events:
      - { approve: two_approvers, as: payables@example.com, edits: { ledgerCode: "64" } }
      - expect: { waits: [two_approvers], writes: [] }
      - { approve: two_approvers, as: controller@example.com }
      - expect: { output: [{ outcome: entered, bill: "501" }] }
      - start: {}
    expect:
      runs: 2
      output: [{ outcome: duplicate, bill: "501" }]
      writes:
        # Both attempts have one external id, so NetSuite keeps one record.
        - &bill
          node: enter
          args:
            externalId: bill-7-INV1042
            fields:
              memo: Approved by payables@example.com and controller@example.com
              expense: { items: [{ account: { id: "64" }, amount: 6380.30 }] }
        - *bill
        - { node: announce, args: { text: { $contains: as bill 501 } } }

  - name: two copies that wait at once make one bill
    files: { attachments: [files/invoice.txt, files/invoice.txt] }
    replies: [*invoice, *invoice]
    tools: [*order, *none, *slack, &enter { node: enter, result: { id: "501" } }]
    events:
      - approve: bills[0].two_approvers
      - approve: bills[0].two_approvers
      - approve: bills[1].two_approvers
      - approve: bills[1].two_approvers
    expect:
      output: [{ bill: "501" }, { bill: "501" }]
      writes: [{ node: enter }, { node: announce }]

  - name: one approver is enough for 5,000
    replies:
      - {
          vendor: Paper Ltd,
          number: INV-1043,
          order: PO-882,
          currency: USD,
          lines: [{ description: Toner, amount: 5000 }],
          total: 5000,
          iban: null,
        }
    tools:
      - node: order
        result:
          {
            count: 1,
            rows:
              [{ vendor_id: "7", vendor: Paper Ltd, account: "58", currency_id: "1", currency: USD, total: "5000" }],
          }
      - *none
      - *enter
      - *slack
    events: [{ approve: one_approver, as: purchasing@example.com }]
    expect:
      writes: [{ args: { fields: { memo: Approved by purchasing@example.com } } }, { node: announce }]

  - name: after three days the controller and the CFO are asked
    tools: [*order, *none, *enter, *slack]
    events:
      - advance: 3d
      - { approve: escalate, as: controller@example.com }
      - { approve: escalate, as: cfo@example.com }
    expect:
      writes:
        [{ args: { fields: { memo: Approved by controller@example.com and cfo@example.com } } }, { node: announce }]

  - name: a bill that nobody decides on is held
    events: [{ advance: 3d }, { advance: 7d }]
    expect:
      writes: [{ node: hold, args: { text: { $contains: Nobody decided } } }]

  - name: a rejected bill is not entered
    tools: [*order, *none]
    events: [{ reject: two_approvers, as: purchasing@example.com }]
    expect: { output: [{ outcome: rejected, by: [purchasing@example.com] }], writes: [] }

  - name: changed bank details are blocked before anyone is asked
    tools:
      - node: order
        result:
          {
            count: 1,
            rows: [{ vendor_id: "7", vendor: Paper Ltd, iban: DE89370400440532013000, currency: USD, total: "6380.3" }],
          }
      - *none
      - *slack
    expect:
      output: [{ outcome: held, document: invoice.txt }]
      writes: [{ node: hold, args: { text: { $contains: bank details } } }]

  - name: a total that differs from the order is held
    tools:
      - node: order
        result:
          {
            count: 1,
            rows: [{ vendor_id: "7", vendor: Paper Ltd, iban: GB82WEST12345698765432, currency: USD, total: "6000" }],
          }
      - *none
      - *slack
    expect:
      writes: [{ node: hold, args: { text: { $contains: the order for 6000 USD } } }]

  - name: an invoice with no order is held
    tools: [{ node: order, result: { count: 0, rows: [] } }, *slack]
    expect:
      writes: [{ node: hold, args: { text: { $contains: no purchase order } } }]

  - name: a document that cannot be read is held
    replies: [{ $stop: refused }]
    tools: [*slack]
    expect:
      writes: [{ node: hold, args: { text: { $contains: could not be read } } }]

  - name: a part that was left out is reported
    input: { from: billing@example.com, subject: Scans, skipped: [{ name: scan.pdf, reason: It is over 30 MB. }] }
    files: { attachments: [] }
    replies: []
    tools: [*slack]
    expect:
      output: []
      writes: [{ node: report_unread, args: { text: { $contains: scan.pdf } } }]
