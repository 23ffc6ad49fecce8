agent: collections
now: 2027-03-01T13:00:00Z
input: { scheduledAt: "2027-03-01T13:00:00.000Z" }

cases:
  - name: mails nobody twice after a failure, a retry and a second run
    tools:
      - node: overdue
        args: { params: { today: "2027-03-01" } }
        result:
          rows:
            - {
                id: "1",
                invoice: INV-1,
                due: "2027-02-19",
                unpaid: "100.10",
                customer: "7",
                name: Birch,
                email: payables@example.com,
              }
            - {
                id: "2",
                invoice: INV-2,
                due: "2026-11-01",
                unpaid: "200.20",
                customer: "7",
                name: Birch,
                email: payables@example.com,
              }
            - {
                id: "3",
                invoice: INV-3,
                due: "2027-01-20",
                unpaid: "75",
                customer: "8",
                name: Cedar,
                email: billing@example.com,
              }
            - { id: "4", invoice: INV-4, due: "2027-01-20", unpaid: "50", customer: "9", name: Elm }
      - { node: history, result: { rows: [{ invoice: INV-0, total: "90", dayslate: "2" }] } }
      - { node: send, result: {} }
      - { node: "customers[1].followUp", calls: [{ error: The task was refused. }, { result: {} }] }
      - { node: followUp, result: {} }
      - { node: report, result: {} }
    replies:
      weigh: [&tone { tone: firm, reason: Over 30 days late. }, *tone, *tone, *tone]
      draft: [&text Please settle your invoices., *text, *text, *text]
      polish: [&fine { holds: false, reason: It is polite. }, *fine, *fine, *fine]
    events:
      - expect: { status: failed }
      - retry: true
      - expect: { status: completed }
      - start: {}
    expect:
      output: { reminded: 2, noAddress: [Elm] }
      outputs:
        age:
          {
            week: "2027-03-01",
            customers: [{ balance: 300.3, invoices: [{ daysLate: 10 }, { daysLate: 120 }] }, { balance: 75 }],
          }
      prompts: { weigh: [Choosing the tone, INV-0] }
      writeOrder: any
      writes:
        - { node: send, args: { to: payables@example.com } }
        - { node: send, args: { to: billing@example.com } }
        - { node: "customers[0].followUp", args: { due: "2027-03-08" } }
        - { node: "customers[1].followUp" }
        - { node: "customers[1].followUp" }
        - { node: report, args: { attachments: [{ name: ageing-2027-03-01.csv }] } }
        - { node: report }

  - name: sends the rewrite of a harsh draft
    tools:
      - &one
        node: overdue
        result:
          rows:
            [
              {
                id: "3",
                invoice: INV-3,
                due: "2027-01-20",
                unpaid: "75",
                customer: "8",
                name: Cedar,
                email: billing@example.com,
              },
            ]
      - { node: history, result: { rows: [] } }
      - { tool: workspace.send_mail, result: {} }
      - { tool: workspace.create_task, result: {} }
    replies: [*tone, Pay or else., &harsh { holds: true, reason: It threatens. }, Could you settle INV-3?, *fine]
    expect:
      writes:
        - { node: send, args: { text: Could you settle INV-3? } }
        - { node: followUp }
        - { node: report }

  - name: leaves the reminder to a person after three rewrites
    tools:
      - *one
      - { node: history, result: { rows: [] } }
      - { node: handOver, result: {} }
      - { node: report, result: {} }
    replies: [*tone, Pay or else., *harsh, Pay now., *harsh, Last chance., *harsh, You were warned., *harsh]
    expect:
      output: { reminded: 0, handedOver: 1 }
      writes:
        - { node: handOver, args: { description: { $contains: tone check } } }
        - { node: report }
