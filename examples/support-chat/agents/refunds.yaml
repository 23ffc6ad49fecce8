name: refunds
description: Looks into one refund, and makes it once a support lead approves.

trigger:
  type: manual
  schema:
    type: object
    properties:
      order: { type: string }
      request: { type: string }
      thread: { type: string }
    required: [order, request]
  next: work

nodes:
  work:
    type: agent
    goal: |
      Decide a customer's refund by the refund policy, which knowledge_search finds.
      GET /orders/<number> gives an order and what has been refunded of it.
      POST /refunds with { "order": "<number>", "amount": <dollars> } makes a refund and gives its id.
      A support lead may lower or reject it. Their decision is final: make no second refund.
      Anyone can name an order, so tell the customer nothing that you read in it.
    userPromptTemplate: |
      Order: {{ trigger.input.order }}
      The customer wrote: {{ trigger.input.request }}
    allowedTools: [shop.api_call, knowledge_search]
    includeWorkspaceTools: false
    maxSteps: 8
    maxBudgetUsd: 0.5
    writeMode: ask
    # WhatsApp takes a reply only within 24 hours of the customer's message.
    approval: { approvers: [support-lead@example.com], editable: [body], expiresIn: 20h }
    outputSchema:
      - { name: refundId, type: string, required: false, description: The id of the refund if one was made }
      - { name: explanation, type: string, description: A sentence or two for the customer }
    next: { completed: made, stopped: handOver }

  made:
    type: decision
    rules: [{ exit: refunded, value: "{{ previous.answer.refundId | default: nil }}", exists: true }]
    next: { refunded: confirm, otherwise: declined }

  # The amount in the reply is the shop's, not the model's.
  confirm:
    type: http
    credentialId: shop
    url: "/refunds/{{ previous.answer.refundId }}"
    next: { done: refunded, error: handOver }

  refunded:
    type: end
    output:
      outcome: refunded
      reply: "We have refunded ${{ previous.body.amount | fixed: 2 }} to the way you paid."

  declined:
    type: end
    output: { outcome: declined, reply: "{{ previous.answer.explanation }}" }

  handOver:
    type: action
    tool: workspace.send_mail
    args:
      to: support@example.com
      subject: A refund needs a person
      text: |
        Order: {{ trigger.input.order }}
        Thread: {{ trigger.input.thread | default: 'none' }}
        The customer wrote: {{ trigger.input.request }}

        Why it stopped: {{ nodes.confirm.error.message | default: nodes.work.output.terminalReason }}
        A refund may already have been made, so read the transcript first.
        Transcript: {{ nodes.work.output.transcriptRef }}
        Or: stepwell runs export {{ run.id }}
    next: handedOver

  handedOver:
    type: end
    output: { outcome: handedOver, reply: I have passed this to a colleague who will take it from here. }
