agent: collections
now: 2027-03-01T13:00:00Z
input: { scheduledAt: "2027-03-01T13:00:00.000Z" }
replies:
  - { tone: firm, reason: Forty days late. }
  - Please settle INV-5.
  - { holds: false, reason: It is polite. }

cases:
  - name: does not chase an invoice that is paid during the wait
    tools:
      - &overdue
        node: overdue
        result:
          rows:
            [
              {
                id: "5",
                invoice: INV-5,
                due: "2027-01-20",
                unpaid: "18000.50",
                customer: "6",
                name: Alder,
                email: payables@example.com,
              },
            ]
      - &history { node: history, result: { rows: [] } }
      - &report { node: report, result: {} }
      - { node: reread, args: { params: { invoices: ["5"] } }, result: { rows: [{ unpaid: "0" }] } }
    events:
      - expect: { waits: [{ node: review, approvers: [credit-manager@example.com], data: { balance: 18000.5 } }] }
      - advance: 2d
      - approve: review
    expect:
      output: { reminded: 0, paid: 1 }
      writes: [{ node: report }]

  - name: sends the text as the credit manager edited it
    tools:
      - *overdue
      - *history
      - *report
      - { node: reread, result: { rows: [{ unpaid: "18000.5" }] } }
      - { node: send, result: {} }
      - { node: followUp, result: {} }
    events:
      - { approve: review, edits: { text: Please call us about INV-5. } }
    expect:
      writes:
        - { node: send, args: { to: payables@example.com, text: Please call us about INV-5. } }
        - { node: followUp }
        - { node: report }

  - name: makes a task when part is paid during the wait
    tools:
      - *overdue
      - *history
      - *report
      - { node: reread, result: { rows: [{ unpaid: "9000" }] } }
      - { node: handOver, result: {} }
    events: [{ approve: review }]
    expect:
      writes: [{ node: handOver, args: { description: { $contains: balance changed } } }, { node: report }]

  - name: sends nothing that is rejected
    tools: [*overdue, *history, *report]
    events: [{ reject: review }]
    expect:
      output: { held: 1 }
      writes: [{ node: report }]

  - name: ends before next Monday when nobody decides
    tools: [*overdue, *history, *report, { node: handOver, result: {} }]
    events: [{ advance: 5d }]
    expect:
      writes: [{ node: handOver, args: { description: { $contains: Nobody decided } } }, { node: report }]
