name: backstop
description: Finds the open disputes whose webhook never came.

trigger:
  type: poll
  every: 15m
  tool: payments.api_call
  args: { url: /disputes, query: { status: open, page: "{{ page }}" } }
  items: "{{ result.body.disputes }}"
  id: "{{ item.id }}"
  nextPage: "{{ result.body.nextPage }}"
  next: answer

nodes:
  answer: { type: delegate, agent: disputes, input: { dispute: "{{ trigger.input }}", foundBy: poll } }
