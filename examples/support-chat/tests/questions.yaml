agent: support
as: customer@example.com

cases:
  - name: answers from the help pages, with a citation
    input: { message: How long does delivery take?, files: [], thread: t1 }
    replies:
      - { choice: question, reason: About delivery. }
      - "Three to five working days. [cite:delivery.md]"
    expect:
      prompts: { answer: Orders leave our warehouse }
      output: { replyText: "Three to five working days. [1]", citations: [{ document: delivery.md }], declined: false }

  - name: declines what the help pages do not cover
    input: { message: Do you sell pianos?, files: [], thread: t1 }
    replies:
      - { choice: question, reason: About products. }
      - "[declined] I am sorry, I do not know."
    expect:
      output: { replyText: "I am sorry, I do not know.", citations: [], declined: true }

  - name: says what it can do for anything else
    input: { message: Hello, files: [], thread: t1 }
    replies: [{ choice: otherwise, reason: A greeting. }]
    expect:
      path: ["sort:otherwise", greet]
