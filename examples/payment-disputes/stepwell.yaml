organization: acme

members:
  - { email: owner@example.com, role: owner }
  - { email: disputes@example.com, role: operator }
  - { email: finance-lead@example.com, role: operator }

connections:
  openai: { type: openai, apiKey: { secret: OPENAI_API_KEY } }
  payments:
    type: http
    baseUrl: https://payments.example.com
    headers: { authorization: { secret: PAYMENTS_TOKEN } }
  carrier:
    type: http
    baseUrl: https://carrier.example.com
    headers: { authorization: { secret: CARRIER_TOKEN } }
  helpdesk:
    type: mcp
    url: https://helpdesk.example.com/mcp
    headers: { authorization: { secret: HELPDESK_TOKEN } }
    reads: [search_tickets]
    drafts: [save_draft]
  web: { type: web-search, apiKey: { secret: BRAVE_API_KEY } }

defaultModel: { credentialId: openai, model: gpt-5.4-mini }

writePolicy:
  payments.api_call: requireApproval
  helpdesk.refund_order: deny
  workspace.create_task: allow
  workspace.update_task: allow
  workspace.send_mail: allow

alerts: { to: [disputes@example.com] }
