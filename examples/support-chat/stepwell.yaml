organization: acme

members:
  - { email: owner@example.com, role: owner }
  - { email: support@example.com, role: operator }
  - { email: support-lead@example.com, role: operator }

connections:
  openai: { type: openai, apiKey: { secret: OPENAI_API_KEY } }
  shop:
    type: http
    baseUrl: https://shop.example.com
    headers: { authorization: { secret: SHOP_TOKEN } }

defaultModel: { credentialId: openai, model: gpt-5.4-mini }
mail: { from: stepwell@example.com }
alerts: { to: [support-lead@example.com] }

writePolicy:
  workspace.send_mail: allow
