name: collections
description: Ages the overdue invoices each Monday, and sends each customer one reminder.

trigger:
  type: schedule
  cron: "0 8 * * MON"
  timezone: America/New_York
  overlap: skip
  runAs: collections@example.com
  next: overdue

nodes:
  overdue:
    type: action
    tool: erp.suiteql
    args:
      query: |
        SELECT t.id, t.tranid AS invoice, TO_CHAR(t.duedate, 'YYYY-MM-DD') AS due, t.foreignamountunpaid AS unpaid,
               c.id AS customer, c.companyname AS name, c.email
        FROM transaction t JOIN customer c ON c.id = t.entity
        WHERE t.type = 'CustInvc' AND t.currency = :currency AND t.foreignamountunpaid > 0
          AND t.duedate < TO_DATE(:today, 'YYYY-MM-DD')
        ORDER BY t.id
      params:
        currency: 1
        today: "{{ run.startedAt | date: '%Y-%m-%d', 'America/New_York' }}"
    next: age

  age:
    type: code
    language: python
    file: scripts/age.py
    inputs:
      invoices: "{{ previous.rows }}"
      today: "{{ run.startedAt | date: '%Y-%m-%d', 'America/New_York' }}"
    next: customers

  customers:
    type: forEach
    items: "{{ previous.customers }}"
    concurrency: 4
    start: guide
    nodes:
      guide: { type: skill, skill: collections, next: history }

      history:
        type: action
        tool: erp.suiteql
        args:
          query: |
            SELECT tranid AS invoice, foreigntotal AS total, closedate - duedate AS dayslate
            FROM transaction
            WHERE type = 'CustInvc' AND entity = :customer AND closedate > SYSDATE - 365
            ORDER BY id
          params: { customer: "{{ item.id }}" }
        next: weigh

      weigh:
        type: think
        prompt: |
          Choose the tone for this customer.
          Account: {{ item }}
          Paid in the last year: {{ previous.rows }}
        answerSchema:
          type: object
          properties:
            tone: { enum: [friendly, firm, final] }
            reason: { type: string }
          required: [tone, reason]
        next: draft

      draft:
        type: think
        prompt: |
          Write a {{ previous.answer.tone }} reminder. Give the body of the mail alone.
          Account: {{ item }}
        next: polish

      polish:
        type: while
        condition: The reminder in replyText threatens, blames, is sarcastic or mentions legal action.
        maxRounds: 3
        start: rewrite
        nodes:
          rewrite:
            type: think
            prompt: |
              This reminder failed the tone check. Rewrite it with the same facts, and give the body alone.
              {{ previous.replyText }}
        next: { done: size, limit: harsh }

      size:
        type: decision
        rules: [{ exit: large, value: "{{ item.balance }}", atLeast: 10000 }]
        next: { large: review, otherwise: send }

      # It expires before next Monday, since an open run would make that firing skip.
      review:
        type: approval
        approvers: [credit-manager@example.com]
        description: "Send this reminder to {{ item.name }}? {{ nodes.weigh.output.answer.reason }}"
        data:
          to: "{{ item.email }}"
          balance: "{{ item.balance }}"
          text: "{{ nodes.polish.output.replyText }}"
        editable: [text]
        expiresIn: 4d
        next: { approved: reread, rejected: held, expired: unanswered }

      reread:
        type: action
        tool: erp.suiteql
        args:
          query: SELECT NVL(SUM(foreignamountunpaid), 0) AS unpaid FROM transaction WHERE id IN :invoices
          params: { invoices: "{{ item.invoices | map: 'id' }}" }
        next: owed

      # After a part payment the approved text names the wrong sum, so it is not sent.
      owed:
        type: decision
        rules:
          - { exit: paid, value: "{{ previous.rows[0].unpaid | to_number }}", atMost: 0 }
          - { exit: same, value: "{{ previous.rows[0].unpaid | to_number }}", equals: "{{ item.balance }}" }
        next: { paid: paid, same: send, otherwise: changed }

      # The keys hold across runs, so a second run in one week mails nobody again.
      send:
        type: action
        tool: workspace.send_mail
        idempotencyKey: "reminder-{{ item.id }}-{{ nodes.age.output.week }}"
        args:
          to: "{{ item.email }}"
          subject: "Overdue invoices for {{ item.name }}"
          text: "{{ nodes.review.output.data.text | default: nodes.polish.output.replyText }}"
        next: followUp

      followUp:
        type: action
        tool: workspace.create_task
        idempotencyKey: "follow-up-{{ item.id }}-{{ nodes.age.output.week }}"
        args:
          title: "Follow up with {{ item.name }}"
          description: "Reminded of {{ item.balance | fixed: 2 }} at {{ item.email }}."
          assignee: collections@example.com
          due: "{{ nodes.age.output.followUpOn }}"
        next: reminded

      harsh: { type: transform, output: The reminder still failed the tone check after three rewrites., next: handOver }
      unanswered: { type: transform, output: Nobody decided on the reminder in time., next: handOver }
      changed: { type: transform, output: The balance changed while the reminder waited for approval., next: handOver }

      handOver:
        type: action
        tool: workspace.create_task
        idempotencyKey: "hand-over-{{ item.id }}-{{ nodes.age.output.week }}"
        args:
          title: "Write to {{ item.name }} by hand"
          description: "{{ previous }}"
          assignee: collections@example.com
        next: handedOver

      reminded: { type: end, output: { outcome: reminded } }
      paid: { type: end, output: { outcome: paid } }
      held: { type: end, output: { outcome: held } }
      handedOver: { type: end, output: { outcome: handedOver } }
    next: tally

  tally:
    type: transform
    output:
      reminded: "{{ previous | where: 'outcome', 'reminded' | size }}"
      paid: "{{ previous | where: 'outcome', 'paid' | size }}"
      held: "{{ previous | where: 'outcome', 'held' | size }}"
      handedOver: "{{ previous | where: 'outcome', 'handedOver' | size }}"
      noAddress: "{{ nodes.age.output.noAddress }}"
    next: report

  report:
    type: action
    tool: workspace.send_mail
    args:
      to: collections@example.com
      subject: "Collections, week of {{ nodes.age.output.week }}"
      text: |
        Reminded: {{ previous.reminded }}
        Paid in the meantime: {{ previous.paid }}
        Held back by the credit manager: {{ previous.held }}
        Left for you as tasks: {{ previous.handedOver }}
        With no address: {{ previous.noAddress | join: ', ' }}
      attachments: "{{ nodes.age.files }}"
    next: done

  done: { type: end, output: "{{ nodes.tally.output }}" }
