name: reconciliation
description: Matches a month's bank statement to the ledger, and posts the journal that the controller approves.
maxBudgetUsd: 5

trigger:
  type: form
  title: Bank reconciliation
  fields:
    period: { type: text, label: "Month, such as 2027-02", required: true }
    statement: { type: file, label: Bank statement, required: true }
  next: month

nodes:
  month:
    type: guardrail
    rule: { value: "{{ trigger.input.period }}", matches: "^20[0-9]{2}-(0[1-9]|1[0-2])$" }
    next: { passed: books, blocked: noMonth }

  noMonth: { type: end, fail: "Submit the form again, with the month written like 2027-02." }

  # Internal ids in NetSuite.
  books:
    type: transform
    output:
      subsidiary: "1"
      bank: "101"
      accounts: { fees: "640", interest: "710", suspense: "199" }
      journal: "bank-101-{{ trigger.input.period }}"
    next: parse

  # The lines go in a file, since a script's result may have only 4 MB.
  parse:
    type: code
    mode: write
    instructions: |
      Read the bank statement at inputs.statement.path, whatever its layout.
      Write one file, lines.json: a list with { "date": "YYYY-MM-DD", "reference": text, "text": text, "cents": integer }
      for every transaction. Money that leaves the account is negative.
      Return the opening and closing balances in cents, as the statement prints them. Never compute them.
    inputs: { statement: "{{ trigger.input.statement }}" }
    outputSchema:
      type: object
      properties:
        openingCents: { type: integer }
        closingCents: { type: integer }
      required: [openingCents, closingCents]
    next: check

  check:
    type: code
    file: scripts/check.js
    inputs:
      period: "{{ trigger.input.period }}"
      balances: "{{ nodes.parse.output }}"
      lines: "{{ nodes.parse.files[0] }}"
    next: ledger

  # It leaves out this month's own journal, which a second submission replaces whole.
  ledger:
    type: action
    tool: erp.suiteql
    args:
      query: |
        SELECT t.id, t.tranid AS reference, l.amount
        FROM transaction t JOIN transactionaccountingline l ON l.transaction = t.id
        WHERE l.account = :bank AND l.posting = 'T' AND TO_CHAR(t.trandate, 'YYYY-MM') = :period
          AND NVL(t.externalid, '-') <> :journal
        ORDER BY t.id, l.transactionline
      params:
        bank: "{{ nodes.books.output.bank }}"
        period: "{{ trigger.input.period }}"
        journal: "{{ nodes.books.output.journal }}"
      maxRows: 50000
    next: match

  match:
    type: code
    file: scripts/match.js
    inputs:
      lines: "{{ nodes.parse.files[0] }}"
      ledger: "{{ previous.rows }}"
    next: left

  left:
    type: decision
    rules:
      - { exit: nothing, value: "{{ previous.left }}", equals: 0 }
      - { exit: tooMuch, value: "{{ previous.left }}", greaterThan: 200 }
    next: { nothing: agreed, tooMuch: tooMuch, otherwise: explain }

  agreed: { type: transform, output: { outcome: The statement and the ledger agree. }, next: tell }

  tooMuch:
    type: end
    fail: "{{ previous.left }} items do not match. Check the bank account and the references, then submit again."

  explain:
    type: agent
    profile: automation_reviewer
    goal: |
      Explain each item that a bank reconciliation left unmatched. You may query the ledger.
      Propose an entry only for a bank line that the ledger lacks, not for a difference of timing.
    userPromptTemplate: |
      Month: {{ trigger.input.period }}
      Only at the bank: {{ previous.bankOnly }}
      Only in the ledger: {{ previous.ledgerOnly }}
    allowedTools: [erp.suiteql]
    includeWorkspaceTools: false
    writeMode: "off"
    answerSchema:
      type: object
      properties:
        explanation: { type: string }
        entries:
          type: array
          items:
            type: object
            properties:
              line: { type: integer }
              account: { enum: [fees, interest, suspense] }
              memo: { type: string }
            required: [line, account, memo]
      required: [explanation, entries]
    next: { completed: journal, stopped: unexplained }

  unexplained:
    type: end
    fail: "The review stopped ({{ previous.terminalReason }}). Read its transcript, then retry the run from explain."

  journal:
    type: code
    file: scripts/journal.js
    inputs:
      period: "{{ trigger.input.period }}"
      books: "{{ nodes.books.output }}"
      bankOnly: "{{ nodes.match.output.bankOnly }}"
      entries: "{{ previous.answer.entries }}"
    next: needed

  needed:
    type: decision
    rules: [{ exit: empty, value: "{{ previous.line.items | size }}", equals: 0 }]
    next: { empty: timing, otherwise: review }

  timing: { type: transform, output: { outcome: No journal is needed. }, next: tell }

  # Whoever submitted the form is left out of an approval, even if they are named.
  review:
    type: approval
    approvers: [controller@example.com]
    description: "Post this journal? {{ nodes.explain.output.answer.explanation }}"
    data:
      journal: "{{ nodes.journal.output }}"
      onlyAtTheBank: "{{ nodes.match.output.bankOnly }}"
      onlyInTheLedger: "{{ nodes.match.output.ledgerOnly }}"
    expiresIn: 5d
    remindEvery: 1d
    next: { approved: post, rejected: rejected, expired: expired }

  rejected:
    type: transform
    output: { outcome: "The controller rejected the journal. {{ previous.comment | default: '' }}" }
    next: tell

  expired: { type: end, fail: The controller did not decide in five days. Retry the run from review to ask again. }

  post:
    type: action
    tool: erp.upsert_record
    approvedBy: review
    args:
      type: journalEntry
      externalId: "{{ nodes.books.output.journal }}"
      fields: "{{ nodes.review.output.data.journal }}"
    next: posted

  posted:
    type: transform
    output: { outcome: "Journal {{ previous.id }} is posted." }
    next: tell

  tell:
    type: action
    tool: workspace.send_mail
    args:
      to: "{{ trigger.actor.email }}"
      subject: "Bank reconciliation for {{ trigger.input.period }}"
      text: |
        {{ previous.outcome }}
        Lines matched: {{ nodes.match.output.matched }}
        {{ nodes.explain.output.answer.explanation | default: '' }}
      attachments: "{{ nodes.match.files }}"
    next: done

  done:
    type: end
    output:
      matched: "{{ nodes.match.output.matched }}"
      journalId: "{{ nodes.post.output.id | default: nil }}"
