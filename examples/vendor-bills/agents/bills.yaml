name: bills
description: Enters the vendor bills that are mailed to it in NetSuite, once they are matched and approved.

writePolicy:
  # Only the `approved` exits of the three approvals lead to `enter`, so it does not ask again.
  netsuite.upsert_record: allow
  slack.post_message: allow

trigger: { type: email, next: documents }

nodes:
  documents:
    type: transform
    # Those of forwarded messages are in the list too. A logo in a signature is no document.
    output: "{{ trigger.input.attachments | reject: 'embedded', true }}"
    next: complete

  complete:
    type: decision
    rules:
      - exit: unread
        any:
          - { value: "{{ previous | size }}", equals: 0 }
          - { value: "{{ trigger.input.skipped | size }}", greaterThan: 0 }
    next: { unread: report_unread, otherwise: bills }

  report_unread:
    type: action
    tool: slack.post_message
    args:
      channel: &channel C0FINANCE
      text: >-
        "{{ trigger.input.subject }}" from {{ trigger.input.from }} has {{ nodes.documents.output | size }} documents
        that can be read. Please look at it.{% for part in trigger.input.skipped %} {{ part.name }}: {{ part.reason }}{% endfor %}
    next: bills

  bills:
    type: forEach
    items: "{{ nodes.documents.output }}"
    concurrency: 4
    start: read
    nodes:
      read:
        type: extract
        instructions: Copy what the invoice says. Each line's amount includes its tax.
        schema:
          type: object
          required: [vendor, number, order, currency, lines, total, iban]
          properties:
            vendor: { type: string }
            number: { type: string, minLength: 1, maxLength: 45 }
            order: { type: [string, "null"], description: The purchase order's number }
            currency: { type: string, description: The ISO 4217 code }
            lines:
              type: array
              items:
                type: object
                required: [description, amount]
                properties: { description: { type: string }, amount: { type: number } }
            total: { type: number }
            iban: { type: [string, "null"], description: The account that the invoice asks to be paid into }
        next: { done: order, error: unreadable }

      order:
        type: action
        tool: netsuite.suiteql
        args:
          query: >-
            SELECT t.entity AS vendor_id, v.companyname AS vendor, v.custentity_iban AS iban, v.expenseaccount AS account,
              t.currency AS currency_id, c.symbol AS currency, ABS(t.foreigntotal) AS total
            FROM transaction t JOIN vendor v ON v.id = t.entity JOIN currency c ON c.id = t.currency
            WHERE t.type = 'PurchOrd' AND t.tranid = :order ORDER BY t.id
          params: { order: "{{ nodes.read.output.order }}" }
        next: ordered

      ordered:
        type: decision
        rules: [{ exit: found, value: "{{ previous.count }}", equals: 1 }]
        next: { found: earlier, otherwise: no_order }

      earlier:
        type: action
        tool: netsuite.suiteql
        args:
          query: SELECT id, tranid FROM transaction WHERE type = 'VendBill' AND entity = :vendor ORDER BY id
          params: { vendor: "{{ nodes.order.output.rows[0].vendor_id }}" }
          maxRows: 50000
        next: match

      match:
        type: code
        file: scripts/match.js
        inputs:
          invoice: "{{ nodes.read.output }}"
          order: "{{ nodes.order.output.rows[0] }}"
          earlier: "{{ nodes.earlier.output.rows }}"
        next: bank

      bank:
        type: guardrail
        rule: { value: "{{ previous.bankChanged }}", equals: false }
        next: { passed: route, blocked: bank_changed }

      route:
        type: decision
        rules:
          - { exit: duplicate, value: "{{ previous.earlierBill }}", exists: true }
          - { exit: mismatch, value: "{{ previous.differences | size }}", greaterThan: 0 }
          - { exit: small, value: "{{ previous.bill.total }}", atMost: 5000 }
        next: { duplicate: duplicate, mismatch: mismatch, small: one_approver, otherwise: two_approvers }

      one_approver:
        type: approval
        approvers: [payables@example.com, purchasing@example.com]
        description: Enter this bill? It matches its purchase order.
        data: "{{ nodes.match.output.bill }}"
        editable: [ledgerCode]
        expiresIn: 3d
        next: { approved: approved, rejected: rejected, expired: escalate }

      two_approvers:
        type: approval
        approvers: [payables@example.com, purchasing@example.com, controller@example.com]
        quorum: 2
        description: Enter this bill? It matches its purchase order, and is above 5,000.
        data: "{{ nodes.match.output.bill }}"
        editable: [ledgerCode]
        expiresIn: 3d
        next: { approved: approved, rejected: rejected, expired: escalate }

      escalate:
        type: approval
        approvers: [controller@example.com, cfo@example.com]
        quorum: 2
        description: This bill has waited for three days. Enter it?
        data: "{{ previous.data }}"
        editable: [ledgerCode]
        remindEvery: 1d
        next: { approved: approved, rejected: rejected, expired: undecided }

      approved:
        type: transform
        output: { bill: "{{ previous.data }}", by: "{{ previous.by | join: ' and ' }}" }
        next: enter

      enter:
        type: action
        tool: netsuite.upsert_record
        # The external id makes a lost answer safe to send again. The key keeps a second run from changing the bill.
        idempotencyKey: "{{ nodes.match.output.key }}"
        args:
          type: vendorBill
          externalId: "{{ nodes.match.output.key }}"
          fields:
            entity: { id: "{{ nodes.order.output.rows[0].vendor_id }}" }
            currency: { id: "{{ nodes.order.output.rows[0].currency_id }}" }
            tranId: "{{ previous.bill.number }}"
            memo: "Approved by {{ previous.by }}"
            expense:
              items:
                - account: { id: "{{ previous.bill.ledgerCode }}" }
                  amount: "{{ previous.bill.total }}"
                  memo: "{{ previous.bill.order }}"
        next: announce

      announce:
        type: action
        tool: slack.post_message
        idempotencyKey: "{{ nodes.match.output.key }}"
        args:
          channel: *channel
          text: >-
            Entered {{ nodes.approved.output.bill.number }} from {{ nodes.approved.output.bill.vendor }} as bill
            {{ nodes.enter.output.id }}. Approved by {{ nodes.approved.output.by }}.
        next: entered

      entered: { type: end, output: { outcome: entered, bill: "{{ nodes.enter.output.id }}" } }
      duplicate: { type: end, output: { outcome: duplicate, bill: "{{ previous.earlierBill }}" } }
      rejected: { type: end, output: { outcome: rejected, by: "{{ previous.by }}" } }

      unreadable: { type: transform, output: "It could not be read. {{ nodes.read.error.message }}", next: hold }
      no_order: { type: transform, output: It names no purchase order that NetSuite knows., next: hold }
      mismatch: { type: transform, output: "{{ previous.differences | join: ' ' }}", next: hold }
      undecided: { type: transform, output: Nobody decided on it in ten days., next: hold }
      bank_changed:
        type: transform
        output: Its bank details are not those on file. Call the vendor on a number that you already have.
        next: hold

      hold:
        type: action
        tool: slack.post_message
        args:
          { channel: *channel, text: "{{ item.name }} from {{ trigger.input.from }} was not entered. {{ previous }}" }
        next: held
      held: { type: end, output: { outcome: held, document: "{{ item.name }}" } }
