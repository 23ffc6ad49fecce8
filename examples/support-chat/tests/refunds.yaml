agent: support
as: customer@example.com
input: { message: My lamp from order 4711 came scratched. I want my money back., files: [], thread: t1 }

cases:
  - name: asks for the order, and refunds 80 once when the lead lowers 120
    input: { message: My lamp came scratched. I want my money back., files: [], thread: t1 }
    replies:
      - &refund { choice: refund, reason: Wants money back. }
      - { order: null }
      - &read { calls: [{ tool: shop.api_call, args: { url: /orders/4711 } }] }
      - &pay {
          calls: [{ tool: shop.api_call, args: { method: POST, url: /refunds, body: { order: "4711", amount: 120 } } }],
        }
      - { refundId: re_1, explanation: We refunded 120. }
    tools:
      - &order { tool: shop.api_call, args: { url: /orders/4711 }, result: { total: 120, refunded: 0 } }
      - { tool: shop.api_call, args: { url: /refunds }, result: { id: re_1 } }
      - { node: confirm, args: { url: /refunds/re_1 }, result: { id: re_1, amount: 80 } }
    events:
      - { answer: which, with: "4711" }
      - expect: { waits: [{ node: work, approvers: [support-lead@example.com] }], writes: [] }
      - { approve: work, as: customer@example.com, refused: may not decide }
      - { approve: work, as: support-lead@example.com, edits: { body: { order: "4711", amount: 80 } } }
    expect:
      prompts: { work: "Order: 4711" }
      output: { replyText: We have refunded $80.00 to the way you paid. }
      writes: [{ tool: shop.api_call, args: { body: { amount: 80 } } }]

  - name: refunds nothing when the lead rejects
    replies: [*refund, { order: "4711" }, *read, *pay, { explanation: We cannot refund this order. }]
    tools: [*order]
    events: [{ reject: work, comment: It was delivered a year ago. }]
    expect:
      prompts: { work: It was delivered a year ago. }
      output: { replyText: We cannot refund this order. }
      writes: []

  - name: hands the transcript to a person after eight turns
    replies: [*refund, { order: "4711" }, *read, *read, *read, *read, *read, *read, *read, *read]
    tools: [*order, { node: handOver, result: {} }]
    expect:
      output: { replyText: { $contains: passed this to a colleague } }
      writes: [{ node: handOver, args: { to: support@example.com, text: { $contains: "Transcript: /v1/runs/" } } }]

  - name: promises no refund that the shop does not have
    replies: [*refund, { order: "4711" }, { refundId: re_9, explanation: We refunded it. }]
    tools: [{ node: confirm, status: 404 }, { node: handOver, result: {} }]
    expect:
      output: { replyText: { $contains: passed this to a colleague } }
      writes: [{ node: handOver }]

  - name: lets go when no order number comes
    replies: [*refund, { order: null }]
    events: [{ advance: 2h }]
    expect:
      path: [sort, find, known, "which:expired", lapsed]
