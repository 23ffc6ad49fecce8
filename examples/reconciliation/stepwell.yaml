organization: acme

members:
  - { email: owner@example.com, role: owner }
  - { email: accountant@example.com, role: operator }
  - { email: controller@example.com, role: operator }

connections:
  openai: { type: openai, apiKey: { secret: OPENAI_API_KEY } }
  erp:
    type: netsuite
    accountId: 1234567_SB1
    clientId: your-client-id
    certificateId: your-certificate-id
    privateKey: { secret: NETSUITE_KEY }

defaultModel: { credentialId: openai, model: gpt-5.4-mini }
mail: { from: stepwell@example.com }
alerts: { to: [accountant@example.com] }

writePolicy:
  workspace.send_mail: allow
