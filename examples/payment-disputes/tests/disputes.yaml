agent: disputes
input:
  type: dispute.opened
  dispute: &dispute { id: dp_71, chargeId: 9007199254740993123, reason: The parcel never came., dueBy: "2027-02-01" }
replies:
  classify: &classified [{ choice: not_received, reason: The parcel is said to be missing. }]
  shipping/read: [Delivered on 4 January. The customer signed for it.]
  gather:
    - &plan { calls: [{ tool: update_plan, args: { steps: [{ title: Gather and draft, status: pending }] } }] }
    - calls:
        - { tool: helpdesk.search_tickets, args: { order: A-1001 } }
        - { tool: web.search, args: { query: carrier delays January } }
        - { tool: agent.shipping, args: { input: { tracking: TR-55 } } }
    - calls:
        - { tool: helpdesk.save_draft, args: { text: The customer signed for the parcel. } }
        - { tool: update_plan, args: { steps: [{ title: Gather and draft, status: done }] } }
    - { summary: It was signed for., statement: The customer signed for the parcel on 4 January. }
tools:
  - &claim { node: claim, result: { id: task_1, description: Found by the webhook. } }
  - &charge
    node: charge
    args: { url: /charges/9007199254740993123 }
    result: { id: 9007199254740993123, amount: 240, currency: USD, order: A-1001, tracking: TR-55 }
  - &tickets { tool: helpdesk.search_tickets, result: { tickets: [{ text: "It came, thanks." }] } }
  - &search { tool: web.search, result: { results: [] } }
  - &track { node: shipping/track, result: { status: delivered, signedBy: customer } }
  - &draft { tool: helpdesk.save_draft, result: { id: draft_1 } }
  - &alert { node: alert, result: {} }

cases:
  - name: three deliveries give one submission
    tools:
      - *claim
      - *charge
      - *tickets
      - *search
      - *track
      - *draft
      - &submit { node: submit, result: { id: sub_1 } }
      - &close { node: close, result: {} }
    events:
      - start: {}
      - start: {}
      - expect:
          waits:
            [
              {
                node: submit,
                description: { $contains: "charge 9007199254740993123, for 240 USD? It was signed for." },
              },
            ]
          writes: [{ node: claim }, { tool: helpdesk.save_draft }]
      - { approve: submit, as: disputes@example.com }
    expect:
      runs: 1
      output: { outcome: submitted, submission: sub_1 }
      prompts: { gather: The customer signed for it. }
      writes:
        - { node: claim }
        - { tool: helpdesk.save_draft }
        - { node: submit, args: { url: /disputes/dp_71/evidence, body: { chargeId: 9007199254740993123 } } }
        - { node: close }

  - name: an approval that expires alerts the finance lead
    events: [{ advance: 3d }]
    expect:
      output: { outcome: handed_over }
      writes:
        - { node: claim }
        - { tool: helpdesk.save_draft }
        - { node: alert, args: { to: [finance-lead@example.com], text: { $contains: nobody approved it in time } } }

  - name: a rejection submits nothing
    events: [{ reject: submit, comment: We were at fault. }]
    expect:
      writes: [{ node: claim }, { tool: helpdesk.save_draft }, { node: alert }]

  - name: a refund is never sent, and a search that stops goes to a person
    replies:
      classify: *classified
      gather: [*plan, { calls: [{ tool: helpdesk.refund_order, args: { order: A-1001 } }] }, { $stop: refused }]
    tools: [*claim, *charge, *alert]
    expect:
      prompts: { gather: There is no tool }
      writes: [{ node: claim }, { node: alert, args: { text: { $contains: refusal } } }]

  - name: an unusual reason goes to a person
    replies: [{ choice: otherwise, reason: A currency conversion. }]
    tools: [*claim, *alert]
    expect:
      writes: [{ node: claim }, { node: alert, args: { text: { $contains: currency conversion } } }]

  - name: the backstop leaves a dispute that the webhook has brought
    agent: backstop
    input: *dispute
    replies: []
    tools: [{ node: disputes/claim, result: { id: task_1, description: Found by the webhook. } }]
    expect: { output: { outcome: already_taken } }

  - name: the backstop takes up a dispute whose webhook never came
    agent: backstop
    input: *dispute
    tools:
      - { node: disputes/claim, result: { id: task_1, description: Found by the poll. } }
      - *charge
      - *tickets
      - *search
      - *track
      - *draft
      - *submit
      - *close
    events: [{ approve: disputes/submit }]
    expect: { output: { outcome: submitted } }
