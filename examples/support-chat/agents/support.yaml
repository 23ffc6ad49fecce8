name: support
description: Answers customers from the help pages, and passes refunds on.
systemPrompt: You work in Acme's customer support. Be brief and kind, and write in the customer's language.

trigger:
  type: chat
  title: Acme support
  access: public
  runAs: support@example.com
  channels:
    widget: { origins: ["https://shop.example.com"] }
    telegram: { botToken: TELEGRAM_TOKEN, secretToken: TELEGRAM_SECRET }
    whatsapp: { accessToken: WHATSAPP_TOKEN, appSecret: WHATSAPP_SECRET, verifyToken: WHATSAPP_VERIFY }
  next: sort

nodes:
  sort:
    type: branch
    input: "{{ trigger.input.message }}"
    options:
      question: The customer asks about products, delivery, returns or a policy.
      refund: The customer wants money back for an order, and this has not been dealt with in the conversation.
    next: { question: answer, refund: find, otherwise: greet }

  answer: { type: respond, prompt: "{{ trigger.input.message }}", knowledge: help }

  greet: { type: respond, text: "I can answer questions about our shop, or help with a refund. What do you need?" }

  # `think` is shown the thread, so a number from an earlier message counts.
  find:
    type: think
    prompt: "Give the number of the order to refund, or null if the customer has named none: {{ trigger.input.message }}"
    answerSchema:
      type: object
      properties:
        order: { type: [string, "null"] }
      required: [order]
    next: known

  known:
    type: decision
    rules: [{ exit: named, value: "{{ previous.answer.order }}", exists: true }]
    next: { named: hold, otherwise: which }

  which:
    type: ask
    question: What is your order number? It is in your confirmation mail.
    expiresIn: 1h
    next: { answered: hold, expired: lapsed }

  lapsed: { type: respond, text: "Write again when you have the order number, and I will look into the refund." }

  hold:
    type: respond
    text: Thank you. A colleague checks each refund, so this can take a few hours. I will answer here.
    next: refund

  refund:
    type: delegate
    agent: refunds
    input:
      order: "{{ nodes.which.output | default: nodes.find.output.answer.order }}"
      request: "{{ trigger.input.message }}"
      thread: "{{ trigger.input.thread }}"
    next: tell

  tell: { type: respond, text: "{{ previous.reply }}" }
